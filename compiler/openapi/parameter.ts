// The Parameter object: what goes into the path, the query, headers and cookies.
import type { Fields } from "../../runtime/core/json/value.js";
import { Unsupported } from "../importing/errors.js";
import { typesOf } from "../importing/schema/merge.js";
import { asFlag, asText } from "../importing/values.js";
import { credentialFor } from "./credential-parameter.js";
import type { ApiDocument } from "./document.js";
import type { Draft } from "./draft.js";
import { isForm, isJson, preferredMedia, sendable } from "./media-type.js";
import type { SettingHeaders } from "./setting-header.js";
import { each, inlineValue, isExploded, pairValue, shapeOf, urlText } from "./style.js";

/** The HTTP client sets these, or they follow from the body and the reply. */
const MANAGED_HEADER =
  /^(?:accept(?:-encoding)?|content-(?:type|length)|host|transfer-encoding|connection|keep-alive|upgrade|expect)$/i;
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

function declare(parameter: Fields, draft: Draft): { name: string; asJson: boolean } {
  const media = preferredMedia(parameter.content, draft.document);
  const asJson = media !== undefined && isJson(media.type);
  const name = draft.declare(asText(parameter.name), asText(parameter.in), media?.fields.schema ?? parameter.schema, {
    required: parameter.in === "path" || asFlag(parameter.required) === true,
    description: parameter.description,
    asJson,
  });
  return { name, asJson };
}

function inline(parameter: Fields, draft: Draft): { name: string; value: string } {
  const { name, asJson } = declare(parameter, draft);
  return { name, value: asJson ? `{{json ${name}}}` : inlineValue(name, parameter, draft) };
}

