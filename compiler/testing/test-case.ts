import type { JsonSchema } from "../../runtime/core/api.js";
import { SpelledNumber } from "../../runtime/core/json/exact-numbers.js";
import { type Fields, setOwn } from "../../runtime/core/json/value.js";
import type { ToolPlan } from "../../runtime/plan/project.js";
import type { Answer } from "../../runtime/tooling/index.js";
import type { LoweredTool } from "../lower/tool.js";
import { entriesOf, field, flagOf, isNull, itemsOf, type Node, numberOf, textOf } from "../source/nodes.js";

export interface ScriptedReply {
  status: number;
  headers: Record<string, string>;
  /** Text, bytes, or a value to send as JSON. */
  body?: unknown;
  /** A stream that has not ended. */
  open?: boolean;
  /** For a command. */
  exitCode?: number;
  stdout?: unknown;
  stderr?: string;
  /** For a SQL statement. */
  answer?: Answer;
  /** For an MCP server. A recording of one always states it. */
  isError?: boolean;
}

export interface ExpectedRequest {
  method?: string;
  url?: string;
  query?: string;
  params?: Fields | unknown[];
  headers?: Fields;
  body?: Node;
  argv?: unknown;
  stdin?: string;
  tool?: string;
  args?: unknown;
}

/** A call, with all that playing it offline needs. */
export interface Script {
  tool: ToolPlan;
  /** The time that expressions see, in ISO 8601. */
  now?: string | undefined;
  args: JsonSchema;
  context?: Fields | undefined;
  /** Null keeps a variable unset. */
  env: Record<string, string | null>;
  /** Text by path, for its working directory. */
  files: Record<string, string | null>;
  /** What file operations gave in a live call, in place of running them. No test in YAML has these. */
  fileResults?: unknown[];
  requests: ExpectedRequest[];
  replies: ScriptedReply[];
  expect?: { value: unknown };
  error?: string;
}

export interface TestCase extends Script {
  name: string;
  node: Node;
  /** Its place among the tests of its tool. */
  index: number;
}

/** A node's value, with each scalar that is not null read by `leaf`. */
export function mapScalars(
  node: Node,
  leaf: (value: string | number | bigint | boolean, spelling: string) => unknown,
): unknown {
  if (node.kind === "scalar") return node.value === null ? null : leaf(node.value, node.spelling);
  if (node.kind === "list") return node.items.map((item) => mapScalars(item, leaf));
  const fields: Fields = {};
  for (const [key, { value }] of node.entries) setOwn(fields, key, mapScalars(value, leaf));
  return fields;
}

export const asText = (node: Node) => mapScalars(node, (_, spelling) => spelling);
/** As results hold it: an integer beyond 2^53 is a string of digits. */
export const asResult = (node: Node) =>
  mapScalars(node, (value) => (typeof value === "bigint" ? String(value) : value));

const stated = (node: Node, key: string) => (isNull(field(node, key)) ? undefined : field(node, key));
const textMap = (node: Node | undefined) =>
  node?.kind === "map" ? (asText(node) as Record<string, string>) : undefined;

function readAnswer(node: Node): Answer {
  const rows = stated(node, "rows");
  return {
    rows: rows ? (asResult(rows) as Fields[]) : [],
    truncated: flagOf(field(node, "truncated")),
    affected: numberOf(field(node, "affected")),
  };
}

const readParams = (node: Node | undefined) => (node?.kind === "list" ? (asResult(node) as unknown[]) : textMap(node));

function readReply(node: Node): ScriptedReply {
  const stdout = stated(node, "stdout");
  const [body, base64] = [stated(node, "body"), textOf(field(node, "base64"))];
  const headers = entriesOf(field(node, "headers")).map(({ key, value }) => [
    key.spelling.toLowerCase(),
    itemsOf(value).map(textOf).join(", "),
  ]);
  return {
    status: numberOf(field(node, "status")) ?? Number(textOf(field(node, "status")) ?? 200),
    headers: Object.fromEntries(headers),
    open: flagOf(field(node, "open")),
    isError: flagOf(field(node, "is_error")),
    answer: readAnswer(node),
    exitCode: numberOf(field(node, "exit_code")),
    stdout: stdout && (stdout.kind === "scalar" ? stdout.spelling : mapScalars(stdout, (value) => value)),
    stderr: textOf(field(node, "stderr")),
    body: base64 === undefined ? body && mapScalars(body, (value) => value) : Buffer.from(base64, "base64"),
  };
}

export function testCasesOf({ plan, tests }: LoweredTool): TestCase[] {
  return tests.map((node, index) => {
    const [args, expect] = [stated(node, "args"), field(node, "expect")];
    // The spelling lets `zip: 01234` reach a string parameter whole.
    const keepSpelling = (value: unknown, spelling: string) =>
      typeof value === "number" && /^-?[\d.]+$/.test(spelling) && spelling !== String(value)
        ? new SpelledNumber(spelling)
        : value;
    return {
      tool: plan,
      name: textOf(field(node, "name")) ?? `test ${index + 1}`,
      node,
      index,
      now: textOf(field(node, "now")),
      args: args ? (mapScalars(args, keepSpelling) as Fields) : {},
      context: stated(node, "context") && (asResult(stated(node, "context") as Node) as Fields),
      env: textMap(field(node, "env")) ?? {},
      files: textMap(field(node, "files")) ?? {},
      requests: itemsOf(field(node, "request")).map((request) => ({
        method: textOf(field(request, "method"))?.toUpperCase(),
        url: textOf(field(request, "url")),
        query: textOf(field(request, "query")),
        params: readParams(field(request, "params")),
        headers: textMap(field(request, "headers")),
        body: field(request, "body"),
        argv: stated(request, "argv") && asText(stated(request, "argv") as Node),
        tool: textOf(field(request, "tool")),
        args: stated(request, "args") && asResult(stated(request, "args") as Node),
        stdin: textOf(field(request, "stdin")),
      })),
      replies: itemsOf(field(node, "response")).map(readReply),
      expect: expect && { value: asResult(expect) },
      error: textOf(field(node, "error")),
    };
  });
}
