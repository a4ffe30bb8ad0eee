// What a program that reads a typed result can no longer rely on.
import {
  allowedValues,
  asSchema,
  branchesOf,
  dereference,
  isRequired,
  propertiesOf,
  typesOf,
} from "../../../../runtime/arguments/schema-shape.js";
import type { JsonSchema } from "../../../../runtime/core/api.js";
import { canonicalJson, getOwn } from "../../../../runtime/core/json/value.js";
import type { ToolPlan } from "../../../../runtime/plan/project.js";
import { resultSchema } from "../../../emit/result-type.js";
import { keysOf, obtain, union, without } from "../../basis/sets.js";
import { listed, quote } from "../../basis/wording.js";

/** The alternatives that schemas stand for, with references followed and `allOf` joined. */
function optionsOf(schemas: JsonSchema[], root: JsonSchema, seen = new Set<JsonSchema>()): JsonSchema[] {
  return schemas.flatMap((stated) => {
    if (seen.has(stated)) return [];
    seen.add(stated);
    const schema = dereference(stated, root);
    if (schema !== stated) return optionsOf([schema], root, seen);
    if (Array.isArray(schema.allOf)) {
      const parts = [schema, ...optionsOf(schema.allOf.map(asSchema), root, seen)];
      const properties = Object.fromEntries(parts.flatMap((part) => Object.entries(propertiesOf(part))));
      return [
        { ...Object.assign({}, ...parts), properties, required: parts.flatMap(({ required }) => required ?? []) },
      ];
    }
    const branches = branchesOf(schema);
    return branches && !schema.properties ? optionsOf(branches, root, seen) : [schema];
  });
}

/** Undefined if the value may be anything. */
function typesAmong(options: JsonSchema[]): string[] | undefined {
  const types = options.map((option) =>
    typesOf(option).length === 0 && option.properties ? ["object"] : typesOf(option),
  );
  return types.every(({ length }) => length > 0) ? union(...types) : undefined;
}

function valuesAmong(options: JsonSchema[]): string[] | undefined {
  const values = options.map((option) => allowedValues(option)?.map(canonicalJson));
  return values.every(Boolean) ? union(...values) : undefined;
}

export function resultBreaks(earlier: ToolPlan, later: ToolPlan): string[] {
  const [oldRoot, newRoot] = [resultSchema(earlier), resultSchema(later)];
  if (!oldRoot || canonicalJson(oldRoot) === canonicalJson(newRoot)) return [];
  if (!newRoot) return ["no longer has a typed result"];
  const breaks: string[] = [];
  const ids = new Map<JsonSchema, number>();
  const visited = new Set<string>();
  const queue: [JsonSchema[], JsonSchema[], string][] = [[[oldRoot], [newRoot], ""]];
  for (const [oldSchemas, newSchemas, path] of queue) {
    // A schema may refer to itself.
    const pair = [oldSchemas, newSchemas].map((list) => list.map((one) => obtain(ids, one, () => ids.size))).join("/");
    if (visited.has(pair)) continue;
    visited.add(pair);
    const [before, after] = [optionsOf(oldSchemas, oldRoot), optionsOf(newSchemas, newRoot)];
    const name = path ? `the field ${quote(path)} of its result` : "its result";
    const [was, is] = [typesAmong(before), typesAmong(after)];
    if (!was) continue;
    if (!is || without(is, was.includes("number") ? [...was, "integer"] : was).length > 0) {
      const words = (types: string[]) => listed(types.map(quote)).replace(/ and (?="[^"]*"$)/, " or ");
      breaks.push(`changed the type of ${name} from ${words(was)} to ${is ? words(is) : "any"}`);
    } else if (valuesAmong(before) && without(valuesAmong(after) ?? ["any"], valuesAmong(before)).length > 0)
      breaks.push(`may give new values in ${name}`);
    const [oldObjects, newObjects] = [before, after].map((options) =>
      options.filter((option) => typesAmong([option])?.includes("object")),
    ) as [JsonSchema[], JsonSchema[]];
    for (const key of newObjects.length > 0 ? keysOf(...oldObjects.map(propertiesOf)) : []) {
      const fieldsIn = (objects: JsonSchema[]) =>
        objects.flatMap((object) => getOwn(propertiesOf(object), key) ?? []).map(asSchema);
      const isAlwaysIn = (objects: JsonSchema[]) => objects.every((object) => isRequired(object, key));
      const inner = path ? `${path}.${key}` : key;
      if (fieldsIn(newObjects).length === 0) breaks.push(`lost the field ${quote(inner)} of its result`);
      else {
        if (isAlwaysIn(oldObjects) && !isAlwaysIn(newObjects))
          breaks.push(`may now leave out the field ${quote(inner)} of its result`);
        queue.push([fieldsIn(oldObjects), fieldsIn(newObjects), inner]);
      }
    }
    const itemsIn = (options: JsonSchema[]) =>
      options.filter((option) => typesOf(option).includes("array")).map(({ items }) => asSchema(items));
    if (itemsIn(before).length > 0 && itemsIn(after).length > 0)
      queue.push([itemsIn(before), itemsIn(after), `${path}[]`]);
  }
  return breaks;
}
