// The Media Type object, and the choice between several.
import type { Fields } from "../../runtime/core/json/value.js";
import { asRecord } from "../importing/values.js";
import type { ApiDocument } from "./document.js";

export const essenceOf = (type: string) => (type.split(/[;,]/)[0] ?? "").trim().toLowerCase();
export const isJson = (type: string) => /[/+]json$|\/x-amz-json/.test(essenceOf(type));
export const isForm = (type: string) => essenceOf(type) === "application/x-www-form-urlencoded";
export const isMultipart = (type: string) => essenceOf(type) === "multipart/form-data";
export const isText = (type: string) =>
  /^text\/|[/+](?:xml|(?:x-)?yaml|(?:x-)?ndjson|jsonl|sql|graphql)$/.test(essenceOf(type));

/** The type as a header's value, unless it is a range such as `image/*`, or holds what a template would read. */
export function sendable(type: string): string | undefined {
  return /^[\w.+-]+\/[\w.+-]+(?: *;[\w .+=;"/:-]*)?$/.test(type.trim()) ? type.trim() : undefined;
}

const PREFERRED = [
  (type: string) => essenceOf(type) === "application/json",
  // Kubernetes gives JSON Patch, which is a list of changes, the same schema as its other patches.
  (type: string) => isJson(type) && essenceOf(type) !== "application/json-patch+json",
  isJson,
  isForm,
  isMultipart,
  isText,
  sendable,
];

export interface Media {
  type: string;
  fields: Fields;
}

/** The entry of a `content` map that a model can best write or read. */
export function preferredMedia(content: unknown, { references }: ApiDocument): Media | undefined {
  const types = Object.keys(asRecord(content));
  const type = PREFERRED.map((fits) => types.find(fits)).find(Boolean) ?? types[0];
  return type === undefined ? undefined : { type, fields: references.resolve(asRecord(content)[type]) };
}
