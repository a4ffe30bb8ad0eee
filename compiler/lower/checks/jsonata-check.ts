import { nearMisses, suggest } from "../../../runtime/core/names.js";
import type { Place } from "../../diagnostics/source-file.js";
import type { Scalar } from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";
import type { ToolContext } from "../context/tool-context.js";
import type { Ast, Names } from "./jsonata-names.js";

/** Those of the pinned JSONata, and our own `base64text`. */
export const FUNCTIONS =
  `abs append assert average base64decode base64encode base64text boolean ceil clone contains count decodeUrl
  decodeUrlComponent distinct each encodeUrl encodeUrlComponent error eval exists filter floor formatBase formatInteger formatNumber
  fromMillis join keys length lookup lowercase map match max merge millis min not now number pad parseInteger power random reduce
  replace reverse round shuffle sift single sort split spread sqrt string substring substringAfter substringBefore sum toMillis trim
  type uppercase zip`.split(/\s+/);

export function placeOfToken(scalar: Scalar, { type, value, position = 0 }: Ast): Place {
  const quoted = /[`"']/.test(scalar.spelling[position - 1] ?? "") ? 2 : 0;
  return new PlaceWithin(scalar, position - String(value).length - (type === "variable" ? 1 : quoted), position);
}

export function checkArgumentName(name: string, place: Place, { parameters, used, report }: ToolContext): void {
  used.add(name);
  if (parameters.entries.has(name) || parameters.uncertain) return;
  report(
    "unknown_parameter",
    place,
    `Unknown parameter "${name}".`,
    () => `${suggest(name, parameters.entries.keys(), "parameters")} If it is text, put it in double quotes.`,
  );
}

/** `bindings` are the variables that the runtime provides in this place. */
export function checkNames(scalar: Scalar, names: Names, bindings: readonly string[], context: ToolContext): void {
  const { report, parameters, used } = context;
  const defined = new Set([...FUNCTIONS, ...bindings, ...names.bound]);
  for (const variable of names.variables) {
    const name = String(variable.value);
    if (name === "" || name === "$" || defined.has(name)) continue;
    const [nearest] = nearMisses(name, defined);
    const hint = parameters.entries.has(name)
      ? `Write $args.${name} for the argument.`
      : nearest
        ? `Did you mean $${nearest}?`
        : `Here there are JSONata's functions and ${bindings.map((binding) => `$${binding}`).join(", ")}.`;
    report("unknown_function", placeOfToken(scalar, variable), `Unknown function or variable $${name}.`, hint);
  }
  for (const call of names.bareCalls) {
    const [nearest] = nearMisses(String(call.value), FUNCTIONS);
    const hint = `JSONata's functions start with "$" and take their subject as an argument${nearest ? `, as in $${nearest}(value)` : ""}.`;
    report("unknown_function", placeOfToken(scalar, call), `Unknown function "${call.value}".`, hint);
  }
  for (const key of names.bareKeys) {
    const message = `This key is not the text "${key.value}": JSONata uses the value of the field ${key.value}.`;
    report(
      "unquoted_object_key",
      placeOfToken(scalar, key),
      message,
      `Write "${key.value}" in double quotes, or (${key.value}) if the field's value is meant.`,
    );
  }
  for (const { position = 0 } of names.lostRegexes) {
    const place = new PlaceWithin(scalar, position - 1, position);
    report(
      "jsonata_syntax",
      place,
      "JSONata loses a regex to the left of ?? or ?:, and would give a wrong value.",
      'Bind the left side first, as in ($found := $match(text, /a/).match; $found ?? "none").',
    );
  }
  for (const argument of names.arguments)
    checkArgumentName(String(argument.value), placeOfToken(scalar, argument), context);
  if (names.readsAllArguments) for (const name of parameters.entries.keys()) used.add(name);
}
