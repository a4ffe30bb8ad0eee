import { hasSecretName, spellsOutSecret } from "../../runtime/core/environment.js";
import type { ExecutionPlan, Template, ToolPlan } from "../../runtime/plan/project.js";
import { requestOf } from "../../runtime/plan/uses.js";
import type { Report } from "../diagnostics/reporter.js";
import type { Place } from "../diagnostics/source-file.js";
import {
  entryOf,
  field,
  flagOf,
  isDamaged,
  isNull,
  itemsOf,
  type Mapping,
  type Node,
  namesOf,
  numberOf,
  scalarOf,
  scalarsOf,
  textOf,
} from "../source/nodes.js";
import type { Hints } from "./context/kind.js";
import {
  type Mention,
  NO_DECLARED_CONTEXT,
  partOf,
  requiredVariables,
  type StepUse,
  type ToolContext,
  unlessEmpty,
  type VariableUse,
} from "./context/tool-context.js";
import { checkReachable, checkSandboxSecrets, finishExecution, lowerExecution } from "./execution.js";
import { asFace, checkFaceParameters } from "./face.js";
import { hintsOf, statedHintsOf } from "./hints.js";
import { lowerOverride } from "./overrides.js";
import { lowerParameters, withCursorParameter } from "./parameters.js";
import { lowerTemplate } from "./template/lowering.js";
import { alternativesOf, type ToolSource } from "./tool-source.js";
import { lowerOutputSchema } from "./values/output.js";

/** A tool's plan, with what the checks across files need to know about it. */
export interface LoweredTool {
  plan: ToolPlan;
  place: Place;
  source: ToolSource;
  toolMentions: Mention[];
  describedVariables: Mention[];
  /** The secrets that are so beyond doubt. One that is guessed from a name such as `DB_PASS` fails no build. */
  certainSecrets: string[];
  stepUses: StepUse[];
  statedHints: Hints;
  /** As written. They are no part of the plan. */
  tests: Node[];
  /** Its definition has errors, so its parameters may be incomplete. */
  broken: boolean;
}

function staticText(template: Template): string {
  return template
    .map((part) => (typeof part === "string" ? part : "env" in part ? (part.fallback ?? `\${${part.env}}`) : ""))
    .join("");
}

function secretsOf(node: Mapping, uses: VariableUse[], isSecretName: (name: string) => boolean): string[] {
  const open = namesOf(field(node, "public")) ?? [];
  const used = uses.filter(({ name, credential }) => credential || isSecretName(name));
  const implied = [
    ...used.map(({ name }) => name),
    ...(namesOf(field(node, "requires_env")) ?? []).filter(isSecretName),
  ];
  return [...new Set([...implied.filter((name) => !open.includes(name)), ...(namesOf(field(node, "secrets")) ?? [])])];
}

/** The key of a JWT with an HS algorithm is the secret itself, and never a path. */
function privateKeysOf(plan: ExecutionPlan): Template[] {
  const auth = requestOf(plan)?.auth;
  const signing = auth?.type === "jwt" && !auth.algorithm?.startsWith("HS") ? auth.key : undefined;
  return [(plan.type === "sql" ? plan : requestOf(plan))?.tls?.key, signing].filter((key) => key !== undefined);
}

function checkContradictions(node: Mapping, written: Node, report: Report): void {
  for (const name of scalarsOf(field(node, "public"))) {
    if (namesOf(field(node, "secrets"))?.includes(name.spelling))
      report(
        "conflicting_keys",
        name,
        `${name.spelling} is listed as both secret and public.`,
        "Remove it from one list.",
      );
  }
  if (flagOf(field(node, "read_only")) && flagOf(field(node, "destructive"))) {
    report(
      "conflicting_keys",
      field(node, "destructive") ?? node,
      "A tool cannot be both read-only and destructive.",
      "Remove one of the two.",
    );
  }
  for (const test of itemsOf(field(written, "tests"))) {
    const error = entryOf(test, "error");
    if (error && field(test, "expect"))
      report(
        "conflicting_keys",
        error.key,
        "A test expects either a result or an error, not both.",
        'Remove "expect" or "error".',
      );
  }
}

