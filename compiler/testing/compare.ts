import { diffLines } from "diff";
import { type Fields, getOwn, isRecord, sameJson } from "../../runtime/core/json/value.js";
import { jsonOrText } from "../../runtime/readers/decode.js";
import type { SeenRequest } from "./playback.js";
import { statementLike } from "./sql-stand-in.js";
import { expandVariables } from "./stand-ins.js";
import { asResult, asText, type ExpectedRequest } from "./test-case.js";

const CONTEXT_LINES = 3;

/** The actual value with its keys in the expected order, so that a diff shows differences only. */
function orderedLike(expected: unknown, actual: unknown): unknown {
  if (Array.isArray(actual))
    return actual.map((item, index) => orderedLike(Array.isArray(expected) ? expected[index] : undefined, item));
  if (!isRecord(actual) || !isRecord(expected)) return actual;
  const keys = new Set([...Object.keys(expected).filter((key) => Object.hasOwn(actual, key)), ...Object.keys(actual)]);
  return Object.fromEntries([...keys].map((key) => [key, orderedLike(getOwn(expected, key), actual[key])]));
}

/** A line diff, in which "-" is expected and "+" is actual; undefined if they are equal. */
export function difference(expected: unknown, actual: unknown): string | undefined {
  if (sameJson(expected, actual)) return undefined;
  const bothText = typeof expected === "string" && typeof actual === "string" && expected.includes("\n");
  const print = (value: unknown) =>
    `${bothText ? value : JSON.stringify(value ?? null, null, 2).replace(/,$/gm, "")}\n`;
  const changes = diffLines(print(expected), print(orderedLike(expected, actual)));
  return changes
    .flatMap(({ value, added, removed }) => {
      const lines = value
        .slice(0, -1)
        .split("\n")
        .map((line) => `${added ? "+" : removed ? "-" : " "} ${line}`);
      return added || removed || lines.length <= 2 * CONTEXT_LINES + 1
        ? lines
        : [...lines.slice(0, CONTEXT_LINES), "  ...", ...lines.slice(-CONTEXT_LINES)];
    })
    .join("\n");
}

/** The part of `actual` that `expected` speaks of. An absent field counts as null. */
function partLike(expected: unknown, actual: unknown): unknown {
  if (Array.isArray(expected) && Array.isArray(actual))
    return actual.map((item, index) => partLike(expected[index], item));
  if (!isRecord(expected) || !isRecord(actual)) return actual ?? null;
  return Object.fromEntries(Object.keys(expected).map((key) => [key, partLike(expected[key], getOwn(actual, key))]));
}

function fieldsOf(pairs: Iterable<[string, string]>, expected: unknown): Fields {
  const values = new Map<string, string[]>();
  for (const [key, value] of pairs) values.set(key, [...(values.get(key) ?? []), value]);
  const wantsList = (key: string) => isRecord(expected) && Array.isArray(getOwn(expected, key));
  return Object.fromEntries(
    [...values].map(([key, list]) => [key, list.length === 1 && !wantsList(key) ? list[0] : list]),
  );
}

function multipartPairs(body: string, contentType: string): [string, string][] {
  const parts = body.split(`--${contentType.split("boundary=")[1]}`).slice(1, -1);
  return parts.map((part) => [/name="([^"]*)"/.exec(part)?.[1] ?? "", part.slice(part.indexOf("\r\n\r\n") + 4, -2)]);
}

function bodies(
  { body: node }: ExpectedRequest,
  { body = "", headers }: SeenRequest,
): [expected: unknown, actual: unknown] {
  if (!node) return [undefined, undefined];
  const contentType = headers["content-type"] ?? "";
  const pairs = /urlencoded/.test(contentType)
    ? new URLSearchParams(body)
    : /^multipart/.test(contentType)
      ? multipartPairs(body, contentType)
      : undefined;
  if (pairs && node.kind === "map") return [asText(node), fieldsOf(pairs, asText(node))];
  return /json/.test(contentType) ? [asResult(node), jsonOrText(body)] : [asText(node), body || null];
}

function urlLike(expected: string | undefined, { origin, pathname, search }: URL): string {
  const path = pathname + (expected?.includes("?") ? search : "");
  if (!expected?.startsWith("/")) return origin + path;
  return path.endsWith(expected) ? expected : path;
}

export function requestDifference(
  expected: ExpectedRequest,
  seen: SeenRequest,
  env: Readonly<Record<string, string>>,
): string | undefined {
  const [body, seenBody] = bodies(expected, seen);
  const headers =
    expected.headers &&
    Object.fromEntries(Object.entries(expected.headers).map(([name, value]) => [name.toLowerCase(), value]));
  const text = JSON.stringify({ ...expected, headers, body });
  const wanted = JSON.parse(text, (_, value) =>
    typeof value === "string" ? expandVariables(value, env) : value,
  ) as ExpectedRequest;
  const actual = {
    method: seen.method,
    url: urlLike(wanted.url, seen.url),
    query: statementLike(wanted.query, seen.query),
    params: seen.values ?? fieldsOf(seen.url.searchParams, wanted.params),
    headers: seen.headers,
    body: seenBody,
    argv: seen.argv,
    stdin: seen.stdin,
    tool: seen.tool,
    args: seen.args,
  };
  return difference(wanted, partLike(wanted, actual));
}

/** A cursor is opaque, so a test can only say that there is one. */
export function withoutCursorText(data: unknown): unknown {
  return isRecord(data) && Array.isArray(data.items) && data.next_cursor ? { ...data, next_cursor: true } : data;
}
