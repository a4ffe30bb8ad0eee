// OpenAI's strict form: every object closed, every property required, and null standing for "left out".
// Nothing has to undo that: the registry reads null for an optional value as absent, at any depth.

import {
  allowedValues,
  allowsNull,
  asSchema,
  branchesOf,
  dereference,
  isRequired,
  propertiesOf,
  typesOf,
} from "../../arguments/schema-shape.js";
import type { JsonSchema } from "../../core/api.js";
import { compact, isRecord } from "../../core/json/value.js";
import { MOST_LEVELS, type Obstacle, sizeObstacle } from "./strict-limits.js";
import type { SchemaPath } from "./subschemas.js";

const words = (text: string) => text.split(/\s+/);
const KEPT = words("title minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems");
/** Strict mode has no word for these. The model reads them in the description, and the registry enforces them. */
const DESCRIBED = words("default format pattern minLength maxLength uniqueItems minProperties maxProperties examples");
const INEXPRESSIBLE = words(`allOf not if contains prefixItems additionalItems patternProperties propertyNames
  dependentRequired dependentSchemas dependencies unevaluatedItems unevaluatedProperties $dynamicRef $recursiveRef`);
const SHAPING = words("type properties required items additionalProperties enum const");
const FORMATS = words("date-time time date duration email hostname ipv4 ipv6 uuid");
/** Lookaround, back references, word boundaries and Unicode classes, which a grammar may not be built from. */
const ADVANCED_PATTERN = /\(\?[=!<]|\\[1-9kbBpP]/;
const LOCAL_REFERENCE = /^#(?:\/(?:\$defs|definitions)\/[\w.-]+)?$/;

function isKept(keyword: string, value: unknown): boolean {
  if (keyword === "format") return FORMATS.includes(value as string);
  return keyword === "pattern" ? !ADVANCED_PATTERN.test(String(value)) : KEPT.includes(keyword);
}

function descriptionOf(schema: JsonSchema): string | undefined {
  const notes = DESCRIBED.filter((keyword) => schema[keyword] !== undefined && !isKept(keyword, schema[keyword])).map(
    (keyword) => `${keyword}: ${JSON.stringify(schema[keyword])}`,
  );
  return [schema.description, notes.length > 0 && `(${notes.join(", ")})`].filter(Boolean).join(" ") || undefined;
}

function orNull(schema: JsonSchema): JsonSchema {
  if (schema.$ref) return { anyOf: [schema, { type: "null" }] };
  if (Array.isArray(schema.anyOf)) return { ...schema, anyOf: [...schema.anyOf, { type: "null" }] };
  const values = Array.isArray(schema.enum) ? [...new Set([...schema.enum, null])] : undefined;
  return compact({ ...schema, type: [...new Set([...typesOf(schema), "null"])], enum: values });
}

class Conversion {
  readonly obstacles: Obstacle[] = [];
  constructor(readonly root: JsonSchema) {}

  #refuse(path: SchemaPath, reason: string): JsonSchema {
    this.obstacles.push({ path, reason });
    return {};
  }

  convert(given: unknown, path: SchemaPath, level: number): JsonSchema {
    const schema = asSchema(given);
    const description = descriptionOf(schema);
    const isWrapped = Array.isArray(schema.allOf) && schema.allOf.length === 1 && asSchema(schema.allOf[0]).$ref;
    const unusable = INEXPRESSIBLE.find((keyword) => keyword in schema && !(keyword === "allOf" && isWrapped));
    if (unusable) return this.#refuse([...path, unusable], `uses "${unusable}"`);
    const reference = isWrapped || schema.$ref;
    const branches = branchesOf(schema);
    if (!reference && !branches) return compact({ description, ...this.#typed(schema, path, level) });
    if (SHAPING.some((keyword) => keyword in schema) || (reference && branches) || (schema.anyOf && schema.oneOf))
      return this.#refuse(path, "has a union or a reference beside other rules");
    if (branches) {
      const keyword = schema.anyOf ? "anyOf" : "oneOf";
      const anyOf = branches.map((branch, at) => this.convert(branch, [...path, keyword, at], level));
      return compact({ description, anyOf });
    }
    const target = dereference(schema, this.root);
    if (!LOCAL_REFERENCE.test(String(reference)) || Object.keys(target).length === 0 || target.$ref || target.allOf)
      return this.#refuse(path, "has a reference that does not lead straight to a definition");
    // OpenAI takes no keyword beside a reference.
    return description ? { description, anyOf: [{ $ref: reference }] } : { $ref: reference };
  }

  #typed(schema: JsonSchema, path: SchemaPath, level: number): JsonSchema {
    const values = allowedValues(schema);
    if (values?.some((value) => (typeof value === "string" ? /["\n]/.test(value) : value && typeof value === "object")))
      return this.#refuse(path, "has an enum value that is an object, an array, or text with a quote or line break");
    const implied = values?.map((value) => (value === null ? "null" : typeof value)) ?? [];
    const types = [...new Set(schema.type === undefined ? implied : typesOf(schema))];
    if (types.length === 0) return this.#refuse(path, "takes a value of any type");
    if (level > MOST_LEVELS && (types.includes("object") || types.includes("array")))
      return this.#refuse(path, `is nested more than ${MOST_LEVELS} levels deep`);
    const strict: JsonSchema = {
      type: types.length === 1 ? types[0] : types,
      enum: values,
      ...Object.fromEntries(Object.entries(schema).filter(([keyword, value]) => isKept(keyword, value))),
      ...(types.includes("array") && { items: this.convert(schema.items, [...path, "items"], level + 1) }),
      ...(types.includes("object") && this.#object(schema, path, level)),
    };
    return schema.nullable === true && !types.includes("null") ? orNull(strict) : strict;
  }

  #object(schema: JsonSchema, path: SchemaPath, level: number): JsonSchema {
    const stated = propertiesOf(schema);
    const names = Object.keys(stated);
    const isOpen = schema.additionalProperties ?? (names.length === 0 && schema !== this.root);
    const needsOthers = Array.isArray(schema.required) && schema.required.some((name) => !Object.hasOwn(stated, name));
    if (isOpen || needsOthers) return this.#refuse(path, "takes keys that it does not list");
    const properties = Object.entries(stated).map(([name, property]) => {
      const at = [...path, "properties", name];
      const strict = this.convert(property, at, level + 1);
      if (isRequired(schema, name)) return [name, strict];
      if (!allowsNull(dereference(asSchema(property), this.root))) return [name, orNull(strict)];
      // A model that must say null to leave a field alone would clear it. Unless null is its default anyway.
      if (property.default === null) return [name, strict];
      return [name, this.#refuse(at, "is both optional and nullable, and null cannot mean both")];
    });
    return { properties: Object.fromEntries(properties), required: names, additionalProperties: false };
  }
}

/** The strict form of a tool's parameters, or all that stands in its way. */
export function strictForm(parameters: JsonSchema): { schema?: JsonSchema; obstacles: Obstacle[] } {
  const conversion = new Conversion(parameters);
  const schema = conversion.convert(parameters, [], 1);
  for (const keyword of ["$defs", "definitions"]) {
    const definitions = parameters[keyword];
    if (!isRecord(definitions)) continue;
    schema[keyword] = Object.fromEntries(
      Object.entries(definitions).map(([name, inner]) => [name, conversion.convert(inner, [keyword, name], 2)]),
    );
  }
  if (conversion.obstacles.length > 0) return { obstacles: conversion.obstacles };
  const tooLarge = sizeObstacle(schema);
  return tooLarge ? { obstacles: [tooLarge] } : { schema, obstacles: [] };
}
