// The one project that every runtime loads.
import { MCP_PROGRAM } from "./mcp-server.mjs";

const tool = (name, execution, more) => [
  `definitions/${name}.yaml`,
  { name, description: "A tool.", execution, ...more },
];
const http = (name, path, execution, output) => tool(name, { url: `\${API}${path}`, ...execution }, { output });
const text = (...names) => ({
  parameters: Object.fromEntries(names.map((name) => [name, { type: "string", required: true }])),
});
const transforming = (name, transform) => http(name, "/rows", {}, { transform });
const backtracks = (regex, length) => `$contains("${"a".repeat(length)}!", ${regex})`;
const doubled = (times) => `$s := $reduce([1..${times}], function($s, $_) { $s & $s }, "a")`;

const bearer = { auth: { type: "bearer", token: "${SECRET}" } };
const MCP_SERVERS = {
  program: { mcp: { argv: [process.execPath, MCP_PROGRAM] } },
  remote: { mcp: { url: "${API}/mcp" }, ...bearer },
  session: { mcp: { url: "${API}/mcp-sessions" }, headers: { "X-User": "{{@context.tenant}}" }, ...bearer },
};
const mcpTools = ([server, settings]) =>
  ["echo", "state", "slow", "stall", "refuse", "family", "crash"].map((name) =>
    tool(
      `${server}_${name}`,
      { type: "mcp", tool: name, ...settings },
      { read_only: true, parameters: { note: { type: "string" } } },
    ),
  );
/** A sandbox may not see `node`. This result will do for the handshake and for a call. */
const RESULT = JSON.stringify({
  protocolVersion: "2025-06-18",
  capabilities: { tools: {} },
  serverInfo: { name: "sed", version: "1" },
  content: [{ type: "text", text: "confined" }],
});
const SED_SERVER = ["sed", "-unE", `s/.*"id":([0-9]+).*/{"jsonrpc":"2.0","id":\\1,"result":${RESULT} }/p`];
const sql = (name, execution, more) => tool(name, { type: "sql", database: "${DATABASE}", ...execution }, more);

