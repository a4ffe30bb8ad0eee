// A sample's body as the keys of `execution` that send it.
import { compact, type Fields } from "../../runtime/core/json/value.js";
import { isXmlType } from "../../runtime/templates/xml-text.js";
import { JsonBody, readJson } from "./json-body.js";
import { isMarked, wholeInput } from "./marks.js";
import { byName, isAwkwardKey, isBranch, looksLikeVariable, type Parameters, type Use } from "./parameters.js";
import { type Field, readPairs, type SampleBody } from "./sample.js";

export interface WrittenBody {
  keys: Fields;
  /** The keys send a Content-Type of their own that will do. */
  isLabelled?: boolean;
  /** It is a GraphQL query, which changes nothing. */
  isQuery?: boolean;
  note?: string | undefined;
}

const FORM = /^application\/x-www-form-urlencoded/i;
const GRAPHQL = /^(?:\s|#.*\n)*(?:(?:query|mutation|subscription|fragment)\b[^{]*)?\{\s*[A-Za-z_.#]/;
const RAW_VARIABLES = "its JSON is written as text, so a variable in it must hold no bare quote or backslash";
const FILES = "a file is read when the tool is called, and must lie where policy.filesystem allows";

/** The fields of a multipart body that is written out, as browsers copy it. */
function readParts(text: string, contentType: string): Field[] | undefined {
  const boundary = /^multipart\/form-data.*boundary="?([^";]+)/i.exec(contentType)?.[1];
  const parts = boundary ? `\n${text}`.split(`\n--${boundary}`).slice(1, -1) : [];
  const fields = parts.map((part): Field => {
    const [head = "", value = ""] = part.replace(/\r$/, "").split(/\r?\n\r?\n(.*)/s);
    const [name = "", filename] = ["name", "filename"].map((key) => RegExp(`; *${key}="(.*?)"`).exec(head)?.[1]);
    const type = /^content-type: *(.*)/im.exec(head)?.[1];
    // A browser leaves a file's content out.
    if (filename && value === "") return { name, value: filename, part: { isPath: true, type } };
    return { name, value, part: filename || type ? { filename: filename ?? false, type } : undefined };
  });
  return fields.length > 0 && fields.every(({ name }) => name) ? fields : undefined;
}

function pathOf(name: string, path: string, parameters: Parameters, use: Use): string {
  const facts = { place: "body", use, description: "The path of the file to send" };
  return isMarked(path)
    ? parameters.template(path, facts)
    : `{{${parameters.declare(name, path || undefined, facts)}}}`;
}

function multipart(fields: Field[], parameters: Parameters, use: Use): WrittenBody {
  const constant = (text: string | false | undefined) => text && parameters.template(text, { place: "body", use });
  const partOf = (field: Field) => {
    const { isPath, filename, type } = field.part ?? {};
    if (!field.part) return parameters.field([field], "body", use);
    const content = isPath
      ? { path: pathOf(field.name, field.value, parameters, use) }
      : { text: parameters.field([field], "body", use === "optional" ? "required" : use) };
    return { $file: compact({ ...content, filename: constant(filename), content_type: constant(type) }) };
  };
  const entries = [...byName(fields.filter(({ isOff, part }) => !(isOff && part)))].map(([name, group]) => {
    if (!group.some(({ part }) => part)) return [name, parameters.field(group, "body", use)];
    return [name, group.length > 1 ? group.map(partOf) : partOf(group[0] as Field)];
  });
  return {
    keys: { body_type: "multipart", body: compact(Object.fromEntries(entries)) },
    isLabelled: true,
    note: fields.some(({ part, isOff }) => part?.isPath && !isOff) ? FILES : undefined,
  };
}

function graphql(json: object, isPlainPost: boolean, body: JsonBody): WrittenBody | undefined {
  const { query, operationName, ...rest } = json as Fields;
  if (typeof query !== "string" || !GRAPHQL.test(query)) return undefined;
  if (Object.keys(rest).some((key) => key !== "variables" && key !== "extensions")) return undefined;
  const isQuery = !/(?:^|\})(?:\s|#.*\n)*mutation\b/.test(query);
  const keys = body.write(rest, { fixed: { query, ...(typeof operationName === "string" && { operationName }) } });
  const { query: _, variables, ...others } = isBranch(keys.body) ? keys.body : { text: true, query, variables: null };
  const isFixed = !isMarked(body.parameters.credentials.within(query)) && !looksLikeVariable(query);
  if (!isPlainPost || !isFixed || Object.keys(others).length > 0) return { keys, isQuery };
  return { keys: { graphql: compact({ query, variables: variables ?? undefined }) }, isQuery };
}

function fromText(text: string, contentType: string, method: string, parameters: Parameters, use: Use): WrittenBody {
  const json = readJson(text);
  if (json) {
    const body = new JsonBody(parameters, use);
    const asText = FORM.test(contentType);
    const written = (!asText && graphql(json, method === "POST", body)) || { keys: body.write(json, { asText }) };
    const hasRawVariables = written.keys.body_type === "text" && /(?<!\$)\$\{/.test(String(written.keys.body));
    return {
      ...written,
      isLabelled: contentType === "application/json" && written.keys.body_type === undefined,
      note: asText
        ? "its JSON is labelled as a form, as in the original; the API may want application/json"
        : hasRawVariables
          ? RAW_VARIABLES
          : undefined,
    };
  }
  const parts = readParts(text, contentType);
  if (parts) return writeBody({ type: "multipart", fields: parts }, contentType, method, parameters, use);
  const { fields, others } = readPairs(FORM.test(contentType) && !/^\s*[<{[]/.test(text) ? text : "");
  if (fields.length > 0 && others.length === 0 && !fields.some(({ name }) => isAwkwardKey(name)))
    return writeBody({ type: "form", fields }, contentType, method, parameters, use);
  const marked = parameters.credentials.within(text);
  const facts = { place: "body", use: use === "optional" ? "required" : use, isXml: isXmlType(contentType) } as const;
  const body =
    isMarked(marked) || looksLikeVariable(marked)
      ? parameters.template(marked, facts)
      : `{{${parameters.declare("body", marked, facts)}}}`;
  const isBroken = /json/i.test(contentType) && /^\s*[{[]/.test(text) && !/nd-?json|lines/i.test(contentType);
  return {
    keys: { body_type: "text", body },
    note:
      isBroken && !wholeInput(text) ? "its body is not valid JSON, so it is sent as the text that it is" : undefined,
  };
}

export function writeBody(
  body: SampleBody,
  contentType: string,
  method: string,
  parameters: Parameters,
  use: Use,
): WrittenBody {
  if (body.type === "text") return fromText(body.text, contentType, method, parameters, use);
  if (body.type === "multipart") return multipart(body.fields, parameters, use);
  if (body.type === "file")
    return { keys: { body: { $file: { path: pathOf("file", body.path, parameters, use) } } }, note: FILES };
  return {
    keys: { body_type: "form", body: parameters.fields(body.fields, "body", use) },
    isLabelled: !contentType.includes(";"),
  };
}
