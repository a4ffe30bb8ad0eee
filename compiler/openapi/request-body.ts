// The Request Body and Encoding objects.
import { compact, type Fields, getOwn, isRecord } from "../../runtime/core/json/value.js";
import { Unsupported } from "../importing/errors.js";
import { joinSentences, plainProse } from "../importing/prose.js";
import { intersect, isFile, type Merged, typesOf } from "../importing/schema/merge.js";
import { isOnlyNull } from "../importing/schema/union.js";
import { asFlag, asRecord, asText } from "../importing/values.js";
import { credentialFor } from "./credential-parameter.js";
import type { Draft } from "./draft.js";
import { essenceOf, isForm, isJson, isMultipart, isText, type Media, preferredMedia, sendable } from "./media-type.js";
import { isExploded, pairValue, shapeOf } from "./style.js";

type BodyType = "json" | "form" | "multipart";

/** As a key of `body`, the compiler would take it for more than a name. */
const SPECIAL_KEY = /\{\{|\$\{|^\$(?:file|exp|expression|exprs?)$/i;

interface FileUse {
  required: boolean;
  description: unknown;
  /** The media types that it may have, among them ranges such as `image/*`. */
  types: string[];
  named: boolean;
}

const typesIn = (stated: unknown) =>
  asText(stated)
    .split(",")
    .map((type) => type.trim())
    .filter(Boolean);

/** Of several types, only the model knows which its file has. */
function fileTypeOf(name: string, types: string[], draft: Draft): string | undefined {
  const exact = types.flatMap((type) => sendable(type) ?? []);
  const ranges = types.filter((type) => /^\w+\/\*$/.test(type));
  if (exact.length < 2 && ranges.length === 0) return exact[0];
  const choice =
    ranges.length > 0
      ? { description: `Its media type: ${[...exact, ...ranges].join(", ")}` }
      : { enum: [...new Set(exact)], default: exact[0] };
  return `{{${draft.add(`${name}_type`, "body", { type: "string", ...choice })}}}`;
}

/** A model writes text far better than base64, so that is what a file is unless it says otherwise. */
function fileValue(wire: string, { required, description, types, named }: FileUse, draft: Draft): Fields {
  const about = joinSentences(plainProse(description, 200), "The content itself, not a path");
  const name = draft.add(
    wire,
    "body",
    compact({ type: "string", required: required || undefined, description: about }),
  );
  const encoding = draft.add(`${name}_encoding`, "body", { type: "string", enum: ["text", "base64"], default: "text" });
  const filename = named ? draft.add(`${name}_filename`, "body", { type: "string" }) : undefined;
  const content = `{{#if (eq ${encoding} 'base64')}}{{${name}}}{{else}}{{base64 ${name}}}{{/if}}`;
  return {
    $file: compact({
      base64: required ? content : `{{#if ${name}}}${content}{{/if}}`,
      filename: filename && `{{${filename}}}`,
      content_type: fileTypeOf(name, types, draft),
    }),
  };
}

/** Sees through a choice of one, such as "this or null". */
function narrowed(schema: unknown, draft: Draft): Merged {
  const { schemas } = draft.document;
  const level = schemas.merge(schema);
  const [union, second] = level.unions;
  const [only, another] =
    union?.branches.map((branch) => schemas.merge(branch)).filter((one) => !isOnlyNull(one)) ?? [];
  return only && !another && !second ? intersect(only, { ...level, unions: [] }) : level;
}

/** The Content-Type of a part that is no file. Plain text needs none. */
function partTypeOf({ contentType }: Fields, asJson: boolean, parameter: unknown): string | undefined {
  const types = typesIn(contentType).flatMap((type) => sendable(type) ?? []);
  if (asJson) return types.find(isJson) ?? "application/json";
  return shapeOf(parameter) === "scalar" && types[0] !== "text/plain" ? types[0] : undefined;
}

function formValue(wire: string, schema: unknown, required: boolean, media: Media, draft: Draft): unknown {
  const level = narrowed(schema, draft);
  const encoding = asRecord(getOwn(asRecord(media.fields.encoding), wire));
  const { description, contentMediaType } = level.keywords;
  const holdsFiles = level.items !== undefined && isFile(narrowed(level.items, draft));
  if (isMultipart(media.type) && (isFile(level) || holdsFiles)) {
    if (holdsFiles) draft.notes.add(`"${wire}" takes one file, where the API takes several`);
    const types = typesIn(encoding.contentType ?? contentMediaType);
    return fileValue(wire, { required, description, types, named: true }, draft);
  }
  const credential = credentialFor({ name: wire, in: "form", required, description }, draft.access);
  if (credential !== undefined) return credential ?? undefined;
  const name = draft.declare(wire, "body", schema, { required, asJson: false });
  const hasStyle = encoding.style !== undefined || encoding.explode !== undefined;
  const asJson =
    !hasStyle && (isJson(asText(encoding.contentType)) || shapeOf(draft.parameters[name]).startsWith("object"));
  const value = asJson ? `{{json ${name}}}` : pairValue(name, wire, encoding, draft);
  const type = isMultipart(media.type) && !hasStyle && partTypeOf(encoding, asJson, draft.parameters[name]);
  return type ? { $file: { text: value, filename: false, content_type: type } } : value;
}

/** Where a form's encoding explodes an object, that object's fields take its place, if their names are free. */
function withObjectsExploded(level: Merged, media: Media, draft: Draft): Merged {
  const [properties, required] = [new Map(level.properties), new Set(level.required)];
  for (const [wire, encoding] of Object.entries(asRecord(media.fields.encoding))) {
    const { style, explode } = asRecord(encoding);
    const inner = narrowed(level.properties.get(wire), draft);
    const names = [...inner.properties.keys()];
    const isSpread = (style ?? explode) !== undefined && isExploded({ style, explode });
    if (!isSpread || names.length === 0 || names.some((name) => properties.has(name))) continue;
    properties.delete(wire);
    for (const [name, schema] of inner.properties) properties.set(name, schema);
    if (required.delete(wire)) for (const name of inner.required) required.add(name);
  }
  return { ...level, properties, required: [...required] };
}

/** The fields of an object as parameters, unless that would lose something that the schema allows. */
function flattened(level: Merged, type: BodyType, media: Media, draft: Draft): Fields | undefined {
  const { schemas } = draft.document;
  const fields = schemas.writable(level);
  const isMap = isRecord(level.others) && typesOf(schemas.merge(level.others)) !== undefined;
  const isPlain = level.unions.length === 0 && typesOf(level)?.join() === "object" && !isMap;
  if (
    !isPlain ||
    (level.properties.size === 0 && level.others !== false) ||
    fields.some(([wire]) => SPECIAL_KEY.test(wire))
  )
    return undefined;
  const entries = fields.map(([wire, schema]) => {
    const required = level.required.includes(wire);
    return type === "json"
      ? [wire, draft.declareJson(wire, "body", schema, { required })]
      : [wire, formValue(wire, schema, required, media, draft)];
  });
  return compact(Object.fromEntries(entries));
}

/** A form is written field by field, so a choice of forms becomes one that has the fields of them all. */
function withBranchFields(level: Merged, draft: Draft): Merged {
  const branches = level.unions.flatMap(({ branches }) => branches.map((branch) => narrowed(branch, draft)));
  if (branches.length === 0) return level;
  const properties = new Map(level.properties);
  for (const [name, schema] of branches.flatMap((branch) => [...branch.properties])) {
    const known = properties.get(name);
    if (!level.properties.has(name))
      properties.set(name, known && known !== schema ? { anyOf: [known, schema] } : schema);
  }
  const always =
    branches[0]?.required.filter((name) => branches.every(({ required }) => required.includes(name))) ?? [];
  draft.notes.add("its form is one of several, and the server checks which");
  return { ...level, properties, required: [...level.required, ...always], unions: [] };
}

function structured(body: Fields, level: Merged, type: BodyType, media: Media, draft: Draft): Fields {
  const form = type === "multipart" ? withBranchFields(level, draft) : level;
  const fields = flattened(type === "json" ? level : withObjectsExploded(form, media, draft), type, media, draft);
  const isUntyped = !typesOf(level) && level.unions.length === 0;
  const use = { required: asFlag(body.required) === true, description: body.description, asJson: false };
  const whole = () =>
    type === "json"
      ? draft.declareJson("body", "request", media.fields.schema, use)
      : `{{${draft.declare("body", "request", isUntyped ? { type: "object" } : media.fields.schema, use)}}}`;
  const label = type === "json" && essenceOf(media.type) !== "application/json" && sendable(media.type);
  if (label) draft.headers.set("Content-Type", label);
  return { body_type: type === "json" ? undefined : type, body: fields ?? whole() };
}

/** Adds the body's parameters to the draft, and gives the `body` and `body_type` of its request. */
export function addBody(body: Fields | undefined, method: string, draft: Draft): Fields {
  const media = preferredMedia(body?.content, draft.document);
  if (!body || !media) return {};
  const required = asFlag(body.required) === true;
  const level = draft.converter.affordable(narrowed(media.fields.schema, draft));
  if ((method === "GET" || method === "HEAD") && !required) {
    const isEmpty = level.properties.size === 0 && level.others === false;
    if (!isEmpty) draft.notes.add(`its optional body is left out, as most servers ignore one with ${method}`);
    return {};
  }
  const types = typesOf(level) ?? [];
  const isTree = types.includes("object") || types.includes("array") || level.unions.length > 0;
  const isAnyType = /^(?:\*|application)\/\*$/.test(essenceOf(media.type));
  if ((isJson(media.type) && !isFile(level)) || (isAnyType && isTree))
    return structured(body, level, "json", media, draft);
  if ((isForm(media.type) || isMultipart(media.type)) && (types.length === 0 || types.includes("object")))
    return structured(body, level, isForm(media.type) ? "form" : "multipart", media, draft);
  if (isMultipart(media.type) && isFile(level)) {
    draft.notes.add('the document does not name the field of its upload, so "file" is assumed');
    return { body_type: "multipart", body: { file: formValue("file", media.fields.schema, required, media, draft) } };
  }
  if (essenceOf(media.type).startsWith("multipart/"))
    throw new Unsupported(`its ${essenceOf(media.type)} body is not a form of named fields`);
  const [contentType, description] = [sendable(media.type), body.description ?? level.keywords.description];
  if (isFile(level) || !(isText(media.type) || isForm(media.type)))
    return { body: fileValue("body", { required, description, types: [media.type], named: false }, draft) };
  if (contentType) draft.headers.set("Content-Type", contentType);
  if (isTree) draft.notes.add(`its ${essenceOf(media.type)} body is one text, which is sent unchecked`);
  const about = joinSentences(plainProse(description, 200), `As ${essenceOf(media.type)}`);
  const schema = types.length > 0 && !isTree ? media.fields.schema : { type: "string" };
  return {
    body_type: "text",
    body: `{{${draft.declare("body", "request", schema, { required, description: about, asJson: false })}}}`,
  };
}
