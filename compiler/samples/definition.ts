// A sample as the definition of a tool.
import { compact, type Fields, isRecord } from "../../runtime/core/json/value.js";
import { Unsupported } from "../importing/errors.js";
import { unlessBlank } from "../importing/values.js";
import { writeBody } from "./body.js";
import type { Credentials } from "./credentials.js";
import { inputMark, MARK, mapText, replaceInputs, templateOf } from "./marks.js";
import { byName, isAwkwardKey, Parameters, type Use } from "./parameters.js";
import { blankIn, type Field, headerOf, readPairs, type Sample } from "./sample.js";

const SENDABLE_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;
const CLIENT_HEADER = /^(?:content-length|transfer-encoding|connection|keep-alive|upgrade|expect|te|:.*)$/i;
const READABLE_ENCODINGS = /^(?:\s*(?:gzip|deflate|br|identity)(?:;[^,]*)?,?)+$/i;
const PLAIN_AUTH_KEYS = new Set(["type", "name", "in", "region", "service", "token_url", "scopes", "client_auth"]);
const URL_PARTS = /^([a-z][a-z\d+.-]*:\/\/)?(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?/is;

export interface SampleTool {
  /** Its keys from `read_only` on. */
  keys: Fields;
  /** The start of its `url`, up to the path. */
  origin: string;
  /** For people to read, as `/pets/{id}`. Neither holds a credential. */
  host: string;
  path: string;
  notes: string[];
}

/** Where no argument may stand, an input is a variable. */
const fixedText = (text: string, credentials: Credentials) =>
  templateOf(
    replaceInputs(text, (label) => credentials.setting(label)),
    String,
  );

function authOf(stated: Record<string, string>, credentials: Credentials): Fields {
  const { type, name = "", password = "" } = stated;
  const entries = Object.entries(stated).map(([key, value]) => {
    if (key === "scopes") return [key, value.split(/\s+/).map((scope) => fixedText(scope, credentials))];
    if (PLAIN_AUTH_KEYS.has(key)) return [key, fixedText(value, credentials)];
    // Some APIs take the key as the user name, with no password or a filler.
    const isFiller = /^(?:|x|api_token|x-oauth-basic)$/i.test(password);
    if (key === "password" && isFiller) return [key, password || undefined];
    const isSecret = key === "username" ? isFiller : key !== "client_id";
    const about = type === "api_key" ? `sent as ${name}` : `the ${key.replace("_", " ")} for ${type} auth`;
    return [key, fixedText(credentials.take(key === "value" ? "api_key" : key, value, about, isSecret), credentials)];
  });
  return compact(Object.fromEntries(entries));
}

function headersOf(headers: Field[], parameters: Parameters, notes: string[]): Fields {
  const { credentials } = parameters;
  const spellings = new Map(headers.map(({ name }) => [name.toLowerCase(), name]));
  const groups = byName(headers.map((header) => ({ ...header, name: header.name.toLowerCase() })));
  const entries = [...groups].flatMap(([lower, group]) => {
    const name = spellings.get(lower) as string;
    const value = group.map((header) => header.value).join(lower === "cookie" ? "; " : ", ");
    if (CLIENT_HEADER.test(name) || (lower === "accept-encoding" && !READABLE_ENCODINGS.test(value))) {
      notes.push(`the header ${name} is left to the HTTP client`);
      return [];
    }
    if (/^if-(?:none-match|modified-since)$/.test(lower))
      notes.push(`${name} may get a 304, which is an error to a tool; remove it to get the data each time`);
    const text = credentials.inField(name, value, "header");
    const settled = replaceInputs(
      blankIn(text) ? inputMark(name) : text.replace(/<([A-Z][A-Z_-]{2,40})>/g, (_, label) => inputMark(label)),
      (label) => (credentials.inputOf(label)?.isPerCall ? inputMark(label) : credentials.setting(label)),
    );
    return [[name, parameters.template(settled, { place: "header", use: "required", wire: name })]];
  });
  return Object.fromEntries(entries);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const inUrl = (text: string) => mapText(text, (piece) => piece.replace(/[{}\s\\]/g, encodeURIComponent));
export const encodePart = (text: string) => mapText(text, encodeURIComponent);

function settingsOf(value: unknown, credentials: Credentials): unknown {
  if (typeof value === "string") return fixedText(value, credentials);
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, settingsOf(inner, credentials)]));
}

