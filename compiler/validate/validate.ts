import type { ErrorObject } from "ajv";
import type { Report } from "../diagnostics/reporter.js";
import { entryOf, type Mapping, type Node, plainValue } from "../source/nodes.js";
import { type FileKind, metaSchema, metaValidator } from "./meta-schemas.js";
import { dropWrappedParameters, reportMisnamedService, reportWrappedTools } from "./misshapen.js";
import { normalize } from "./normalize.js";
import { reportSchemaError, type Site } from "./schema-errors.js";

function locate(root: Node, pointer: string): Site & { parents: Node[] } {
  const trail = pointer
    .split("/")
    .slice(1)
    .map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const site: Site & { parents: Node[] } = { node: root, trail, parents: [] };
  for (const step of trail) {
    const entry = entryOf(site.node, step);
    site.parents.push(site.node);
    site.key = entry?.key;
    site.node = entry?.value ?? (site.node.kind === "list" ? site.node.items[Number(step)] : undefined) ?? site.node;
  }
  return site;
}

/** Takes out what was reported, so that the later checks can go on with the rest. */
function prune(parents: Node[], step: string, removedItems: Map<Node, Set<number>>): void {
  const parent = parents.at(-1);
  if (parent?.kind === "map") parent.entries.delete(step);
  else if (parent) removedItems.set(parent, (removedItems.get(parent) ?? new Set()).add(Number(step)));
  const nearestMap = parents.findLast((node) => node.kind === "map");
  if (nearestMap) nearestMap.damaged = true;
}

/** The errors worth reporting. Behind a `$ref`, Ajv names a bad key only in the summary that follows its error. */
function causesAmong(errors: readonly ErrorObject[]): ErrorObject[] {
  return errors.flatMap((error, index) => {
    if (error.keyword === "if" || error.keyword === "propertyNames") return [];
    const next = errors[index + 1];
    return next?.keyword === "propertyNames" ? { ...error, propertyName: next.params.propertyName } : error;
  });
}

/** Checks a document against `schemas/`, and gives the valid part of it in its normal spelling. */
export function validateDocument(document: Node, kind: FileKind, report: Report): Mapping | undefined {
  const schema = metaSchema(kind);
  const root = normalize(document, schema);
  if (kind === "tool" && root.kind === "map") {
    if (reportWrappedTools(root, report) || reportMisnamedService(root, report)) return undefined;
    dropWrappedParameters(root, report);
  }
  const validate = metaValidator(kind);
  if (!validate(plainValue(root))) {
    const found = causesAmong(validate.errors ?? []).map((error) => ({
      error,
      site: locate(root, error.instancePath),
      key: (error.propertyName ?? error.params.additionalProperty) as string | undefined,
    }));
    const reported = new Set<string>();
    for (const { error, site, key } of found.toSorted(
      (a, b) => +(a.error.propertyName !== undefined) - +(b.error.propertyName !== undefined),
    )) {
      const subject = `${error.instancePath}/${key ?? error.params.missingProperty ?? ""}`;
      if (!reported.has(subject)) reportSchemaError(error, site, schema, report);
      reported.add(subject);
    }
    const removedItems = new Map<Node, Set<number>>();
    for (const { error, site, key } of found) {
      if (key !== undefined) prune([...site.parents, site.node], key, removedItems);
      else if (error.keyword === "required" && site.node.kind === "map") site.node.damaged = true;
      else prune(site.parents, site.trail.at(-1) ?? "", removedItems);
    }
    for (const [list, removed] of removedItems)
      if (list.kind === "list") list.items = list.items.filter((_, index) => !removed.has(index));
  }
  return root.kind === "map" ? root : undefined;
}
