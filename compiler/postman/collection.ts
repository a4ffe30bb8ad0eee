// A Postman collection as a flat list of its requests, each with what its folders give it.
import { type Fields, isRecord } from "../../runtime/core/json/value.js";
import { ImportError } from "../importing/errors.js";
import { asFlag, asList, asRecord, asText } from "../importing/values.js";
import type { Input } from "../samples/sample.js";

export interface Item {
  name: string;
  description: string;
  /** From the outermost in. */
  folders: string[];
  request: Fields;
  auth: Fields;
  variables: ReadonlyMap<string, Input>;
  /** When its scripts, and those of its folders, would run: `prerequest` or `test`. */
  scripts: string[];
  /** Postman's settings for it, such as `disableBodyPruning`. */
  behaviour: Fields;
}

export interface Collection {
  title: string;
  items: Item[];
  /** Descriptions by the folder's name. */
  folders: Map<string, string>;
}

const DEEPEST_FOLDER = 64;

export const descriptionOf = ({ description }: Fields) => asText(asRecord(description).content ?? description);
export const textOf = (value: unknown) => (typeof value === "boolean" ? String(value) : asText(value));
export const isOff = (entry: Fields) => asFlag(entry.disabled) === true || entry.enabled === false;

function variablesOf({ variable }: Fields): [string, Input][] {
  return asList(variable)
    .map(asRecord)
    .filter((entry) => !isOff(entry))
    .map((entry) => [
      asText(entry.key ?? entry.id),
      { value: textOf(entry.value), description: descriptionOf(entry), isSecret: entry.type === "secret" },
    ]);
}

function scriptsOf({ event }: Fields): string[] {
  return asList(event)
    .map(asRecord)
    .filter((entry) => {
      const { exec, src } = isRecord(entry.script) ? entry.script : { exec: entry.script, src: undefined };
      return !isOff(entry) && (src || [exec].flat().map(asText).join("").trim());
    })
    .map(({ listen }) => asText(listen));
}

type Inherited = Omit<Item, "name" | "description" | "request">;

function within(outer: Inherited, node: Fields, auth = asRecord(node.auth)): Inherited {
  const variables = variablesOf(node);
  return {
    folders: outer.folders,
    auth: auth.type && auth.type !== "inherit" ? auth : outer.auth,
    variables: variables.length > 0 ? new Map([...outer.variables, ...variables]) : outer.variables,
    scripts: [...new Set([...outer.scripts, ...scriptsOf(node)])],
    behaviour: { ...outer.behaviour, ...asRecord(node.protocolProfileBehavior) },
  };
}

/** Undefined if the file is not Postman's. */
export function readCollection(tree: unknown, label: string): Collection | undefined {
  // Postman's API wraps a collection.
  const root = asRecord(asRecord(tree).collection ?? tree);
  if (asRecord(tree).openapi !== undefined || asRecord(tree).swagger !== undefined) return undefined;
  const info = asRecord(root.info);
  if (Array.isArray(root.requests) && Array.isArray(root.order))
    throw new ImportError(`${label} is a Postman collection of version 1. Export it again as version 2.1.`);
  if (Array.isArray(root.values) && root.name !== undefined)
    throw new ImportError(`${label} is a Postman environment. Import the collection, and put these values in .env.`);
  if (!Array.isArray(root.item) && !/postman/i.test(asText(info.schema))) return undefined;

  const collection: Collection = { title: asText(info.name), items: [], folders: new Map() };
  const seen = new Set<Fields>();
  function visit(folder: Fields, inherited: Inherited): void {
    if (inherited.folders.length > DEEPEST_FOLDER || seen.has(folder))
      throw new ImportError(`${label} has folders that repeat, or lie more than ${DEEPEST_FOLDER} deep.`);
    seen.add(folder);
    for (const node of asList(folder.item).map(asRecord)) {
      const name = asText(node.name);
      if (Array.isArray(node.item)) {
        if (!collection.folders.get(name)) collection.folders.set(name, descriptionOf(node));
        visit(node, { ...within(inherited, node), folders: [...inherited.folders, name] });
        continue;
      }
      const request = typeof node.request === "string" ? { url: node.request } : asRecord(node.request);
      const description = descriptionOf(request) || descriptionOf(node);
      collection.items.push({ name, description, request, ...within(inherited, node, asRecord(request.auth)) });
    }
  }
  visit(root, within({ folders: [], auth: {}, variables: new Map(), scripts: [], behaviour: {} }, root));
  if (collection.items.length === 0) throw new ImportError(`${label} has no requests, so there is nothing to import.`);
  return collection;
}
