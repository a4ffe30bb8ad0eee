// From a document to the text of its definitions, each of which is known to compile.

import {
  type DefinitionOptions,
  type Definitions,
  DOCUMENT_TERMS,
  type ImportedTool,
  importEach,
  planOf,
  serviceFile,
} from "../importing/definitions.js";
import { ImportError } from "../importing/errors.js";
import { applyFilters } from "../importing/filter.js";
import { prefixOf, toolNames } from "../importing/names.js";
import { printYaml } from "../importing/print-yaml.js";
import { fingerprint } from "../importing/record.js";
import { toolsetNames } from "../importing/toolsets.js";
import { asRecord } from "../importing/values.js";
import type { FileCache } from "../project/definition-tree.js";
import type { ApiDocument } from "./document.js";
import { type Operation, operationsOf } from "./operation.js";
import { type Contract, contractIn, UNPAGED } from "./paging/earlier.js";
import { serviceOf } from "./service.js";
import { tagDescriptions, titleOf } from "./tag.js";
import { toolOf } from "./tool.js";

export function definitionsOf(document: ApiDocument, options: DefinitionOptions): Definitions {
  const prefix = prefixOf(options.name);
  const all = operationsOf(document);
  if (all.length === 0)
    throw new ImportError('The document has no operations under "paths", so there is nothing to import.');
  const names = toolNames(all, prefix, options.earlier);
  const matching = new Set(applyFilters(all, options, names));
  const selected = all.filter((operation) => matching.has(operation) || options.earlier.has(operation.key));
  const service = serviceOf(document, { all, selected }, prefix, options.auth);
  const byTag = toolsetNames(all, prefix);
  const settings = printYaml(service.settings);
  const cache: FileCache = new Map();

  function importWithin(operation: Operation, contract: Contract | undefined): ImportedTool {
    const toolsets = operation.tags.flatMap((tag) => byTag.get(tag) ?? []);
    const identity = { name: names.get(operation.key) as string, toolset: toolsets[0], contract };
    const { definition, notes, warnings, isPagingHeld } = toolOf(operation, identity, service, document);
    const origin = operation.id ? `${operation.key} (${operation.id})` : operation.key;
    const text = printYaml(definition, [origin, ...notes.map((note) => `Note: ${note}.`)]);
    const { plan, warnings: compiled } = planOf(settings, text, cache);
    return {
      key: operation.key,
      text,
      plan,
      toolsets,
      notes: [...notes, ...warnings, ...compiled],
      isPagingHeld,
      isPaged: asRecord(definition.execution).pagination !== undefined,
    };
  }

  function importOne(operation: Operation): ImportedTool {
    const isFree = options.repage && matching.has(operation);
    const earlier = isFree ? undefined : options.earlierFileOf?.(names.get(operation.key) as string);
    const { text, written, isUnpaged } = earlier ?? {};
    const contract = isUnpaged && text === undefined ? UNPAGED : text === undefined ? undefined : contractIn(text);
    const tool = importWithin(operation, contract);
    const isAsWritten = (candidate: string | undefined) => fingerprint(candidate ?? "") === written;
    if (!written || isAsWritten(text) || isAsWritten(tool.text)) return tool;
    // The user may have added or removed `pagination`, which is no change in the document.
    return (
      [undefined, UNPAGED].map((other) => importWithin(operation, other)).find(({ text }) => isAsWritten(text)) ?? tool
    );
  }

  const { tools, skipped } = importEach(selected, options, importOne);
  const title = titleOf(document);
  const heading = `${title || options.name}, imported from its OpenAPI document.`;
  return {
    ...serviceFile(service.settings, heading, tools, service.variables.all()),
    terms: DOCUMENT_TERMS,
    keys: new Set(all.map(({ key }) => key)),
    title,
    demo: service.demo,
    tools,
    skipped,
    toolsetNames: byTag,
    tagDescriptions: tagDescriptions(document),
  };
}
