// Whether a tool's YAML keeps a server's rule about which arguments go together.
import type { SchemaMerger } from "../importing/schema/merge.js";
import { asList, asNames, asRecord } from "../importing/values.js";
import type { Rule } from "../upstream/argument-rules.js";

/** By the server's names. */
export type Presence = ReadonlyMap<string, { isOptional: boolean }>;

const quoted = (names: string[]) => names.map((name) => `"${name}"`).join(" with ");

/** The ways in which it can be broken, each following "The server". Undefined if that cannot be told. */
export function breaches({ path, keyword, value }: Rule, sent: Presence, schemas: SchemaMerger): string[] | undefined {
  if (path.length > 0) return undefined;
  const isAlwaysSent = (name: string) => sent.get(name)?.isOptional === false;
  if (keyword === "dependentRequired" || keyword === "dependencies") {
    const entries = Object.entries(asRecord(value)).filter(([name]) => sent.has(name));
    const found = entries.flatMap(([name, needed]) =>
      asNames(asList(needed))
        .filter((other) => other !== name && !isAlwaysSent(other))
        .map((other) => `requires "${other}" with "${name}", which this tool may send without it`),
    );
    return found.length > 0 || entries.every(([, needed]) => Array.isArray(needed)) ? found : undefined;
  }
  if (keyword !== "anyOf" && keyword !== "oneOf") return undefined;
  const forms = asList(value).map((branch) => schemas.merge(branch));
  const choices = forms.map(({ required }) => required);
  if (!choices.some((names) => names.every(isAlwaysSent)))
    return [`requires ${[...new Set(choices.map(quoted))].join(" or ")}, which this tool may leave out`];
  const onlyRequire = forms.every(({ keywords }) =>
    Object.keys(keywords).every((key) => /^(?:required|description|title)$/.test(key)),
  );
  if (!onlyRequire) return undefined;
  const possible = choices.filter((names) => names.every((name) => sent.has(name)));
  return keyword === "oneOf" && possible.length > 1
    ? [`takes only one of ${possible.map(quoted).join(" and ")}, which this tool may send together`]
    : [];
}
