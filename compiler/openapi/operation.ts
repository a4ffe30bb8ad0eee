// The Paths, Path Item and Operation objects.
import { type Fields, isRecord } from "../../runtime/core/json/value.js";
import { Unsupported } from "../importing/errors.js";
import type { Route } from "../importing/route.js";
import { asList, asNames, asRecord, asText } from "../importing/values.js";
import type { ApiDocument } from "./document.js";
import { upgradeRequest, upgradeResponses } from "./swagger.js";

const METHODS = new Set(["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"]);

export interface Operation extends Route {
  fields: Fields;
  pathItem: Fields;
  /** Why it cannot even be read. */
  problem?: Unsupported;
}

export interface Request {
  parameters: Fields[];
  body: Fields | undefined;
}

function operationOf(method: string, path: string, stated: unknown, pathItem: Fields): Operation {
  const fields = asRecord(stated);
  return {
    key: `${method} ${path}`,
    method,
    path,
    id: asText(fields.operationId),
    tags: [...new Set(asNames(fields.tags))],
    fields,
    pathItem,
    ...(!isRecord(stated) && { problem: new Unsupported("it is not an object") }),
  };
}

export function operationsOf({ root, references }: ApiDocument): Operation[] {
  const read = (method: string, path: string, value: unknown, use: (fields: Fields) => Operation[]): Operation[] => {
    try {
      return use(references.resolve(value));
    } catch (thrown) {
      if (!(thrown instanceof Unsupported)) throw thrown;
      return [{ ...operationOf(method, path, {}, {}), problem: thrown }];
    }
  };
  const inItem = (path: string, item: Fields) =>
    [
      ...Object.entries(item).filter(([name]) => METHODS.has(name.toLowerCase())),
      ...Object.entries(asRecord(item.additionalOperations)),
    ].flatMap(([name, stated]) => {
      const method = name.toUpperCase();
      return read(method, path, stated, (fields) => [
        operationOf(method, path, isRecord(stated) ? fields : stated, item),
      ]);
    });
  return read("*", "/", root.paths, (paths) =>
    Object.entries({ ...paths, ...asRecord(root["x-ms-paths"]) })
      .filter(([path]) => !path.startsWith("x-"))
      .flatMap(([path, item]) => read("*", path, item, (fields) => inItem(path, fields))),
  );
}

/** Its parameters, with those of its path, and its body, in the shape that OpenAPI 3 gives them. */
export function requestOf({ fields, pathItem }: Operation, document: ApiDocument): Request {
  const { references } = document;
  const byIdentity = new Map<string, Fields>();
  for (const stated of [pathItem.parameters, fields.parameters]) {
    if (stated !== undefined && stated !== null && !Array.isArray(stated))
      throw new Unsupported('its "parameters" are not a list');
    for (const parameter of asList(stated).map((entry) => references.resolve(entry))) {
      const name = asText(parameter.name);
      const identity = parameter.in === "body" ? "" : parameter.in === "header" ? name.toLowerCase() : name;
      byIdentity.set(`${asText(parameter.in)} ${identity}`, parameter);
    }
  }
  // Documents that were upgraded by hand keep some of Swagger's forms.
  const upgraded = upgradeRequest([...byIdentity.values()], fields, document);
  return fields.requestBody ? { ...upgraded, body: references.resolve(fields.requestBody) } : upgraded;
}

/** The replies that mean success. */
export function successesOf({ fields }: Operation, document: ApiDocument): Fields[] {
  const all = Object.entries(document.references.resolve(fields.responses));
  const numbered = all.filter(([status]) => status.startsWith("2"));
  const replies = (numbered.length > 0 ? numbered : all.filter(([status]) => status === "default")).map(([, reply]) =>
    document.references.resolve(reply),
  );
  return document.isSwagger ? upgradeResponses(replies, fields, document) : replies;
}
