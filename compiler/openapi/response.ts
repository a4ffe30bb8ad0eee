// The Response object: whether a reply is JSON, and how to ask for that.
import type { Fields } from "../../runtime/core/json/value.js";
import { unlessBroken } from "../importing/references.js";
import { isFile, type Merged, typesOf } from "../importing/schema/merge.js";
import { asRecord } from "../importing/values.js";
import type { ApiDocument } from "./document.js";
import { essenceOf, isJson, isText, preferredMedia, sendable } from "./media-type.js";
import { type Operation, successesOf } from "./operation.js";

export interface Reply {
  isJson: boolean;
  /** The document describes no content for it. */
  isBlank?: boolean | undefined;
  /** Its JSON type. Named exactly, as some servers take an Accept with a wildcard for a browser's. */
  accept?: string | undefined;
  /** The types to ask for, where a success is not JSON. */
  otherAccept?: string | undefined;
  schema?: Merged | undefined;
  /** The schema of each success, this one's too. */
  forms: Merged[];
  /** Header objects, by name in lower case. */
  headers: Map<string, Fields>;
}

/** Swagger lists an API's JSON and XML for its files too, so beside JSON only a binary type is the file's own. */
function acceptFor(types: string[]): string {
  const named = types.filter((type) => !types.some(isJson) || !(isJson(type) || isText(type))).map(essenceOf);
  return [...new Set(named.filter((type) => /^[\w.+-]+\/[\w.+*-]+$/.test(type)))].join(", ");
}

function replyOf(response: Fields, document: ApiDocument): Reply {
  const media = preferredMedia(response.content, document);
  const schema = unlessBroken(() => document.schemas.merge(media?.fields.schema));
  // Swagger labels every reply of an API alike, files and plain text included.
  const isRaw = schema && (isFile(schema) || (document.isSwagger && typesOf(schema)?.join() === "string"));
  // Spring states `*/*` for its JSON.
  const isTree = media?.type === "*/*" && schema !== undefined && /object|array/.test(`${typesOf(schema)}`);
  const json = media !== undefined && (isJson(media.type) || isTree) && !isRaw;
  return {
    isJson: json,
    accept: json ? sendable(media.type) : undefined,
    otherAccept: json ? undefined : acceptFor(Object.keys(asRecord(response.content))),
    schema,
    forms: schema ? [schema] : [],
    headers: new Map(
      Object.entries(asRecord(response.headers)).map(([name, header]) => [
        name.toLowerCase(),
        unlessBroken(() => document.references.resolve(header)) ?? {},
      ]),
    ),
  };
}

/** What a successful call gives. A tool can do without this, so a broken reference here is no obstacle. */
export function successOf(operation: Operation, document: ApiDocument): Reply {
  const replies = unlessBroken(() =>
    successesOf(operation, document)
      .filter(({ content }) => Object.keys(asRecord(content)).length > 0)
      .map((response) => replyOf(response, document)),
  );
  const [first] = replies ?? [];
  if (!first || !replies?.every((reply) => reply.isJson)) {
    const types = new Set(replies?.flatMap(({ accept, otherAccept }) => accept || otherAccept || []));
    // Errors come in other types, and documents call many a file application/octet-stream.
    const otherAccept = types.size > 0 ? `${[...types].join(", ")}, */*;q=0.8` : undefined;
    return { isJson: false, isBlank: !first, otherAccept, forms: [], headers: new Map() };
  }
  // A success that is not described says nothing against the others.
  const forms = replies.flatMap((reply) => reply.forms).filter((form) => typesOf(form) || form.unions.length > 0);
  return { ...first, forms };
}

/**
 * JSONata for a failure inside a 200, where the reply has a verdict that every success must hold as true.
 * `isPaged` takes any verdict, as a failure must not pass for an empty list.
 */
export function failureTest({ schema }: Reply, isPaged: boolean, { schemas }: ApiDocument): string | undefined {
  const verdict = ["ok", "success"].find((name) => {
    const level = schemas.merge(schema?.properties.get(name));
    return typesOf(level)?.join() === "boolean" && (isPaged || level.values?.every((value) => value === true));
  });
  return verdict && `${verdict} = false`;
}