export const PROJECT = Object.fromEntries([
  ["toolsets.yaml", { context: { user: { type: "string" }, tenant: { type: "string", default: "main" } } }],
  ...Object.entries(MCP_SERVERS).flatMap(mcpTools),
  tool("confined_server", { type: "mcp", tool: "any", mcp: { argv: SED_SERVER, sandbox: true } }),
  sql("create_notes", { query: "create table notes (id bigint, note text)" }, { read_only: false }),
  sql(
    "add_note",
    { query: "insert into notes values (9007199254740993, {{note}})" },
    { read_only: false, ...text("note") },
  ),
  sql("read_notes", { query: "select id, note from notes" }),
  sql("query", { query: "{{verbatim query}}", timeout: "60s" }, text("query")),
  http("placed", "/where?user={{@context.user}}", {}, { transform: "[$, $context.user]" }),
  tool("confirmed", { method: "POST", url: "${API}/confirmed" }, { confirm: true }),
  http("me", "/me", {
    auth: {
      type: "oauth2",
      authorization_url: "${API}/authorize",
      device_url: "${API}/device",
      token_url: "${API}/user-token",
      client_id: "app",
      user: "{{@context.user}}",
    },
  }),
  transforming("lowered", 'rows[price > 1].{ "id": id, "name": $uppercase(name) }'),
  // `$formatNumber` and `#` are never lowered. `$split` and `$join` use built-ins that the worker replaces.
  transforming("interpreted", 'rows#$i.($i & $join($split(name, ""), "-") & $formatNumber(price, "0.00"))'),
  transforming("endless", "($again := function($n) { $again($n + 1) }; $again(0))"),
  // V8 never finishes the first match. Bun's engine makes short work of that one, but takes its time over the second.
  transforming("backtracking", `$count([1..1000][${backtracks(/^(a+)+$/, 60)} or ${backtracks(/^(a|aa)+\1$/, 30)}])`),
  transforming("recursing", "($deeper := function($n) { 1 + $deeper($n + 1) }; $deeper(0))"),
  transforming("doubling", `(${doubled(40)}; $length($s))`),
  transforming("hoarding", `(${doubled(23)}; $count([1..60].($s & $)))`),
  transforming("littering", `(${doubled(23)}; $sum([1..60].($s & $ = "" ? 0 : 1)))`),
  http("linked", "/linked", { pagination: { type: "link" } }, { transform: "id" }),
  http("cursored", "/cursored", {
    pagination: { type: "cursor", items: "data", next: "next", param: "after", max_items: 3 },
  }),
  http("private", "/private", {
    auth: { type: "oauth2", token_url: "${API}/token", client_id: "app", client_secret: "${SECRET}" },
  }),
  http("moved", "/moved", { headers: { "X-Key": "${SECRET}" } }),
  http("moved_away", "/moved-away", { headers: { "X-Key": "${SECRET}" } }),
  http("flaky", "/flaky", { retry: { backoff: "10ms" } }),
  http("broken", "/broken", { retry: { backoff: "10ms" } }),
  http("flaky_write", "/flaky-write", { method: "POST", retry: { backoff: "10ms" } }),
  http("stalled", "/stalled", { timeout: "300ms" }),
  http("compressed", "/compressed"),
  http("feed", "/feed", {}, { format: "xml" }),
  http("page", "/page", {}, { format: "html" }),
  tool("moved_to", { url: "${API}/moved-to?word={{word}}&encoding={{encoding}}" }, text("word", "encoding")),
  tool("packed", { url: "${API}/{{path}}?encoding={{encoding}}", retry: false }, text("path", "encoding")),
  tool("headed", { url: "${API}/header", headers: { "X-Note": "{{note}}" } }, text("note")),
  http("refused", "/refused"),
  http("rotating", "/rows", {
    auth: { type: "oauth2", token_url: "${API}/rotating-token", client_id: "app", refresh_token: "${REFRESH}" },
  }),
  http("bytes", "/bytes", {}, { format: "binary" }),
  http("detected_page", "/page"),
  http("slow_private", "/rows", {
    auth: { type: "oauth2", token_url: "${API}/slow-token", client_id: "app", client_secret: "${SECRET}" },
  }),
  tool("checked", { url: "${API}/rows" }, { check: { url: "${API}/slow-check" } }),
  tool("capped", { url: "${API}/{{path}}", rate_limit: { concurrency: 1 }, timeout: "8s" }, text("path")),
  http("paced", "/slow", { rate_limit: { per_second: 2 } }),
  tool("stepped", { type: "steps", steps: [{ id: "first", tool: "lowered" }] }),
  tool("upload", { method: "POST", url: "${API}/echo", body: { $file: { path: "notes/{{name}}" } } }, text("name")),
  tool(
    "send_bytes",
    { method: "POST", url: "${API}/as-base64", body: { $file: { base64: "{{data}}" } } },
    text("data"),
  ),
  tool("trusted", { url: "${TRUSTED_API}/secure" }),
  tool("untrusted", { url: "${UNTRUSTED_API}/secure", retry: false }),
  tool("send", { method: "POST", url: "${API}/echo", body: { note: "{{note}}" } }, text("note")),
  tool("visit", { url: "{{url}}", retry: false }, text("url")),
  tool("save", { type: "file", op: "write", path: "notes/{{name}}", content: "{{note}}" }, text("name", "note")),
  tool("find", { type: "file", op: "search", path: "notes", pattern: "{{pattern}}" }, text("pattern")),
  tool("shout", { type: "command", argv: ["tr", "a-z", "A-Z"], stdin: "{{note}}" }, text("note")),
  tool(
    "confined",
    { type: "command", sandbox: true, argv: ["sh"], stdin: "{{code}}", tools: ["lowered"] },
    text("code"),
  ),
  tool("patterned", { url: "${API}/rows" }, { parameters: { word: { type: "string", pattern: "^(a+)+$" } } }),
  tool("linger", { type: "command", argv: ["sleep", "60"], timeout: "300ms" }),
]);
