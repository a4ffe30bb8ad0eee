import type { Environment } from "../core/api.js";
import { setOwn } from "../core/json/value.js";
import { isWellFormed, NOT_UNICODE } from "../core/unicode.js";
import { isFixed } from "../plan/by-variables.js";
import type { CommandPlan } from "../plan/local.js";
import type { ValuePlan } from "../plan/project.js";
import { isVerbatim, toText } from "../templates/helpers.js";
import { type RenderInput, variablesOnly, walkTemplate } from "../templates/template.js";
import { blameFor, renderValue } from "../templates/value-tree.js";

export interface RenderedCommand {
  argv: string[];
  stdin: string | undefined;
  cwd: string | undefined;
  variables: Record<string, string>;
}

/** Whether an argument, rather than the author, gives the element its first character. */
function startsWithArgument(plan: ValuePlan, input: RenderInput): boolean {
  if ("value" in plan) return !isVerbatim(plan.value) && !("literal" in plan.value);
  let answer: boolean | undefined;
  const note = (text: string, fromArgument: boolean) => {
    if (text !== "") answer ??= fromArgument;
  };
  if ("text" in plan) {
    walkTemplate(
      plan.text,
      { ...input, problems: [] },
      {
        literal: (text) => note(text, false),
        variable: (text) => note(text, false),
        argument: (value, { put }) => note(toText(value), typeof value !== "number" && !isVerbatim(put)),
      },
    );
  }
  return answer ?? false;
}

function textFor(value: unknown, plan: ValuePlan, input: RenderInput, mayHoldNul = false): string {
  const text = toText(value);
  const problem = !isWellFormed(text)
    ? NOT_UNICODE
    : text.includes("\0") && !mayHoldNul
      ? "must not hold a NUL character"
      : undefined;
  if (problem) input.problems.push({ path: blameFor(plan, input), text: problem });
  return text;
}

const spliced = (plan: ValuePlan): ValuePlan[] => ("list" in plan ? plan.list.flatMap(spliced) : [plan]);

function renderArgv(plans: readonly ValuePlan[], input: RenderInput): string[] {
  const argv: string[] = [];
  let optionsEnded = false;
  // Whoever picks the program picks its options too.
  const isWholeCommandGiven = !isFixed(plans[0]);
  for (const plan of plans) {
    const value = renderValue(plan, input);
    const items = [value ?? []].flat().filter((item) => item !== null);
    if (plan === plans[0] && items.length === 0 && !("expr" in plan))
      input.problems.push({ path: blameFor(plan, input), text: "must name the program to run" });
    if (
      !optionsEnded &&
      !(isWholeCommandGiven && Array.isArray(value)) &&
      items.some((item) => typeof item === "string" && item.startsWith("-")) &&
      startsWithArgument(plan, input)
    ) {
      input.problems.push({
        path: blameFor(plan, input),
        text: 'must not start with "-", or the program would take it for an option',
      });
    }
    for (const item of items) argv.push(textFor(item, plan, input));
    optionsEnded ||= "const" in plan && plan.const === "--";
  }
  return argv;
}

export function renderCommand(plan: CommandPlan, input: RenderInput): RenderedCommand {
  const optional = (part: ValuePlan | undefined, isStdin = false) => {
    const value = part && renderValue(part, input);
    if (!part || value === undefined || value === null) return undefined;
    return textFor(isStdin && Array.isArray(value) ? JSON.stringify(value) : value, part, input, isStdin);
  };
  const variables: Record<string, string> = {};
  for (const [name, part] of plan.variables ?? []) {
    const value = optional(part);
    if (value !== undefined) setOwn(variables, name, value);
  }
  return {
    argv: renderArgv(plan.argv.flatMap(spliced), input),
    stdin: optional(plan.stdin, true),
    cwd: optional(plan.cwd),
    variables,
  };
}

/** The folder and the variables of a command, leaving out those that an argument has a say in. */
export function renderFixedParts({ cwd, variables }: CommandPlan, env: Environment): RenderedCommand {
  const fixed = { cwd: isFixed(cwd) ? cwd : undefined, variables: variables?.filter(isFixed) };
  return renderCommand({ type: "command", argv: [], ...fixed }, variablesOnly(env));
}