/** A credential is known from where it is first met, so a second run also finds where it was repeated before that. */
export function toolFrom(sample: Sample, credentials: Credentials, bodyUse: Use): SampleTool {
  if (!SENDABLE_METHOD.test(sample.method))
    throw new Unsupported(`a tool cannot use the method ${sample.method.replace(MARK, "$2").slice(0, 20)}`);
  const { method, body } = sample;
  const [, scheme = "", userinfo, host = "", rawPath = "", query = ""] = URL_PARTS.exec(sample.url) ?? [];
  const notes: string[] = [];
  const parameters = new Parameters(credentials);

  const stated = headerOf(sample.headers, "authorization");
  const token = /^Bearer +(\S.*)$/s.exec(stated ?? "")?.[1];
  const [username = "", password = ""] = userinfo?.split(/:(.*)/s, 2).map(decoded) ?? [];
  const other = sample.auth ?? (userinfo ? { type: "basic", username, password } : undefined);
  const isDisplaced = stated !== undefined && other !== undefined && other.type !== "api_key";
  if (isDisplaced) notes.push(`its Authorization header takes the place of its ${other.type} auth`);
  const own = isDisplaced ? undefined : other;
  const chosen = own ?? (token ? { type: "bearer", token } : undefined);
  const auth = chosen && authOf(chosen, credentials);
  const sent = sample.headers.filter(({ name }) => own || !token || name.toLowerCase() !== "authorization");

  const path = parameters.withSecretInputs(credentials.within(rawPath, false));
  const pairs = readPairs(query);
  const fields = [...pairs.fields, ...sample.query];
  const spelled = fields
    .filter(({ name, isOff }) => isAwkwardKey(name) && !isOff)
    .map(({ name, value }) => `${encodePart(name)}=${encodePart(value)}`);
  const rest = credentials.within([...pairs.others, ...spelled].join("&"));
  const origin = fixedText(scheme.toLowerCase() + host, credentials);
  const url = origin + parameters.template(inUrl(path + (rest && `?${rest}`)), { place: "path", use: "default" });
  const named = fields.filter(({ name }) => !isAwkwardKey(name));
  const params = parameters.fields(named, "query", "default");

  const written = body && writeBody(body, headerOf(sent, "content-type") ?? "", method, parameters, bodyUse);
  if (written?.note) notes.push(written.note);
  const headers = sent.filter(({ name }) => !(written?.isLabelled && name.toLowerCase() === "content-type"));
  const execution = compact({
    method,
    url,
    auth,
    params: unlessBlank(params),
    headers: unlessBlank(headersOf(headers, parameters, notes)),
    ...written?.keys,
    ...(settingsOf(sample.settings ?? {}, credentials) as Fields),
  });
  const keys = compact({
    read_only: written?.isQuery || undefined,
    destructive: method === "DELETE" || undefined,
    secrets: unlessBlank(credentials.unnamedSecretsIn(JSON.stringify({ ...execution, auth: undefined }))),
    parameters: unlessBlank(parameters.declared),
    execution,
    output: sample.saveTo ? { save_to: fixedText(sample.saveTo, credentials) } : undefined,
  });
  const shown = (text: string) => text.replace(MARK, (_, _kind, name: string) => `{${name.replace(/^:|:-.*/gs, "")}}`);
  return { keys, origin, path: shown(inUrl(path)), host: shown(host), notes };
}
