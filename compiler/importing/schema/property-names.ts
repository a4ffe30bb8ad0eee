// One nested name that a provider refuses, such as `@type` or `$gt`, fails every request that offers its tool.
import { compact, type Fields, isRecord } from "../../../runtime/core/json/value.js";
import { jsonataStep, jsonataString } from "../jsonata-text.js";
import { claim, parameterName } from "../names.js";
import { joinSentences, oneLine, shortened } from "../prose.js";
import { asList, asRecord, asText, unlessBlank } from "../values.js";

const isAccepted = (name: string) => /^[\w.-]{1,64}$/.test(name);

/** A name keeps only Latin letters, so one in another script is told in the description. */
export function withLostName(wire: string, schema: Fields): Fields {
  const [told, description] = [shortened(oneLine(wire), 80), asText(schema.description)];
  const isLost = /(?![a-z])\p{L}/iu.test(wire.normalize("NFKD"));
  if (!isLost || description.includes(told)) return schema;
  return { ...schema, description: description ? `${told}: ${description}` : told };
}

/** Applies `change` to each schema in a converted parameter, the innermost first. `path` is JSONata for its values. */
function mapSchemas(schema: Fields, path: string, change: (schema: Fields, path: string) => Fields): Fields {
  const inner = (part: unknown, at: string) => (isRecord(part) ? mapSchemas(part, at, change) : part);
  const properties = Object.entries(asRecord(schema.properties)).map(([name, part]) => [
    name,
    inner(part, `${path}.${jsonataStep(name)}`),
  ]);
  return change(
    compact({
      ...schema,
      properties: unlessBlank(Object.fromEntries(properties)),
      additionalProperties: inner(schema.additionalProperties, `${path}.*`),
      items: inner(schema.items, path),
      anyOf: unlessBlank(asList(schema.anyOf).map((branch) => inner(branch, path))),
    }),
    path,
  );
}

/**
 * Gives the refused properties other names. `restore` is JSONata for the argument `name` with the API's own names, and
 * is absent if none changed.
 */
export function withAcceptedNames(parameter: Fields, name: string): { parameter: Fields; restore?: string } {
  // The branches of a choice share a place, so a name there must mean the same in all of them.
  const namesByPlace = new Map<string, Set<string>>();
  mapSchemas(parameter, name, (schema, path) => {
    namesByPlace.set(path, new Set([...(namesByPlace.get(path) ?? []), ...Object.keys(asRecord(schema.properties))]));
    return schema;
  });
  const renames = new Map<string, Map<string, string>>();
  for (const [path, names] of namesByPlace) {
    const refused = [...names].filter((wire) => !isAccepted(wire));
    if (refused.length > 0)
      renames.set(path, new Map(refused.map((wire) => [wire, claim(names, parameterName(wire))])));
  }
  if (renames.size === 0) return { parameter };

  const renamed = mapSchemas(parameter, name, (schema, path) => {
    const own = renames.get(path);
    if (!own || !isRecord(schema.properties)) return schema;
    const entries = Object.entries(schema.properties).map(([wire, part]) => [
      own.get(wire) ?? wire,
      own.has(wire) ? withLostName(wire, asRecord(part)) : part,
    ]);
    return { ...schema, properties: Object.fromEntries(entries) };
  });
  // A path is written with the API's names, so a place's parents, whose paths are shorter, are restored before it.
  const changes = [...renames]
    .sort(([a], [b]) => a.length - b.length)
    .map(([path, own]) => {
      const added = [...own].map(([wire, given]) => `${jsonataString(wire)}: ${given}`);
      return ` ~> |${path}|{${added.join(", ")}}, ${JSON.stringify([...own.values()])}|`;
    });
  return { parameter: renamed, restore: `($${changes.join("")}).${name}` };
}

/** For a place that takes no expression: the refused properties are only described, and their object takes any keys. */
export function withoutRefusedNames(parameter: Fields): Fields {
  return mapSchemas(parameter, "", (schema) => {
    const entries = Object.entries(asRecord(schema.properties));
    const refused = entries.filter(([name]) => !isAccepted(name));
    if (refused.length === 0) return schema;
    const told = refused.map(([name, part]) => `"${name}"${asRecord(part).required ? " (required)" : ""}`);
    return compact({
      ...schema,
      description: joinSentences(asText(schema.description), shortened(oneLine(`Also takes ${told.join(", ")}`), 300)),
      properties: unlessBlank(Object.fromEntries(entries.filter(([name]) => isAccepted(name)))),
      additionalProperties: true,
    });
  });
}
