// The request that Postman would send for an item.
import { type Fields, getOwn, isRecord } from "../../runtime/core/json/value.js";
import { Unsupported } from "../importing/errors.js";
import { asList, asRecord, asText } from "../importing/values.js";
import { readJson } from "../samples/json-body.js";
import { inputMark, isMarked, replaceInputs } from "../samples/marks.js";
import { blankIn, type Field, headerOf, readPairs, type Sample, type SampleBody } from "../samples/sample.js";
import { authOf } from "./auth.js";
import { descriptionOf, type Item, isOff, textOf } from "./collection.js";
import { proseOf, type Scope } from "./scope.js";

const RAW_TYPES: Record<string, string> = {
  json: "application/json",
  xml: "application/xml",
  html: "text/html",
  javascript: "application/javascript",
};

const entriesOf = (list: unknown) =>
  asList(list)
    .map(asRecord)
    .filter(({ key }) => textOf(key) !== "");

function fieldOf(entry: Fields, scope: Scope): Field {
  const [value, description] = [scope.mark(entry.value), proseOf(descriptionOf(entry), 200)];
  // A collection that was made from OpenAPI lists each optional field, with its type for a value.
  const isOptional =
    blankIn(value) !== undefined && /^<[a-z]+(?:Time)?>$/.test(value) && !/\(required\)/i.test(description);
  return { name: scope.mark(entry.key), value, description, isOff: isOff(entry) || isOptional };
}

/** Postman goes by an address's parts where it has them, and by its text otherwise. */
function urlText(url: Fields): string {
  const joined = (parts: unknown, separator: string) =>
    [parts ?? []]
      .flat()
      .map((part) => textOf(isRecord(part) ? part.value : part))
      .join(separator);
  const [host, path] = [joined(url.host, "."), joined(url.path, "/")];
  if (host === "") return Array.isArray(url.query) ? asText(url.raw).replace(/\?.*/s, "") : asText(url.raw);
  const { user, password } = asRecord(url.auth);
  return [
    url.protocol && `${asText(url.protocol).replace(/:\/*$/, "")}://`,
    user && `${textOf(user)}:${textOf(password)}@`,
    host,
    url.port && `:${asText(url.port)}`,
    path && `/${path.replace(/^\//, "")}`,
    !url.query && /\?.*/s.exec(asText(url.raw))?.[0],
  ]
    .filter(Boolean)
    .join("");
}

