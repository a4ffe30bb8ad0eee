// The replies in a tool's tests, as its expressions would see them.

import { parseKeepingDigits } from "../../../runtime/core/json/exact-numbers.js";
import { isRecord } from "../../../runtime/core/json/value.js";
import { valueOfText } from "../../../runtime/kinds/mcp/answer.js";
import type { ExecutionPlan, OutputPlan } from "../../../runtime/plan/project.js";
import { readCsv } from "../../../runtime/readers/csv/table.js";
import { decodeBody, decodeMarkup, decodeText, jsonOrText, markupOf } from "../../../runtime/readers/decode.js";
import { read as readLines } from "../../../runtime/readers/lines/ndjson.js";
import { read as readEvents } from "../../../runtime/readers/lines/sse.js";
import { xmlToJson } from "../../../runtime/readers/xml/convert.js";
import { readYaml } from "../../../runtime/readers/yaml/convert.js";
import { entriesOf, field, flagOf, isNull, itemsOf, type Node, plainValue, textOf } from "../../source/nodes.js";

export interface Sample {
  body: unknown;
  /** `data` reaches the transform, and so does `accepted`, whose status is an error's. `refused` is for `error_when`. */
  role: "data" | "accepted" | "refused";
  /** The test has another reply after it. */
  isFollowed: boolean;
}

function decode(bytes: Uint8Array, contentType: string, format: OutputPlan["format"]): unknown {
  if (format === "csv") return readCsv(decodeText(bytes, contentType));
  if (format === "yaml") return readYaml(decodeText(bytes, contentType));
  if (format === "ndjson") return readLines(bytes, contentType);
  if (format === "sse") return readEvents(bytes, contentType);
  const markup = markupOf(contentType, format);
  if (!markup) return decodeBody(bytes, contentType, format);
  const text = decodeMarkup(bytes, contentType);
  if (format !== "xml" && /^\s*[[{"]/.test(text)) return parseKeepingDigits(text);
  if (markup === "xml") return xmlToJson(text);
  // A page becomes text, and which text does not matter here.
  return /^\s*</.test(text) ? text : decodeBody(bytes, contentType, undefined);
}

const textToSend = (node: Node) =>
  node.kind === "scalar" && typeof node.value === "string" ? node.value : JSON.stringify(plainValue(node));

function bodyOf(response: Node, plan: ExecutionPlan): unknown {
  const { format } = plan.output ?? {};
  if (plan.type === "command") {
    const stdout = field(response, "stdout");
    if (!plan.parsesStdout || !stdout || Number(textOf(field(response, "exit_code")) ?? 0) !== 0) return undefined;
    return format ? decode(Buffer.from(textToSend(stdout)), "", format) : jsonOrText(textToSend(stdout));
  }
  if (plan.type === "sql")
    return { rows: itemsOf(field(response, "rows")).map(plainValue), truncated: null, affected: null };
  const [body, base64] = [field(response, "body"), textOf(field(response, "base64"))];
  if (plan.type === "mcp") {
    if (!body || isNull(body) || flagOf(field(response, "is_error"))) return undefined;
    const isText = body.kind === "scalar" && format;
    if (isText) return decode(Buffer.from(textToSend(body)), "", format);
    return (typeof plainValue(body) === "string" ? valueOfText : jsonOrText)(textToSend(body));
  }
  if (plan.type !== "http" || (base64 === undefined && (!body || isNull(body)))) return undefined;
  const stated = entriesOf(field(response, "headers")).find(({ key }) => /^content-type$/i.test(key.spelling));
  const contentType = textOf(stated?.value) ?? (body && body.kind !== "scalar" ? "application/json" : "");
  if (base64 !== undefined) return decode(Buffer.from(base64, "base64"), contentType, format);
  return decode(Buffer.from(textToSend(body as Node)), contentType.replace(/charset=[^;]*/i, "charset=utf-8"), format);
}

export const statusOf = (response: Node) => Number(textOf(field(response, "status")) ?? 200);

const hasItems = (value: unknown): boolean =>
  Array.isArray(value) ? value.length > 0 : isRecord(value) && Object.values(value).some(hasItems);

/** Some APIs leave out a list that is empty, and the reply of such a test shows nothing of where it would be. */
function isAboutNoItems(test: Node, body: unknown): boolean {
  const stated = field(test, "expect");
  const expected = stated && plainValue(stated);
  const parts = isRecord(expected) ? Object.values(expected) : [expected];
  const isEmpty = (part: unknown) => (Array.isArray(part) ? part.length === 0 : !part || part === true);
  return parts.some(Array.isArray) && parts.every(isEmpty) && !hasItems(body);
}

/** `responses` are those of the test that answer this execution. */
export function samplesOf(test: Node, responses: readonly Node[], plan: ExecutionPlan): Sample[] {
  const error = textOf(field(test, "error"));
  if (error !== undefined && error !== "api_error") return [];
  return responses.flatMap((response, index): Sample[] => {
    const status = statusOf(response);
    if (status >= 300 && !plan.output?.acceptStatus?.includes(status)) return [];
    let body: unknown;
    try {
      body = bodyOf(response, plan);
    } catch {
      // Running the test says what is wrong with its reply.
      return [];
    }
    if (body === undefined || isAboutNoItems(test, body)) return [];
    if (
      plan.type === "http" &&
      plan.auth &&
      index < responses.length - 1 &&
      field(field(response, "body"), "access_token")
    )
      return [];
    const isLast = index === responses.length - 1;
    // Before the last, a reply of a tool that asks only once is one that was retried.
    const isRetried = !isLast && plan.type === "http" && plan.retry?.when !== undefined && !plan.pagination;
    if (isRetried) return [];
    return [{ body, role: error && isLast ? "refused" : status >= 300 ? "accepted" : "data", isFollowed: !isLast }];
  });
}

/** The alternative that a test runs: the first that is still possible, unless a variable is given that only a later one needs. */
export function alternativeOf(test: Node, executions: readonly ExecutionPlan[]): ExecutionPlan | undefined {
  const env = entriesOf(field(test, "env"));
  const named = (isUnset: boolean) =>
    env.filter(({ value }) => (isNull(value) || textOf(value) === "") === isUnset).map(({ key }) => key.spelling);
  const [given, unset] = [named(false), named(true)];
  const possible = executions.filter(({ requires = [] }) => !requires.some((name) => unset.includes(name)));
  const score = ({ requires = [] }: ExecutionPlan) => requires.filter((name) => given.includes(name)).length;
  return possible.find((plan) => possible.every((other) => score(plan) >= score(other)));
}