function lowerPlan(
  source: ToolSource,
  context: ToolContext,
  hasErrors: () => boolean,
): Pick<LoweredTool, "plan" | "describedVariables" | "certainSecrets"> {
  const { node, written, service, face } = source;
  const { report, parameters } = context;
  const describing = { ...partOf(context), contextRefusal: "The model reads this text, and must not see the context." };
  const text = scalarOf(field(node, "description"));
  const description = text
    ? lowerTemplate({ ...text, spelling: text.spelling.trim() }, "plain", describing).template
    : [];
  const overrides = itemsOf(field(node, "overrides")).map((override) => lowerOverride(override, describing));
  const alternatives = alternativesOf(source).map((settings) => lowerExecution(settings, partOf(context), service));
  if (!hasErrors() && !isDamaged(service)) checkReachable(alternatives, report);
  const uses = [describing, ...alternatives].flatMap(({ variables }) => variables);
  const secrets = secretsOf(node, uses, hasSecretName);
  const certainSecrets = secretsOf(node, uses, spellsOutSecret);
  for (const alternative of alternatives) checkSandboxSecrets(alternative, certainSecrets, report);
  const finished = alternatives.map((alternative) => finishExecution(alternative, secrets, context.declared));
  const executions = finished.map(({ execution }) => execution);
  const checks = finished.flatMap(({ check }) => check ?? []);
  const probes = checks.flatMap((check) => ("request" in check ? check.request : []));
  const requires = [...(namesOf(field(node, "requires_env")) ?? []), ...requiredVariables(describing.variables)];
  const inheritedToolset = isNull(field(written, "toolset")) ? undefined : field(alternatives[0]?.settings, "toolset");
  const plan: ToolPlan = {
    name: textOf(field(node, "name")) ?? "",
    description: staticText(description),
    descriptionTemplate: description.some((part) => typeof part !== "string") ? description : undefined,
    parameters: withCursorParameter(parameters, executions, report),
    toolset: textOf(field(node, "toolset") ?? inheritedToolset),
    category: textOf(field(node, "category")),
    version: textOf(field(node, "version")),
    emoji: textOf(field(node, "emoji")),
    ...hintsOf(statedHintsOf(node), executions),
    confirm: flagOf(field(node, "confirm")) || undefined,
    internal: flagOf(field(node, "internal")) || undefined,
    maxResultChars: numberOf(field(node, "max_result_size_chars")),
    outputSchema: lowerOutputSchema(
      alternatives.map(({ settings }) => field(settings, "output")),
      report,
    ),
    requires: unlessEmpty([...new Set(requires)]),
    secrets: unlessEmpty(secrets),
    public: namesOf(field(node, "public")),
    keys: unlessEmpty([...executions, ...probes].flatMap(privateKeysOf)),
    checks: unlessEmpty(checks),
    overrides: unlessEmpty(overrides),
    executions,
  };
  return { plan: face ? asFace(plan, face, context) : plan, describedVariables: describing.variables, certainSecrets };
}

/** `hasErrors` says whether anything about this tool has been an error so far. */
export function lowerTool(
  source: ToolSource,
  report: Report,
  hasErrors: () => boolean,
  declared = NO_DECLARED_CONTEXT,
): LoweredTool {
  const { node, written } = source;
  const context: ToolContext = {
    report,
    tool: node,
    parameters: lowerParameters(node, report),
    declared,
    used: new Set(),
    toolMentions: [],
    stepUses: [],
    variables: [],
    expressions: [],
  };
  checkContradictions(node, written, report);
  const lowered = lowerPlan(source, context, hasErrors);
  if (source.face && !hasErrors()) checkFaceParameters(source.face, context);
  const broken = hasErrors() || isDamaged(source.service);
  for (const [name, { key }] of broken || source.face ? [] : context.parameters.entries) {
    if (!context.used.has(name))
      report(
        "unused_parameter",
        key,
        `Nothing uses the parameter "${name}".`,
        `Use it as "{{${name}}}" or $args.${name}, or remove it.`,
      );
  }
  const { toolMentions, stepUses } = context;
  return {
    ...lowered,
    place: field(node, "name") ?? node,
    source,
    toolMentions,
    stepUses,
    statedHints: statedHintsOf(node),
    tests: itemsOf(field(written, "tests")),
    broken,
  };
}
