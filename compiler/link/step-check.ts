// Holds each step against the tool that it calls.

import { LIMITS } from "../../runtime/core/limits.js";
import { suggest } from "../../runtime/core/names.js";
import { describeDuration } from "../../runtime/core/quantities.js";
import { DEFAULT_EVERY_MS } from "../../runtime/kinds/steps/limits.js";
import type { ExecutionPlan, LayoutPlan } from "../../runtime/plan/project.js";
import type { Report } from "../diagnostics/reporter.js";
import type { StepUse } from "../lower/context/tool-context.js";
import { DEEPEST_STEPS } from "../lower/hints.js";
import { millisecondsOf } from "../lower/literals/quantities.js";
import type { LoweredTool } from "../lower/tool.js";
import { field } from "../source/nodes.js";
import { findCycles } from "./cycles.js";

type Tools = ReadonlyMap<string, LoweredTool>;

function checkArguments(
  { tool, args }: StepUse,
  target: LoweredTool,
  pinned: ReadonlySet<string>,
  report: Report,
): void {
  if (!args || target.broken) return;
  const { properties, required = [] } = target.plan.parameters;
  const unknown = args.filter(({ name }) => !Object.hasOwn(properties, name));
  for (const { name, place } of unknown)
    report("invalid_step", place, `${tool.name} has no parameter "${name}".`, () =>
      suggest(name, Object.keys(properties), "parameters"),
    );
  const missing = required.filter(
    (name) =>
      !args.some((given) => given.name === name) &&
      ![tool.name, ...(target.plan.bases ?? [])].some((owner) => pinned.has(`${owner}.${name}`)),
  );
  if (missing.length > 0 && unknown.length === 0)
    report(
      "invalid_step",
      tool.place,
      `${tool.name} needs ${missing.join(" and ")}, which this step does not give.`,
      'Add it under "args".',
    );
}

/** The tool itself or one behind it. A hint on a tool with steps does not make a read of their writes. */
function findWriter(target: LoweredTool, tools: Tools): LoweredTool | undefined {
  const reached = new Set([target]);
  for (const tool of reached) {
    const { plan, statedHints, stepUses, broken } = tool;
    const writes = plan.executions.every(({ type }) => type === "steps")
      ? statedHints.readOnly === false || statedHints.destructive
      : !plan.readOnly && stepUses.length === 0;
    if (writes && !broken) return tool;
    for (const use of stepUses) reached.add(tools.get(use.tool.name) ?? target);
  }
  return undefined;
}

/** One that says so itself. A POST that says nothing may well only read. */
function findStatedWriter(target: LoweredTool, tools: Tools): LoweredTool | undefined {
  const reached = new Set([target]);
  for (const tool of reached) {
    const { readOnly, destructive } = tool.statedHints;
    if (readOnly === false || (destructive && !readOnly)) return tool;
    // One that claims to be read-only gets the warning itself.
    if (!readOnly) for (const use of tool.stepUses) reached.add(tools.get(use.tool.name) ?? target);
  }
  return undefined;
}

function checkReadOnly({ plan, statedHints, stepUses }: LoweredTool, tools: Tools, report: Report): void {
  if (!statedHints.readOnly || !plan.executions.some(({ type }) => type === "steps")) return;
  for (const { tool } of stepUses) {
    const target = tools.get(tool.name);
    const writer = target && findStatedWriter(target, tools)?.plan.name;
    if (writer)
      report(
        "write_in_read_only",
        tool.place,
        `${plan.name} says "read_only: true", but ${writer === tool.name ? writer : `${tool.name} calls ${writer}, which`} writes. The hint does not stop that.`,
        `Remove "read_only: true" from ${plan.name}, or call a tool that only reads.`,
      );
  }
}

function checkWait({ tool, until }: StepUse, target: LoweredTool, tools: Tools, report: Report): void {
  const writer = until && findWriter(target, tools)?.plan.name;
  if (writer)
    report(
      "invalid_step",
      until,
      `"until" calls ${tool.name} again and again, and ${writer === tool.name ? "it" : `${writer}, which it calls,`} is not read-only.`,
      `Write in one step, and wait in the next with a tool that reads. If ${writer} changes nothing, give it "read_only: true".`,
    );
}

function checkTimeout({ tool, timeout }: StepUse, { plan, source }: LoweredTool, report: Report): void {
  const longest = Math.max(...plan.executions.map(({ timeoutMs = 0 }) => timeoutMs));
  const whole = timeout?.ms ?? LIMITS.callMs;
  // A service's timeout says nothing of what this tool needs, so a shorter one for the whole is a choice.
  const isChosen = timeout?.isOwn && longest === millisecondsOf(field(source.service, "timeout"));
  if (longest > whole && !isChosen)
    report(
      "step_outlasts_tool",
      tool.place,
      `${tool.name} has a timeout of ${describeDuration(longest)}, but the whole call ends after ${describeDuration(whole)}${timeout ? "" : " by default"}.`,
      `State a "timeout" beside "steps" that covers all of them, or shorten that of ${tool.name}.`,
    );
}

