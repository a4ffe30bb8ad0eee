import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { ValidateFunction } from "ajv";
import { packageFile } from "../package-files.js";

export const FILE_KINDS = ["tool", "service", "toolsets"] as const;
export type FileKind = (typeof FILE_KINDS)[number];

/** The keywords of `schemas/` that the compiler reads itself. */
export interface MetaSchema {
  $ref?: string;
  $defs?: Record<string, MetaSchema>;
  type?: string | string[];
  enum?: unknown[];
  examples?: unknown[];
  properties?: Record<string, MetaSchema>;
  additionalProperties?: MetaSchema | boolean;
  items?: MetaSchema;
  required?: string[];
  allOf?: MetaSchema[];
  propertyNames?: { enum?: string[] };
  if?: MetaSchema;
  then?: MetaSchema;
  else?: MetaSchema;
  patternErrorMessage?: string;
}

const schemas: Partial<Record<FileKind, MetaSchema>> = {};
let validators: Record<FileKind, ValidateFunction> | undefined;

export function metaSchema(kind: FileKind): MetaSchema {
  schemas[kind] ??= JSON.parse(readFileSync(packageFile(`schemas/${kind}.schema.json`), "utf8")) as MetaSchema;
  return schemas[kind];
}

/** `scripts/build.mjs` compiles these from `schemas/`, which would otherwise delay every command. */
export function metaValidator(kind: FileKind): ValidateFunction {
  validators ??= createRequire(import.meta.url)(packageFile("dist/bundle/meta-validators.cjs")) as Record<
    FileKind,
    ValidateFunction
  >;
  return validators[kind];
}

/** The keys that an `execution` of this type takes, if the schema narrows them. */
export function keysOfExecution(type: string): string[] | undefined {
  const rules = metaSchema("tool").$defs?.execution?.allOf;
  return rules?.find((rule) => rule.if?.properties?.type?.enum?.includes(type))?.then?.propertyNames?.enum;
}

/** Follows `$ref`. The names under `$defs` are unique across the files. */
export function followReference(schema: MetaSchema): MetaSchema {
  if (!schema.$ref) return schema;
  const [name = "", , property] = schema.$ref.replace(/^.*\$defs\//, "").split("/");
  for (const kind of FILE_KINDS) {
    const defined = metaSchema(kind).$defs?.[name];
    const found = property ? defined?.properties?.[property] : defined;
    if (found) return followReference(found);
  }
  throw new Error(`schemas/ does not define ${schema.$ref}`);
}