/** `base` is the start of the address that stands for the server, which a variable may give with a path. */
function addressOf(stated: unknown, scope: Scope): Pick<Sample, "url" | "query"> & { base: string } {
  const url = isRecord(stated) ? stated : { raw: stated };
  const written = urlText(url).trim();
  const text = scope.mark(written).replace(/#.*/s, "");
  if (text === "") throw new Unsupported("it has no address");
  const known = (part: string) =>
    replaceInputs(part, (label) => {
      const { value, isSecret } = scope.inputOf(label) ?? {};
      return value?.trim() && !isSecret && !value.includes("{{") ? value.trim() : inputMark(label);
    });
  const first = scope.mark(/^\{\{[^{}]*\}\}/.exec(written)?.[0]).replace(/[?#].*/s, "");
  const start = /\/\/.+\//.test(known(first)) ? first : (/^(?:[^/?]*:\/\/)?[^/?]*/.exec(text)?.[0] ?? "");
  const server = known(start);
  if (/^(?!https?:)[a-z]+:\/\//i.test(server)) throw new Unsupported("its address is not http or https");
  const base = /^\ufdd1|:\/\//.test(server) ? server : `http://${server}`;

  const variables = new Map(
    asList(url.variable)
      .map(asRecord)
      .map((entry) => [asText(entry.key ?? entry.id), entry]),
  );
  const rest = text.slice(start.length).replace(/^[^?]*/, (path) =>
    path.replace(/(?<=\/):([^/.\ufdd1]+)/g, (_, name: string) => {
      const entry = variables.get(name) ?? {};
      const value = scope.mark(entry.value);
      return isMarked(value)
        ? value
        : scope.declare(name, { value, description: descriptionOf(entry), isExample: true });
    }),
  );
  const [query, spelled]: [Field[], string[]] = [[], []];
  for (const entry of entriesOf(url.query)) {
    const field = fieldOf(entry, scope);
    const pair = [field.name, ...(entry.value === null && !field.isOff ? [] : [field.value])]
      .map((side) => side.replace(/[&#]|%(?![\da-f]{2})/gi, encodeURIComponent))
      .join("=");
    const [decoded] = readPairs(pair).fields;
    if (decoded) query.push({ ...field, ...decoded });
    else if (!field.isOff) spelled.push(pair);
  }
  const path = base.endsWith("/") ? rest.replace(/^\//, "") : rest;
  return {
    base: base.replace(/\/+$/, ""),
    url: base + path + (spelled.length > 0 ? `?${spelled.join("&")}` : ""),
    query,
  };
}

/** Postman allows comments in JSON, and does not send them. */
function withoutComments(text: string): string {
  const bare = text.replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, "$1");
  return readJson(bare) ? bare : text;
}

function partsOf(entry: Fields, scope: Scope): Field[] {
  const [field, type] = [fieldOf(entry, scope), scope.mark(entry.contentType) || undefined];
  if (entry.type !== "file") return [{ ...field, part: type ? { filename: false, type } : undefined }];
  const paths = [entry.src].flat();
  return (paths.length > 0 ? paths : [""]).map((path) => ({
    ...field,
    value: scope.mark(path),
    part: { isPath: true, type },
  }));
}

function bodyOf(stated: Fields, scope: Scope): { body?: SampleBody; type?: string } {
  const { mode, raw, graphql, file, options } = stated;
  if (isOff(stated) || !mode) return {};
  if (mode === "raw") {
    const text = withoutComments(scope.mark(raw));
    const type = getOwn(RAW_TYPES, asText(asRecord(asRecord(options).raw).language)) ?? "text/plain";
    return text.trim() === "" ? {} : { body: { type: "text", text }, type };
  }
  if (mode === "urlencoded") {
    const fields = entriesOf(stated.urlencoded).map((entry) => fieldOf(entry, scope));
    return fields.length > 0 ? { body: { type: "form", fields } } : {};
  }
  if (mode === "formdata") {
    const fields = entriesOf(stated.formdata).flatMap((entry) => partsOf(entry, scope));
    return fields.length > 0 ? { body: { type: "multipart", fields } } : {};
  }
  if (mode === "file") {
    const { src, content } = asRecord(file);
    return { body: content ? { type: "text", text: scope.mark(content) } : { type: "file", path: scope.mark(src) } };
  }
  if (mode !== "graphql") throw new Unsupported(`its body has the unknown mode ${asText(mode).slice(0, 20)}`);
  const { query, variables, operationName } = asRecord(graphql);
  const values = withoutComments(scope.mark(isRecord(variables) ? JSON.stringify(variables) : variables)).trim();
  const fields = [
    `"query":${JSON.stringify(scope.mark(query))}`,
    operationName && `"operationName":${JSON.stringify(scope.mark(operationName))}`,
    values && `"variables":${values}`,
  ];
  return { body: { type: "text", text: `{${fields.filter(Boolean).join(",")}}` }, type: "application/json" };
}

function headersOf(stated: unknown, scope: Scope): Field[] {
  const lines = () =>
    asText(stated)
      .split("\n")
      .map((line) => line.split(/:(.*)/s).map((side) => side.trim()));
  const entries = entriesOf(typeof stated === "string" ? lines().map(([key, value]) => ({ key, value })) : stated);
  return entries
    .filter((entry) => !isOff(entry))
    .map(({ key, value }) => ({ name: textOf(key).trim(), value: scope.mark(value).trim() }));
}

export const methodOf = ({ request }: Item) => asText(request.method).trim().toUpperCase() || "GET";

export function sampleOf(item: Item, scope: Scope): { sample: Sample; base: string } {
  const { request, behaviour, scripts } = item;
  const method = methodOf(item);
  const { base, ...address } = addressOf(request.url, scope);
  const isPruned = /^(?:GET|HEAD)$/.test(method) && behaviour.disableBodyPruning !== true;
  const { body, type } = isPruned ? {} : bodyOf(asRecord(request.body), scope);
  const auth = authOf(item.auth, scope);
  // In Postman, auth replaces the header that it sets.
  const replaced = auth && !auth.in && (auth.name ?? "authorization").toLowerCase();
  const headers = headersOf(request.header, scope).filter(({ name }) => name.toLowerCase() !== replaced);
  if (type && headerOf(headers, "content-type") === undefined) headers.push({ name: "Content-Type", value: type });
  if (scripts.includes("prerequest"))
    scope.notes.add("its pre-request script is not run, so what that sets is missing");
  if (scripts.includes("test")) scope.notes.add("its test script is not run");
  for (const key of ["proxy", "certificate"]) if (request[key]) scope.notes.add(`its ${key} is not carried over`);
  for (const key of ["followRedirects", "strictSSL"])
    if (behaviour[key] === false) scope.notes.add(`its setting ${key} is not carried over`);
  return { sample: { method, ...address, headers, body, auth }, base };
}
