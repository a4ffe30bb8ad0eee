// Decides which names that found nothing are mistakes. A field that the samples happen to lack is none.
import { listNames, nearMisses } from "../../../runtime/core/names.js";
import { cutText } from "../../../runtime/result/budget.js";
import type { Report } from "../../diagnostics/reporter.js";
import type { Scalar } from "../../source/nodes.js";
import { placeOfToken } from "../checks/jsonata-check.js";
import type { Read } from "./follow.js";
import { isRespelling, isSlip, isSwap } from "./likeness.js";
import type { Shape } from "./shape.js";

export interface Surroundings {
  /** The names of the tool's parameters. */
  parameters: ReadonlySet<string>;
  /** For an expression that sees one item at a time: the page that holds them, if there is one. */
  item?: { of: Shape | undefined };
  root: Shape;
}

/** Each is compared with every field beside it, and past this many the expression is for another reply altogether. */
const MOST_JUDGED = 50;
const MOST_SEARCHED = 2_000;
/** What HTTP clients and other tools call the body. */
const WRAPPERS = /^(?:body|data|json|payload|response|result|output)$/;
const CONSTANTS: Record<string, string> = { true: "true", false: "false", null: "null", none: "null", nil: "null" };

/** A field's name as a path needs it. */
export const asStep = (key: string) =>
  /^(?!(?:true|false|null|and|or|in|function)$)[A-Za-z_]\w*$/.test(key) ? key : `\`${key}\``;

/** The ways from `shape` down to a field of this name, shortest first. */
function waysTo(name: string, shape: Shape, throughLists: boolean): { keys: string[]; holder: Shape }[] {
  const queue = [{ keys: [] as string[], holder: shape }];
  for (const { keys, holder } of queue)
    for (const [key, inner] of holder.fields) {
      if (queue.length >= MOST_SEARCHED) break;
      if (inner.fields.size > 0 && (throughLists || !inner.isList)) queue.push({ keys: [...keys, key], holder: inner });
    }
  return queue.filter(({ holder }) => holder.fields.has(name));
}

/** The objects from `root` down to the one that holds `shape`, each with the key that leads on. */
function holdersOf(shape: Shape, root: Shape): { key: string; holder: Shape }[] {
  const queue = [{ way: [] as { key: string; holder: Shape }[], at: root }];
  for (const { way, at } of queue) {
    if (at === shape) return way;
    for (const [key, inner] of at.fields)
      if (inner.fields.size > 0 && queue.length < MOST_SEARCHED)
        queue.push({ way: [...way, { key, holder: at }], at: inner });
  }
  return [];
}

class Judge {
  readonly #found = new Map<Shape, Set<string>>();

  constructor(
    readonly source: string,
    reads: readonly Read[],
    readonly around: Surroundings,
  ) {
    for (const { within, name } of reads.filter(({ isFound }) => isFound))
      this.#found.set(within, (this.#found.get(within) ?? new Set()).add(name));
  }

