// Swagger 2.0's objects in the shape that OpenAPI 3 gives them. Schemas and references stay as they are.
import type { Fields } from "../../runtime/core/json/value.js";
import { asFlag, asNames, asRecord, asText } from "../importing/values.js";
import type { ApiDocument } from "./document.js";
import { isForm, isMultipart } from "./media-type.js";
import type { Request } from "./operation.js";

const STYLES = new Map([
  ["ssv", "spaceDelimited"],
  ["pipes", "pipeDelimited"],
  ["tsv", "tabDelimited"],
]);

function styleOf({ type, collectionFormat }: Fields): Fields {
  return type === "array" ? { style: STYLES.get(asText(collectionFormat)), explode: collectionFormat === "multi" } : {};
}

/** In Swagger a parameter is its own schema. */
const schemaOf = ({ required: _, ...parameter }: Fields): unknown => parameter.schema ?? parameter;

function contentOf(types: string[], media: Fields): Fields {
  return Object.fromEntries((types.length > 0 ? types : ["application/json"]).map((type) => [type, media]));
}

function formOf(fields: Fields[], consumes: string[]): Fields {
  const byName = (read: (field: Fields) => unknown) =>
    Object.fromEntries(fields.map((field) => [asText(field.name), read(field)]));
  const required = fields.filter((field) => asFlag(field.required)).map(({ name }) => name);
  const hasFile = fields.some(({ type, items }) => type === "file" || asRecord(items).type === "file");
  const multipart = hasFile || (consumes.some(isMultipart) && !consumes.some(isForm));
  return {
    required: required.length > 0,
    content: contentOf([multipart ? "multipart/form-data" : "application/x-www-form-urlencoded"], {
      schema: { type: "object", properties: byName(schemaOf), required },
      encoding: byName(styleOf),
    }),
  };
}

export function upgradeRequest(parameters: Fields[], operation: Fields, { root, isSwagger }: ApiDocument): Request {
  const consumes = asNames(operation.consumes ?? root.consumes);
  const body = parameters.find((parameter) => parameter.in === "body");
  const form = parameters.filter((parameter) => parameter.in === "formData");
  return {
    parameters: parameters
      .filter((parameter) => parameter.in !== "body" && parameter.in !== "formData")
      .map((parameter) =>
        parameter.schema || parameter.content
          ? parameter
          : { ...parameter, ...(isSwagger && styleOf(parameter)), schema: schemaOf(parameter) },
      ),
    body: body
      ? { ...body, content: contentOf(consumes, { schema: body.schema }) }
      : form.length > 0
        ? formOf(form, consumes)
        : undefined,
  };
}

export function upgradeResponses(replies: Fields[], operation: Fields, { root }: ApiDocument): Fields[] {
  const produces = asNames(operation.produces ?? root.produces);
  return replies.map((reply) =>
    reply.schema ? { ...reply, content: contentOf(produces, { schema: reply.schema }) } : reply,
  );
}

export function upgradeServers({ host, basePath, schemes }: Fields, address: URL): Fields[] {
  const path = asText(basePath).replace(/^\/?/, "/");
  const authority = asText(host).replace(/^\w+:\/\/|\/+$/g, "");
  if (!authority) return [{ url: path }];
  const stated = asNames(schemes);
  const isPlain =
    stated.length > 0 ? stated.includes("http") && !stated.includes("https") : address.protocol === "http:";
  return [{ url: `${isPlain ? "http" : "https"}://${authority}${path}` }];
}

export function upgradeScheme(scheme: Fields): Fields {
  if (scheme.type === "basic") return { ...scheme, type: "http", scheme: "basic" };
  return scheme.flow === "application" ? { ...scheme, flows: { clientCredentials: scheme } } : scheme;
}