function checkEvery({ until, every, timeout }: StepUse, report: Report): void {
  const whole = timeout?.ms ?? LIMITS.callMs;
  const ms = every?.ms ?? DEFAULT_EVERY_MS;
  if (until && ms >= whole)
    report(
      "step_outlasts_tool",
      every?.place ?? until,
      `"until" waits ${describeDuration(ms)} between calls, but the whole call ends after ${describeDuration(whole)}${timeout ? "" : " by default"}, so there is no second one.`,
      `${every?.isBare ? "A bare number is seconds. " : ""}State a shorter "every", such as 500ms, or a longer "timeout" beside "steps".`,
    );
}

function checkFailureIsRead({ tool, unreadFailure }: StepUse, target: LoweredTool, tools: Tools, report: Report): void {
  if (unreadFailure && findWriter(target, tools))
    report(
      "failure_not_read",
      unreadFailure,
      `${tool.name} writes, and nothing reads this step's result, so the call would succeed with no sign that the write failed.`,
      'Give its result or its "error" in the tool\'s transform, or remove "on_error".',
    );
}

/** The fields of a result that the runtime builds itself, with its list first. */
function fixedFields(execution: ExecutionPlan): string[] | undefined {
  if (execution.type === "sql" && !execution.writes && !execution.output?.transform && !execution.output?.list)
    return ["rows", "truncated"];
  if (execution.type !== "http") return undefined;
  return execution.pagination ? ["items", "total", "next_cursor"] : execution.stream && ["items", "complete"];
}

function checkFields({ tool, fields, loopsOver }: StepUse, { plan, broken }: LoweredTool, report: Report): void {
  const shapes = plan.executions.map(fixedFields);
  if (broken || shapes.length === 0 || !shapes.every((shape) => shape !== undefined)) return;
  const known = [...new Set(shapes.flat())];
  const has = `The result of ${tool.name} has only ${known.join(", ")}`;
  const hint = `Its list is under "${known[0]}".`;
  for (const { name, place } of fields)
    if (!known.includes(name)) report("unknown_result_field", place, `${has}, and no "${name}".`, hint);
  for (const place of loopsOver) report("unknown_result_field", place, `${has}, and would be the only item.`, hint);
}

function checkChains(tools: Tools, report: Report): void {
  const usesOf = (name: string) => tools.get(name)?.stepUses.map(({ tool }) => tool) ?? [];
  const cycles = findCycles(tools.keys(), (name) => usesOf(name).map((used) => used.name));
  for (const cycle of cycles) {
    const closing = usesOf(cycle.at(-2) ?? "").find(({ name }) => name === cycle[0]);
    if (closing)
      report(
        "step_cycle",
        closing.place,
        `These tools' steps call each other: ${cycle.join(" -> ")}.`,
        "Move the shared work to a tool that calls neither.",
      );
  }
  // Each round keeps the tools that call one that was kept in the round before.
  let deep = [...tools.keys()].filter((name) => cycles.length === 0 && usesOf(name).length > 0);
  for (let depth = 0; depth < DEEPEST_STEPS && deep.length > 0; depth++) {
    const callers = new Set(deep);
    deep = deep.filter((name) => usesOf(name).some((used) => callers.has(used.name)));
  }
  const tooDeep = tools.get(deep[0] ?? "");
  if (tooDeep)
    report(
      "too_deep",
      tooDeep.place,
      `This tool's steps nest deeper than the limit of ${DEEPEST_STEPS} tools.`,
      "Flatten them into fewer tools.",
    );
}

export function checkSteps(tools: Tools, layout: LayoutPlan, report: Report): void {
  const config = Object.values(layout.toolsets ?? {}).flatMap((toolset) => toolset.config ?? []);
  const pinned = new Set(config.map(([tool, key]) => `${tool}.${key}`));
  for (const use of [...tools.values()].flatMap(({ stepUses }) => stepUses)) {
    const target = tools.get(use.tool.name);
    checkEvery(use, report);
    if (!target) continue;
    checkFailureIsRead(use, target, tools, report);
    checkFields(use, target, report);
    checkArguments(use, target, pinned, report);
    checkWait(use, target, tools, report);
    checkTimeout(use, target, report);
  }
  for (const tool of tools.values()) checkReadOnly(tool, tools, report);
  checkChains(tools, report);
}
