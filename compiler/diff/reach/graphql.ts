// What a GraphQL document does, apart from its layout, its name and the fields that it asks to have back.
import type { HttpPlan, ValuePlan } from "../../../runtime/plan/project.js";

const TOKEN = /"""(?:\\"""|[\s\S])*?"""|"(?:[^"\\\n]|\\.)*"|#.*|\.\.\.|[$\w.+-]+|[^\s,]/g;
const NAME = /^[A-Za-z_]/;

export function graphqlOf({ graphql, body }: HttpPlan): { tokens: string[]; variables?: ValuePlan } | undefined {
  const [query, variables] = graphql && body && "map" in body ? body.map.map(([, value]) => value) : [];
  if (!query || !("const" in query)) return undefined;
  return { tokens: (String(query.const).match(TOKEN) ?? []).filter((token) => token[0] !== "#"), variables };
}

interface Mutation {
  /** Its root fields. */
  fields: string[];
  /** The tokens that decide what it changes. */
  effect: string[];
}

/** Without what only hands on the variables that `isChosen`, so that an optional argument more is no other effect. */
function fixedPart(group: readonly string[], isChosen: (variable: string) => boolean): string[] {
  const isHandedOn = (at: number) =>
    group[at + 1] === ":" && group[at + 2]?.[0] === "$" && isChosen(group[at + 2]?.slice(1) ?? "");
  return group.filter((_, at) => !isHandedOn(at) && !isHandedOn(at - 1) && !isHandedOn(at - 2));
}

/** Of the variables' declarations, only those with a default give a value. */
const defaultsIn = (group: readonly string[]) =>
  group
    .join(" ")
    .split(/ (?=\$)/)
    .filter((declaration) => declaration.includes(" = "));

export function mutationIn(tokens: readonly string[], isChosen: (variable: string) => boolean): Mutation | undefined {
  const mutation: Mutation = { fields: [], effect: [] };
  let [depth, definition, isFound, keepsAll, isNamespace] = [0, "", false, false, false];
  for (let at = 0; at < tokens.length; at++) {
    const [token, next] = [tokens[at] as string, tokens[at + 1]];
    if (token === "(") {
      const end = tokens.indexOf(")", at) < 0 ? tokens.length : tokens.indexOf(")", at);
      const group = tokens.slice(at + 1, end);
      mutation.effect.push(...(depth === 0 ? defaultsIn(group) : fixedPart(group, isChosen)));
      at = end;
    } else if (token === "{") depth++;
    else if (token === "}") definition = --depth === 0 ? "" : definition;
    else if (depth === 0) {
      definition ||= token;
      isFound ||= definition === "mutation";
    } else if (depth === 1 && definition === "mutation") {
      // A fragment at the root may hold any field.
      keepsAll ||= token === "...";
      if (!NAME.test(token) || next === ":") continue;
      mutation.effect.push(token);
      if (tokens[at - 1] === "@") continue;
      mutation.fields.push(token);
      // Some APIs group their mutations under a field that takes no arguments.
      isNamespace = next !== "(";
    } else if (next === "(" || isNamespace) mutation.effect.push(token);
  }
  if (!isFound) return undefined;
  return keepsAll ? { fields: [], effect: [...tokens] } : mutation;
}
