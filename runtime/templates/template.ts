import { CONTEXT_PREFIX, MOST_FAULTS, type Path, type Problem } from "../arguments/problems.js";
import type { Arguments, ContextValues, Environment } from "../core/api.js";
import { readVariable } from "../core/environment.js";
import { type Fields, isRecord } from "../core/json/value.js";
import type { Operand, PlaceholderPart, Template, ValuePlan, VariablePart } from "../plan/project.js";
import { escapeWithin, HELPERS, isTruthy, toText } from "./helpers.js";

/** A map of arguments as pins or a step wrote it, and what it was rendered from. */
export interface Origin {
  plan: ValuePlan;
  input: RenderInput;
}

/** What templates read, and where they report the arguments that they refuse. */
export interface RenderInput {
  args: Arguments;
  env: Environment;
  problems: Problem[];
  context?: ContextValues;
  /** Of the arguments, in a project that declares context. */
  origins?: readonly Origin[] | undefined;
  /** The values of the execution's `$expr`s. */
  computed?: readonly unknown[];
  /** Reads a `$file` by its path, under the policy. */
  readFile?: (path: string, plan: ValuePlan) => Uint8Array;
  available?: (tool: string) => boolean;
}

/** Receives a template's pieces; each position in a request has its own, which does that position's encoding. */
export interface Sink {
  literal(text: string): void;
  variable(value: string, part: VariablePart): void;
  argument(value: unknown, part: PlaceholderPart, path: Path, loops: readonly Loop[]): void;
}

export interface Loop {
  item: unknown;
  key: string | number;
  index: number;
  last: boolean;
  source: Path;
}

const NO_LOOPS: readonly Loop[] = [];

export function variablesOnly(env: Environment): RenderInput {
  return { args: {}, env, problems: [] };
}

export function follow(root: unknown, path: readonly string[]): unknown {
  let current = root;
  for (const key of path) {
    if (current === undefined || current === null || !Object.hasOwn(current as object, key)) return undefined;
    current = (current as Fields)[key];
  }
  return current;
}

/** An operand's value; undefined when it is absent. */
export function evaluateOperand(operand: Operand, input: RenderInput, loops = NO_LOOPS): unknown {
  if ("arg" in operand) return follow(input.args, operand.arg);
  if ("literal" in operand) return operand.literal;
  if ("context" in operand) return follow(input.context, operand.context);
  if ("item" in operand) return follow(loops[operand.loop]?.item, operand.item);
  if ("fact" in operand) {
    const loop = loops[operand.loop];
    return operand.fact === "first" ? loop?.index === 0 : loop?.[operand.fact];
  }
  const values = operand.operands.map((inner) => evaluateOperand(inner, input, loops));
  if (operand.helper === "available") return values.filter((name) => input.available?.(String(name)));
  if (operand.helper !== "eq" && values.includes(undefined)) return undefined;
  return HELPERS[operand.helper](values, operand.style);
}

/** The argument that an operand reads, to name in an error; of several, an absent one. */
export function sourceOf(operand: Operand, input: RenderInput, loops = NO_LOOPS): Path {
  if ("arg" in operand) return operand.arg;
  if ("literal" in operand) return [];
  if ("context" in operand) return [CONTEXT_PREFIX + operand.context.join(".")];
  if ("helper" in operand) {
    const { operands } = operand;
    const culprit = operands.find((inner) => evaluateOperand(inner, input, loops) === undefined) ?? operands[0];
    return culprit ? sourceOf(culprit, input, loops) : [];
  }
  const loop = loops[operand.loop];
  return loop ? [...loop.source, loop.key, ...("item" in operand ? operand.item : [])] : [];
}

function loopsOver(value: unknown, source: Path): Loop[] {
  const entries = Array.isArray(value) ? [...value.entries()] : isRecord(value) ? Object.entries(value) : [];
  return entries.map(([key, item], index) => ({ item, key, index, last: index === entries.length - 1, source }));
}

export function walkTemplate(template: Template, input: RenderInput, sink: Sink, loops = NO_LOOPS): void {
  for (const part of template) {
    if (typeof part === "string") sink.literal(part);
    else if ("env" in part) sink.variable(readVariable(input.env, part.env) ?? part.fallback ?? "", part);
    else if ("put" in part) {
      const value = evaluateOperand(part.put, input, loops);
      const path = sourceOf(part.put, input, loops);
      if (value !== undefined) sink.argument(value, part, path, loops);
      else if (part.bound) sink.argument(null, part, path, loops);
      else input.problems.push({ path, text: "is needed for this call, but was not given" });
    } else if ("if" in part) {
      const branch = isTruthy(evaluateOperand(part.if, input, loops)) ? part.do : part.else;
      if (branch) walkTemplate(branch, input, sink, loops);
    } else {
      const rounds = loopsOver(evaluateOperand(part.each, input, loops), sourceOf(part.each, input, loops));
      for (const round of rounds) {
        if (input.problems.length > MOST_FAULTS) break;
        walkTemplate(part.do, input, sink, [...loops, round]);
      }
      if (rounds.length === 0 && part.else) walkTemplate(part.else, input, sink, loops);
    }
  }
}

/** Says what is wrong with an argument's text in some position, or nothing. */
export type TextRule = (text: string) => string | undefined;

export function placeholderText(value: unknown, { within }: PlaceholderPart): string {
  return within ? escapeWithin(within, toText(value)) : toText(value);
}

class TextSink implements Sink {
  text = "";

  constructor(
    readonly input: RenderInput,
    readonly rule: TextRule | undefined,
  ) {}

  literal(text: string): void {
    this.text += text;
  }

  variable(value: string): void {
    this.text += value;
  }

  argument(value: unknown, part: PlaceholderPart, path: Path): void {
    const text = placeholderText(value, part);
    const refusal = this.rule?.(text);
    if (refusal) this.input.problems.push({ path, text: refusal });
    else this.text += text;
  }
}

export function renderText(template: Template, input: RenderInput, rule?: TextRule): string {
  const sink = new TextSink(input, rule);
  walkTemplate(template, input, sink);
  return sink.text;
}

/** Whether the text is wholly one false `#if`, or one optional variable with nothing in it. */
export function isAbsentText(template: Template, input: RenderInput): boolean {
  const [part] = template;
  if (template.length !== 1 || typeof part !== "object") return false;
  if ("env" in part) return part.fallback === "" && readVariable(input.env, part.env) === undefined;
  if (!("if" in part)) return false;
  const branch = isTruthy(evaluateOperand(part.if, input)) ? part.do : part.else;
  return branch === undefined || isAbsentText(branch, input);
}