  /** A field that the expression reads too is known to its author, who then means another by a similar name. */
  #isRead(shape: Shape, key: string): boolean {
    return this.#found.get(shape)?.has(key) ?? false;
  }

  /** The field that is written here without the backticks that it needs. */
  unquoted({ step: { position = 0 }, name, within }: Read): string | undefined {
    const start = position - name.length;
    const isWritten = (key: string) =>
      this.source.startsWith(key, start) && !/\w/.test(this.source[start + key.length] ?? "");
    return [...within.fields.keys()].find((key) => key.length > name.length && isWritten(key));
  }

  #slip({ name, within, need }: Read): string | undefined {
    const keys = [...within.fields.keys()];
    const unread = keys.filter((key) => !this.#isRead(within, key));
    // An expression may try two spellings in turn.
    const respelt = (need === "optional" || need === "branch" ? unread : keys).find((key) => isRespelling(name, key));
    const slipped = () => (need === "optional" ? undefined : unread.find((key) => isSlip(name, key)));
    return respelt ?? keys.find((key) => isSwap(name, key)) ?? slipped();
  }

  /** A path inside `list.{ ... }` or a filter that was written as if it started further up. */
  #fromAbove({ name, within, rest, isFirst }: Read): string | undefined {
    const way = isFirst ? holdersOf(within, this.around.root) : [];
    const level = way.findLastIndex(({ holder }) => holder.fields.has(name));
    const holder = way[level]?.holder;
    if (!holder) return undefined;
    const down = way.slice(level).map(({ key }) => key);
    const written = [name, ...rest.map(({ type, value }) => (type === "name" ? String(value) : ""))];
    const own = written[down.length] ?? "";
    // In a tree, an item is like its holder, and may have the same field in other replies.
    if (down.every((key, index) => key === written[index]) && within.fields.has(own))
      return holder.fields.has(own)
        ? undefined
        : `Leave out "${down.map(asStep).join(".")}.": ${asStep(own)} is right here.`;
    if (this.#isRead(holder, name) || [...within.fields.keys()].some((key) => holder.fields.has(key))) return undefined;
    const isInList = way.slice(0, level + 1).some((step) => step.holder.isList);
    const start = isInList ? down.map(() => "%") : ["$$", ...way.slice(0, level).map(({ key }) => asStep(key))];
    return `That field is higher up. Write ${[...start, asStep(name)].join(".")}.`;
  }

  /** Advice that holds only if the path is wrong, and so shows that it is. */
  #evidence(read: Read): string | undefined {
    const { name, within, need, rest } = read;
    const next = rest[0]?.type === "name" ? String(rest[0].value) : undefined;
    if (read.isFirst && name === "args" && next !== undefined && this.around.parameters.has(next))
      return `For the argument, write $args.${next}.`;
    const slip = this.#slip(read);
    if (slip !== undefined) return `Did you mean ${asStep(slip)}?`;
    if (name === "length" && (within.isList || within.type === "text"))
      return within.isList ? "To count items, write $count(list)." : "For the length of text, write $length(text).";
    if (need === "optional" || need === "branch") return undefined;
    const isStart = within === this.around.root;
    if (isStart && this.around.item?.of?.fields.get(name)?.fields.size)
      return `This expression sees one item at a time, not the page. Leave out "${name}" and what leads to the item.`;
    if (next !== undefined && within.fields.has(next) && (need === "essential" || WRAPPERS.test(name)))
      return `Leave out "${name}.": ${asStep(next)} is right here.`;
    const [way, another] = waysTo(name, within, need === "essential");
    if (way && (need === "essential" || (!another && !this.#isRead(way.holder, name))))
      return `Did you mean ${[...way.keys, name].map(asStep).join(".")}?`;
    const above = this.#fromAbove(read);
    if (above) return above;
    // Items are taken from it, and the reply's only list goes unread.
    const lists = [...within.fields].filter(([, shape]) => shape.isList && shape.fields.size > 0);
    const [list] = lists.length === 1 ? lists : [];
    const pairs = rest[0]?.value === "{" ? (rest[0].lhs as [unknown, Read["step"]][]) : [];
    const names = pairs.flatMap(([, value]) => (value.steps?.[0]?.type === "name" ? String(value.steps[0].value) : []));
    if (list && !this.#isRead(within, list[0]) && names.length > 0 && names.every((key) => list[1].fields.has(key)))
      return `Did you mean ${asStep(list[0])}?`;
    return undefined;
  }

  #guess({ name, within }: Read): string {
    if (this.around.parameters.has(name)) return `For the argument, write $args.${name}.`;
    if (within.fields.size === 0) return "End the path before this step.";
    const [nearest] = nearMisses(name, within.fields.keys());
    return nearest === undefined
      ? "Correct the path. If only some replies have this field, add a test with one."
      : `Did you mean ${asStep(nearest)}?`;
  }

  #bareWord(read: Read): string | undefined {
    const { name, comparedWith } = read;
    if (!comparedWith || comparedWith.isOpen || this.#slip(read) !== undefined) return undefined;
    const constant = Object.hasOwn(CONSTANTS, name.toLowerCase()) ? CONSTANTS[name.toLowerCase()] : undefined;
    if (this.around.parameters.has(name)) return `For the argument, write $args.${name}.`;
    if (constant) return `Write ${constant}.`;
    const [way] = waysTo(name, this.around.root, true);
    if (way)
      return read.need === "essential"
        ? `For the field, write $$.${[...way.keys, name].map(asStep).join(".")}.`
        : undefined;
    return `If it is text, write "${name}" in double quotes.`;
  }

  /** The code, message and hint, if the read is a mistake. */
  verdict(read: Read): ["unquoted_text" | "path_matches_nothing", string, string] | undefined {
    const { name, within, need } = read;
    const word = this.#bareWord(read);
    if (word)
      return ["unquoted_text", `This compares with a field ${name}, which no reply in the tests has here.`, word];
    const key = this.unquoted(read);
    const isCertain = need === "essential" || (need === "member" && (within.isFixed || within.fields.size === 0));
    const advice =
      key === undefined
        ? (this.#evidence(read) ?? (isCertain ? this.#guess(read) : undefined))
        : `Write ${asStep(key)}, in backticks.`;
    if (!advice) return undefined;
    const there =
      within.fields.size > 0
        ? `The fields here are: ${listNames([...within.fields.keys()].map((field) => cutText(asStep(field), 60)))}.`
        : `The value here is ${within.type === "text" ? "text" : "a plain value"}, which has no fields.`;
    const where = within.isFixed ? "" : " in the replies of the tests";
    return ["path_matches_nothing", `"${cutText(name, 80)}" matches nothing${where}. ${there}`, advice];
  }
}

export function checkReads(scalar: Scalar, reads: readonly Read[], around: Surroundings, report: Report): void {
  const judge = new Judge(scalar.spelling, reads, around);
  // A step in a function is read at each call, and one that may have found something is settled.
  const settled = new Set(
    reads.filter(({ isFound, within }) => isFound || within.isOpen).map(({ step }) => step.position),
  );
  const asked = new Set(reads.filter(({ need }) => need === "optional").map(({ name }) => name));
  const missed = reads.filter(({ step, within }) => !settled.has(step.position) && within.hasData);
  for (const read of missed.slice(0, MOST_JUDGED)) {
    const { position = 0 } = read.step;
    if (settled.has(position)) continue;
    const verdict = judge.verdict(asked.has(read.name) ? { ...read, need: "optional" } : read);
    if (!verdict) continue;
    // The pieces of a name that lacks its backticks are one mistake.
    const end = position + (judge.unquoted(read) ?? read.name).length - read.name.length;
    for (let at = position; at <= end; at++) settled.add(at);
    report(verdict[0], placeOfToken(scalar, read.step), verdict[1], verdict[2]);
  }
}
