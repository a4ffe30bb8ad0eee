// How results pass from one step to the next and to the output, which is known only once all are lowered.
import type { OutputPlan, StepPlan } from "../../../../runtime/plan/project.js";
import { entriesOf, entryOf, field, type Node, type Scalar, scalarOf } from "../../../source/nodes.js";
import { PlaceWithin } from "../../../source/scalar-place.js";
import { placeOfToken } from "../../checks/jsonata-check.js";
import { type Mention, type StepUse, type ToolContext, unlessEmpty } from "../../context/tool-context.js";
import { countTaken, hasRange, nameOf, type PathStep, rootPaths, treeOf } from "../../values/plain-paths.js";
import { readingOf } from "./reading.js";

export interface LoweredStep {
  plan: StepPlan;
  node: Node;
  use: StepUse;
}

/** The fields by which a result says that its list goes on. */
const SIGNS_OF_MORE = ["next_cursor", "complete", "truncated"];

export function expressionsIn(node: Node | undefined): Scalar[] {
  const own = scalarOf(field(node, "$expr"));
  return own ? [own] : childrenOf(node).flatMap(expressionsIn);
}

const childrenOf = (node: Node | undefined) =>
  node?.kind === "list" ? node.items : entriesOf(node).map(({ value }) => value);

function templatesIn(node: Node | undefined): Scalar[] {
  const own = scalarOf(node);
  return own ? [own] : field(node, "$expr") ? [] : childrenOf(node).flatMap(templatesIn);
}

const scalarsAt = (node: Node | undefined, keys: string[]) => keys.flatMap((key) => scalarOf(field(node, key)) ?? []);

/** The paths that start with `steps`, from the id on. */
const stepPaths = (source: string | undefined): PathStep[][] =>
  rootPaths(treeOf(source)).flatMap(([root, ...rest]) => (nameOf(root) === "steps" ? [rest] : []));

type FieldRead = Mention & { id: string | undefined };

/** Each `ID.FIELD` that the steps and the output name. */
function fieldsRead(steps: LoweredStep[], output: Node | undefined): FieldRead[] {
  const inPaths = (scalar: Scalar, paths: PathStep[][]) =>
    paths.flatMap(([id, next = {}]) => {
      const name = nameOf(next);
      return name === undefined || id?.focus ? [] : { id: nameOf(id), name, place: placeOfToken(scalar, next) };
    });
  const inTemplate = (scalar: Scalar) =>
    Array.from(scalar.spelling.matchAll(/(\{\{[^{}"']*?(?<![\w./])steps\.(\w+)\.)([A-Za-z_][\w-]*)/g), (found) => {
      const { 0: whole, 1: lead = "", 2: id, 3: name = "", index } = found;
      return { id, name, place: new PlaceWithin(scalar, index + lead.length, index + whole.length) };
    }).filter(({ name }) => name !== "length");
  return [
    ...steps.flatMap(({ node }) => [
      ...[...scalarsAt(node, ["when", "for_each"]), ...expressionsIn(field(node, "args"))].flatMap((scalar) =>
        inPaths(scalar, stepPaths(scalar.spelling)),
      ),
      ...templatesIn(field(node, "args")).flatMap(inTemplate),
    ]),
    ...scalarsAt(output, ["transform", "error_when", "error_message"]).flatMap((scalar) =>
      inPaths(scalar, rootPaths(treeOf(scalar.spelling))),
    ),
  ];
}

/** A tool that reads a sign of more knows that it may have only a part. */
function listsCovered({ forEach }: StepPlan, earlier: LoweredStep[], reads: FieldRead[]): StepPlan["covers"] {
  const paths = stepPaths(forEach?.jsonata);
  const isOpen = paths.some(([id]) => nameOf(id) === undefined);
  const covers = earlier.flatMap(({ plan: { id, forEach: isLoop } }) => {
    if (reads.some((read) => read.id === id && SIGNS_OF_MORE.includes(read.name))) return [];
    const own = paths.filter(([first, next]) => nameOf(first) === id && nameOf(next) !== "total");
    if (own.length === 0 && !isOpen) return [];
    const counts = own.map((path) => countTaken(isLoop ? path.slice(1) : path) ?? Infinity);
    const first = isOpen ? Infinity : Math.max(...counts);
    return first === Infinity ? { step: id } : { step: id, first };
  });
  return unlessEmpty(covers);
}

function checkLoop({ plan, node }: LoweredStep, earlier: LoweredStep[], { report }: ToolContext): void {
  const source = field(node, "for_each");
  const tree = treeOf(plan.forEach?.jsonata);
  if (!source || !tree.type) return;
  const { names } = plan;
  // A placeholder that was an error is in no plan, and `$item` is an error too.
  const stated = field(node, "args");
  const isNamed = [...templatesIn(stated), ...expressionsIn(stated)].some(({ spelling }) =>
    /(?:\{\{[^}]*\b|\$)item\b/.test(spelling),
  );
  // A range may only count the calls.
  if (names && !names.includes("item") && !isNamed && !hasRange(tree) && (plan.args || !stated))
    report(
      "item_not_read",
      entryOf(node, "for_each")?.key ?? source,
      `This step's "args" never read the item, so ${plan.tool} gets the same call for each.`,
      'Use {{item}} or {{item.FIELD}} in "args". To repeat a call, loop over a range such as [1..3].',
    );
  const path: PathStep[] = tree.steps ?? [];
  const [root, id, next] = path.map(nameOf);
  const origin = root === "steps" && !path.some(({ stages }) => stages) && earlier.find(({ plan }) => plan.id === id);
  if (!origin) return;
  if (path.length === 2 && !origin.plan.forEach) origin.use.loopsOver.push(source);
  const takesFailures =
    path.length === 2 ? !plan.continuesOnError && names && !names.includes("error") : next === "code";
  if (origin.plan.continuesOnError && takesFailures)
    report(
      "failure_as_item",
      source,
      `Step "${id}" goes on after a failure, whose { error, code } would be taken for an item here.`,
      `Choose among them: steps.${id}[$not(error and code)] leaves the failures out, and steps.${id}[error and code] takes only those.`,
    );
}

function isRead({ id }: StepPlan, later: StepPlan[], output: OutputPlan | undefined): boolean {
  // With no transform, it is the result if all that follow are skipped.
  if (!output?.transform && later.every(({ when }) => when)) return true;
  const byOutput = readingOf(undefined, [output?.transform, output?.errorWhen]);
  return (
    (byOutput?.names.includes(id) ?? true) ||
    later.some(
      ({ args, when, forEach, expressions = [] }) =>
        readingOf(args, [when, forEach, ...expressions])?.steps.includes(id) ?? true,
    )
  );
}

export function followResults(
  steps: LoweredStep[],
  output: { node: Node | undefined; plan: OutputPlan | undefined },
  context: ToolContext,
): void {
  const reads = fieldsRead(steps, output.node);
  for (const [index, step] of steps.entries()) {
    const { plan, node, use } = step;
    const failureFields = plan.continuesOnError ? ["error", "code"] : [];
    use.fields = reads.filter(({ id, name }) => id === plan.id && !failureFields.includes(name));
    if (plan.forEach) {
      plan.covers = listsCovered(plan, steps.slice(0, index), reads);
      checkLoop(step, steps.slice(0, index), context);
    }
    if (!plan.continuesOnError) continue;
    const later = steps.slice(index + 1).map((other) => other.plan);
    if (!isRead(plan, later, output.plan)) use.unreadFailure = entryOf(node, "on_error")?.key;
  }
}
