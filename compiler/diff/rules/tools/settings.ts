// Every field of a tool's plan, compared one by one, so that no change goes untold for want of a rule.
import { type Fields, getOwn } from "../../../../runtime/core/json/value.js";
import { LIMITS } from "../../../../runtime/core/limits.js";
import { describeDuration } from "../../../../runtime/core/quantities.js";
import type { ExecutionPlan, ExpressionPlan, OutputPlan, ToolPlan } from "../../../../runtime/plan/project.js";
import { canonicalPlan, canonicalSchema } from "../../basis/canonical.js";
import type { TellOfTool } from "../../basis/finding.js";
import { keysOf } from "../../basis/sets.js";
import { describeChange, describeText, quote, quoteAll, showValue } from "../../basis/wording.js";
import type { CommonField, Setting } from "../../reach/grant.js";
import { rulesOf } from "../../reach/kinds.js";

const shown = (key: string): Setting => ({ keys: [key], show: (value) => showValue(value) });
const names = (...keys: string[]): Setting => ({ keys, show: quoteAll });

const OUTPUT: Record<keyof OutputPlan, Setting> = {
  format: shown("output.format"),
  transform: "output.transform",
  list: shown("output.list"),
  errorWhen: "output.error_when",
  errorMessage: "output.error_message",
  as: shown("output.as"),
  keep: shown("output.keep"),
  acceptStatus: shown("output.accept_status"),
};

/** What an execution requires follows from its templates, whose changes are told. */
const COMMON: Record<CommonField, Setting> = {
  type: shown("type"),
  timeoutMs: { keys: ["timeout"], show: describeDuration, standard: LIMITS.callMs },
  output: null,
  requires: null,
  needsContext: null,
  expressions: null,
  needs: null,
};

const TOOL: Record<keyof ToolPlan, Setting> = {
  name: null,
  description: null,
  descriptionTemplate: null,
  parameters: null,
  toolset: shown("toolset"),
  category: shown("category"),
  version: shown("version"),
  emoji: shown("emoji"),
  readOnly: null,
  destructive: null,
  confirm: null,
  internal: shown("internal"),
  maxResultChars: shown("max_result_size_chars"),
  outputSchema: { keys: ["output.schema"], comparable: (schema) => canonicalSchema(schema) },
  requires: names("requires_env"),
  secrets: null,
  public: names("public"),
  keys: null,
  checks: "check",
  overrides: "overrides",
  bases: { keys: ["extends"], show: (bases: string[]) => showValue(bases) },
  pinned: null,
  dropped: null,
  executions: null,
};

interface Holder {
  fields: object | undefined;
  expressions?: readonly ExpressionPlan[];
}

function compareFields(table: Record<string, Setting>, before: Holder, after: Holder, tell: TellOfTool): void {
  for (const field of keysOf(before.fields, after.fields)) {
    const setting = getOwn(table, field);
    if (setting === null) continue;
    const rule = typeof setting === "object" ? setting : { keys: [setting ?? field] };
    if ("fields" in rule) {
      const inner = (holder: Holder) => ({
        ...holder,
        fields: (holder.fields as Fields | undefined)?.[field] as object | undefined,
      });
      compareFields(rule.fields, inner(before), inner(after), tell);
      continue;
    }
    const { keys, show, comparable, isCeiling, standard } = rule;
    const [was, is] = [before, after].map(({ fields, expressions }) => {
      const stated = (fields as Fields | undefined)?.[field];
      const value = stated !== undefined && comparable ? comparable(stated as never, fields as never) : stated;
      return { value, text: canonicalPlan(value ?? standard, field, expressions) };
    }) as [{ value: unknown; text: string }, { value: unknown; text: string }];
    if (was.text === is.text) continue;
    const isRaised = isCeiling && Number(is.value ?? Infinity) > Number(was.value ?? Infinity);
    const what = keys.length > 2 ? "what it passes to its operation" : quote(keys[0] ?? field);
    tell(isRaised ? "authority" : "other", describeChange(what, was.value, is.value, show), keys);
  }
}

/** A limit's key is a file's or a tool's name. What it means is who shares the limit, which is compared apart. */
const withoutLimitKey = (plan: ExecutionPlan) =>
  "rateLimit" in plan && plan.rateLimit ? { ...plan, rateLimit: { ...plan.rateLimit, key: undefined } } : plan;

function compareExecutions(before: ExecutionPlan, after: ExecutionPlan, tell: TellOfTool): void {
  if (before.type !== after.type)
    tell("other", describeChange('"type"', before.type, after.type, quote), ["type", "execution"]);
  else {
    const [was, is] = [before, after].map((plan) => ({ fields: withoutLimitKey(plan), expressions: plan.expressions }));
    // A command's time, if it states none, may be the policy's.
    const own = after.type === "command" && { timeoutMs: { keys: ["timeout"], show: describeDuration } };
    compareFields({ ...COMMON, ...own, ...rulesOf(after).settings }, was as Holder, is as Holder, tell);
  }
  compareFields(OUTPUT, { fields: before.output }, { fields: after.output }, tell);
}

export function compareSettings(before: ToolPlan, after: ToolPlan, tell: TellOfTool): void {
  if (
    before.description !== after.description ||
    canonicalPlan(before.descriptionTemplate) !== canonicalPlan(after.descriptionTemplate)
  ) {
    const [was, is] = [before, after].map(({ description, descriptionTemplate: parts }) =>
      parts
        ? parts
            .map((part) =>
              typeof part === "string"
                ? part
                : "env" in part
                  ? `\${${[part.env, part.fallback ?? []].flat().join(":-")}}`
                  : "",
            )
            .join("")
        : description,
    );
    tell("other", describeText("its description", was, is), ["description"]);
  }
  compareFields(TOOL, { fields: before }, { fields: after }, tell);
  const [had, has] = [before.executions.length, after.executions.length];
  if (had !== has) tell("other", `changed the number of its alternatives from ${had} to ${has}`, ["execution"]);
  for (const [index, execution] of after.executions.slice(0, had).entries()) {
    const where = has > 1 ? ` in alternative ${index + 1}` : "";
    compareExecutions(before.executions[index] as ExecutionPlan, execution, (group, predicate, keys) =>
      tell(group, predicate + where, keys),
    );
  }
}
