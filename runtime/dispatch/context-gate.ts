// Holds a call's context against the declarations, and fills the pins that read it. A part, for projects that declare any.

import { checkArguments } from "../arguments/check.js";
import { CONTEXT_PREFIX, type Problem } from "../arguments/problems.js";
import type { SchemaValidator } from "../arguments/schema-validator.js";
import type { Offer } from "../catalog/offer.js";
import type { Execution } from "../catalog/tool.js";
import type { ContextGate, Host } from "../context/host.js";
import { addContext, NO_CONTEXT } from "../context/values.js";
import type { Arguments, ContextValues, ParametersSchema } from "../core/api.js";
import { hasSecretName, spellsOutSecret } from "../core/environment.js";
import { ToolFailure } from "../core/failure.js";
import { withPlainNumbers } from "../core/json/exact-numbers.js";
import { type Fields, getOwn, isRecord, setOwn } from "../core/json/value.js";
import { suggest } from "../core/names.js";
import { contextUseOf } from "../plan/context-use.js";
import type { ContextDeclaration } from "../plan/project.js";
import { requestOf } from "../plan/uses.js";
import { renderValue } from "../templates/value-tree.js";

const NOT_THE_MODELS = "Only the program can set it, with the option context or --context.";

const refusal = (tool: string, cause: string) =>
  new ToolFailure("unavailable", `${tool} is not available. ${cause} ${NOT_THE_MODELS}`);

/** An argument's slips are repaired. A program's are not, as "042" and 42 may be two users. */
function wasRepaired(given: unknown, checked: unknown): boolean {
  if (typeof checked === "bigint") return given !== String(checked);
  if (typeof given !== "object" || given === null) return given !== checked;
  if (typeof checked !== "object" || checked === null || Array.isArray(given) !== Array.isArray(checked)) return true;
  return Object.entries(given).some(([key, field]) => wasRepaired(field, getOwn(checked as Fields, key)));
}

const CREDENTIAL_KEY =
  /^(?:token|password|value|secretKey|sessionToken|clientSecret|refreshToken|authorization|x-api-key)$/;

function sentAsCredentials(execution: Execution): Set<string> {
  const { auth = {}, headers = [] } = requestOf(execution) ?? {};
  const sent = [...Object.entries(auth), ...headers].filter(([key]) => CREDENTIAL_KEY.test(key));
  const given = execution.type === "mcp" && execution.variables?.filter(([name]) => hasSecretName(name));
  return contextUseOf([sent, given]).names;
}

export function openContextGate(host: Host): ContextGate {
  const declared = host.catalog.layout.context as Record<string, ContextDeclaration>;
  const properties = Object.fromEntries(Object.entries(declared).map(([name, { schema }]) => [name, schema]));
  const schema: ParametersSchema = { type: "object", properties, additionalProperties: false };
  const defaults = addContext(
    NO_CONTEXT,
    Object.fromEntries(Object.entries(properties).map(([name, property]) => [name, property.default])),
  );

  function checkValues(tool: string, given: ContextValues, validator: SchemaValidator): ContextValues {
    const { args, problems, hasBigints } = checkArguments(given, schema, validator);
    for (const name of Object.keys(given)) {
      const property = getOwn(properties, name);
      if (!property) {
        const advice = suggest(name, Object.keys(declared), "names");
        throw refusal(tool, `The context has "${name}", which toolsets.yaml does not declare. ${advice}`);
      }
      const isDigits = property.format === "int64" && given[name] === String(args[name]);
      if (problems.some(({ path }) => path[0] === name) || (!isDigits && wasRepaired(given[name], args[name]))) {
        const type = property.type ? ` (type ${[property.type].flat().join(" or ")})` : "";
        throw refusal(tool, `The context's "${name}" does not fit its declaration${type}.`);
      }
    }
    for (const value of Object.values(args)) if (typeof value === "object") deepFreeze(value);
    if (hasBigints) plainForms.set(args, deepFreeze(withPlainNumbers(args)));
    return Object.freeze(args);
  }

  const namedSecrets = Object.keys(declared).filter((name) => spellsOutSecret(name.toUpperCase()));
  const secretNames = new WeakMap<Execution, string[]>();
  const plainForms = new WeakMap<ContextValues, ContextValues>();
  const checkedForms = new WeakMap<ContextValues, ContextValues>();

  return {
    schema,
    withDefaults: (given) => (defaults === NO_CONTEXT ? given : Object.freeze({ ...defaults, ...given })),
    plain: (context) => plainForms.get(context) ?? context,
    admit({ tool, needsContext = [] }, given, validator, isShared) {
      const context = (isShared && checkedForms.get(given)) || checkValues(tool.name, given, validator);
      if (isShared) checkedForms.set(given, context);
      const missing = needsContext.filter((name) => !Object.hasOwn(context, name));
      if (missing.length === 0) return context;
      throw refusal(tool.name, `The call's context lacks ${missing.map((name) => `"${name}"`).join(" and ")}.`);
    },
    fill(offer, context) {
      const filled = { ...offer, pins: { ...offer.pins }, config: { ...offer.config } };
      const input = { args: {}, env: {}, problems: [], context };
      for (const [key, plan] of Object.entries(offer.templates ?? {})) {
        const value = withPlainNumbers(renderValue(plan, input) ?? null);
        setOwn(Object.hasOwn(offer.pins, key) ? filled.pins : filled.config, key, value);
      }
      refuseProblems(offer, input.problems);
      return filled;
    },
    secretsIn(execution, context) {
      const names = secretNames.get(execution) ?? [...namedSecrets, ...sentAsCredentials(execution)];
      secretNames.set(execution, names);
      return names.map((name) => context[name]).filter((value) => typeof value === "string");
    },
    explain({ tool, needsContext = [] }, known) {
      const missing = needsContext.filter((name) => !Object.hasOwn(known, name) && !Object.hasOwn(defaults, name));
      const message = `A call of ${tool.name} must bring the context's ${missing.join(" and ")}.`;
      return missing.length > 0 ? [{ code: "needs_context", message, hint: NOT_THE_MODELS }] : [];
    },
    needsOf({ execution, templates }, used) {
      const own = ("needsContext" in execution && execution.needsContext) || [];
      if (!templates && used.length === 0) return own;
      // A pin that fell away would leave the tool open to all that it was to be kept from.
      const pinned = contextUseOf(Object.values(templates ?? {})).unguarded;
      return [...new Set([...own, ...pinned, ...used.flatMap((other) => other.needsContext ?? [])])];
    },
    refuseProblems,
  };
}

function deepFreeze<Value>(value: Value): Value {
  if (Array.isArray(value) || isRecord(value))
    for (const field of Object.values(Object.freeze(value))) deepFreeze(field);
  return value;
}

/** What is wrong with the context is nothing that the model could correct, and a problem's text may quote the value. */
function refuseProblems(
  { tool, templates }: Pick<Offer, "tool" | "templates">,
  problems: readonly Problem[],
  given: Arguments = {},
): void {
  // To give a pinned argument is one problem, and that is the caller's own.
  const restated = new Set(Object.keys(given));
  for (const { path } of problems) {
    const first = String(path[0]);
    if (first.startsWith(CONTEXT_PREFIX))
      throw refusal(
        tool.name,
        `The context's "${first.slice(CONTEXT_PREFIX.length)}" is absent, or cannot stand where this tool puts it.`,
      );
    const template = getOwn(templates, first);
    if (template && !restated.delete(first))
      throw refusal(
        tool.name,
        `The context's "${[...contextUseOf(template).names].join('" or "')}" does not fit a parameter that is pinned to it.`,
      );
  }
}
