import type { ContextValues, JsonSchema } from "../../../core/api.js";
import { type Fields, getOwn, isRecord } from "../../../core/json/value.js";
import type { LayoutPlan } from "../../../plan/project.js";

/** A claim's own name may hold dots, as a URL does. Otherwise they lead into an object. */
function claimAt(claims: Readonly<Fields>, name: string): unknown {
  if (Object.hasOwn(claims, name)) return claims[name];
  return name.split(".").reduce<unknown>((value, key) => (isRecord(value) ? getOwn(value, key) : undefined), claims);
}

const typesOf = ({ type, anyOf }: JsonSchema): unknown[] =>
  Array.isArray(anyOf) ? anyOf.flatMap(typesOf) : [type ?? []].flat();

/** Only what reads back the same is converted: "042" and "42" may be two users. The rest is for the call to refuse. */
function convert(value: unknown, schema: JsonSchema): unknown {
  const types = typesOf(schema);
  const convertItem = (item: unknown) => (isRecord(schema.items) ? convert(item, schema.items) : item);
  if (Array.isArray(value)) return value.map(convertItem);
  if (typeof value === "string" && !types.includes("string")) {
    const number = Number(value);
    const isExact = String(number) === value && Math.abs(number) <= Number.MAX_SAFE_INTEGER;
    if (isExact && (types.includes("integer") || types.includes("number"))) return number;
    if (types.includes("boolean") && (value === "true" || value === "false")) return value === "true";
  }
  if (
    types.includes("string") &&
    !types.includes("integer") &&
    !types.includes("number") &&
    Number.isSafeInteger(value)
  )
    return String(value);
  // Issuers write a list of one as its item.
  return types[0] === "array" && !types.includes(typeof value) && value !== null ? [convertItem(value)] : value;
}

/** The values of the context that are declared with `claim`, and that the token has. */
export function contextFrom(claims: Readonly<Fields>, declared: LayoutPlan["context"]): ContextValues | undefined {
  let context: Fields | undefined;
  for (const [name, { claim, schema }] of Object.entries(declared ?? {})) {
    const value = claim === undefined ? undefined : claimAt(claims, claim);
    if (value === undefined || (value === null && !typesOf(schema).includes("null"))) continue;
    const isScopeList =
      (claim === "scope" || claim === "scp") && typeof value === "string" && typesOf(schema)[0] === "array";
    context ??= {};
    context[name] = convert(isScopeList ? value.split(" ").filter(Boolean) : value, schema);
  }
  return context;
}