/** The path as a template. A placeholder that the document forgot to declare is a string. */
function pathTemplate(path: string, parameters: Fields[], draft: Draft): string {
  const values = new Map<string, string>();
  const placeholder = (written: string) => {
    const wire = written.replace(/^[+*]|[+*]$|[=:].*/g, "");
    const stated = [written, wire].map((name) =>
      parameters.find((one) => one.in === "path" && asText(one.name) === name),
    );
    const parameter = stated.find(Boolean) ?? { name: wire, in: "path" };
    const { name, value } = inline(parameter, draft);
    const entry = draft.parameters[name] as Fields;
    // A loop over nothing would leave the segment empty, and so name another resource.
    if (value.includes("{{#each")) entry[entry.type === "object" ? "minProperties" : "minItems"] ??= 1;
    const keepsSlashes =
      /^[+*]|[+*]$|=.*[*/]/.test(written) ||
      ["allowReserved", "x-multi-segment", "x-ms-skip-url-encoding"].some((key) => asFlag(parameter[key]));
    return keepsSlashes && value === `{{${name}}}` ? `{{segments ${name}}}` : value;
  };
  // A fragment is how authors give one path to several operations.
  const pieces = path
    .replace(/#.*/s, "")
    .replace(/^\/?/, "/")
    .split(/\{([^{}]+)\}/);
  return pieces
    .map((piece, index) => {
      if (index % 2 === 0) return urlText(piece);
      if (!values.has(piece)) values.set(piece, placeholder(piece));
      return values.get(piece);
    })
    .join("");
}

/** An exploded object's fields are pairs of their own, so each becomes a parameter. Undefined: it has no such list. */
function spreadFields(parameter: Fields, draft: Draft): Fields[] | undefined {
  const { schemas } = draft.document;
  const media = preferredMedia(parameter.content, draft.document);
  const isWholeQuery = parameter.in === "querystring" && media && isForm(media.type);
  if (!isWholeQuery && (parameter.in !== "query" || media || !isExploded(parameter))) return undefined;
  const level = schemas.merge(media?.fields.schema ?? parameter.schema);
  if (level.properties.size === 0 || level.unions.length > 0 || typesOf(level)?.join() !== "object") return undefined;
  return schemas.writable(level).map(([name, schema]) => ({
    name,
    in: "query",
    schema,
    required: asFlag(parameter.required) && level.required.includes(name),
    style: typesOf(schemas.merge(schema))?.includes("object") ? "deepObject" : undefined,
  }));
}

/** An object stays whole if one of its fields has a key that the query already holds. */
function withFieldsSpread(parameters: Fields[], draft: Draft): Fields[] {
  const keys = new Set(parameters.filter((one) => one.in === "query").map(({ name }) => name));
  return parameters.flatMap((parameter) => {
    const fields = spreadFields(parameter, draft);
    if (!fields || fields.some(({ name }) => name !== parameter.name && keys.has(name))) return [parameter];
    for (const { name } of fields) keys.add(name);
    return fields.filter((field) => isSendable(field, draft));
  });
}

function isAlwaysObject({ type, anyOf }: Fields): boolean {
  return Array.isArray(anyOf) ? anyOf.every(isAlwaysObject) : type === "object";
}

/** Gives the text to add to the URL, where the keys are not known in advance. */
function addToQuery(parameter: Fields, draft: Draft): string | undefined {
  const key = asText(parameter.name);
  const { name, asJson } = declare(parameter, draft);
  const entry = draft.parameters[name] as Fields;
  if (parameter.in === "querystring" && (asJson || shapeOf(entry) !== "object"))
    return `{{#if ${name}}}{{${asJson ? "json" : "verbatim"} ${name}}}{{/if}}`;
  if (!asJson && isAlwaysObject(entry) && isExploded(parameter)) return each(name, "{{@key}}={{verbatim this}}", "&");
  draft.query.set(key, asJson ? `{{json ${name}}}` : pairValue(name, key, parameter, draft));
  return undefined;
}

function headerValue(parameter: Fields, draft: Draft): string {
  const { name, value } = inline(parameter, draft);
  return asFlag(parameter.required) || !value.includes("{{#") ? value : `{{#if ${name}}}${value}{{/if}}`;
}

function cookieHeader(cookies: Fields[], draft: Draft): string {
  const isRequired = (cookie: Fields) => Number(asFlag(cookie.required) === true);
  const sorted = cookies.toSorted((a, b) => isRequired(b) - isRequired(a));
  const hasAnchor = sorted.some(isRequired);
  const parts = sorted.map((cookie, index) => {
    const { name, value } = inline({ ...cookie, style: undefined, explode: false }, draft);
    const pair = `${asText(cookie.name)}=${value}`;
    const joined = hasAnchor ? `${index > 0 ? "; " : ""}${pair}` : `${pair}${index < sorted.length - 1 ? "; " : ""}`;
    if (isRequired(cookie)) return joined;
    // `#if` alone would drop a false.
    const isFlag = (draft.parameters[name] as Fields).type === "boolean";
    return `{{#if ${isFlag ? `(json ${name})` : name}}}${joined}{{/if}}`;
  });
  return parts.join("");
}

function isSendable(parameter: Fields, draft: Draft): boolean {
  const [name, place] = [asText(parameter.name), asText(parameter.in)];
  const isValid = /^(?:header|cookie)$/.test(place)
    ? TOKEN.test(name)
    : place === "querystring" ||
      (place === "query" && name !== "" && !/\{\{|\$\{|^\$(?:exp|expression|exprs?)$/i.test(name));
  if (isValid) return place !== "header" || !MANAGED_HEADER.test(name);
  const problem = `the parameter "${name}" cannot be sent in ${place ? `"${place}"` : "no stated place"}`;
  if (asFlag(parameter.required)) throw new Unsupported(problem);
  draft.notes.add(`${problem}, and is left out`);
  return false;
}

/** The value of a required Accept parameter, by which some APIs choose their version. */
export function demandedAccept(parameters: Fields[], { schemas }: ApiDocument): string | undefined {
  const stated = parameters.find((one) => one.in === "header" && /^accept$/i.test(asText(one.name)));
  if (!stated || !asFlag(stated.required)) return undefined;
  const { keywords, values = [] } = schemas.merge(stated.schema);
  return sendable(asText(keywords.default ?? values.map(asText).find(isJson) ?? values[0]));
}

/** Adds the parameters to the draft, and gives its `url`. */
export function addParameters(path: string, parameters: Fields[], draft: Draft, settings: SettingHeaders): string {
  const url = pathTemplate(path, parameters, draft);
  const fixed = new URLSearchParams(/\?([^#]*)/.exec(path)?.[1]);
  const cookies: Fields[] = [];
  const freePairs: (string | undefined)[] = [];
  const others = parameters.filter((parameter) => parameter.in !== "path" && isSendable(parameter, draft));
  for (const parameter of withFieldsSpread(others, draft)) {
    const wire = asText(parameter.name);
    const credential = credentialFor(parameter, draft.access);
    if (credential === null || (parameter.in === "query" && fixed.has(wire))) continue;
    if (parameter.in === "cookie" && credential) draft.addCookies(`${wire}=${credential}`);
    else if (parameter.in === "cookie") cookies.push(parameter);
    else if (parameter.in === "header")
      draft.headers.set(wire, credential ?? settings.textFor(parameter) ?? headerValue(parameter, draft));
    else if (credential) draft.query.set(wire, credential);
    else freePairs.push(addToQuery(parameter, draft));
  }
  if (cookies.length > 0) draft.addCookies(cookieHeader(cookies, draft));
  const tail = freePairs.filter(Boolean).join("&");
  return tail ? `${url}${url.includes("?") ? "&" : "?"}${tail}` : url;
}
