import { describe, expect, test } from "vitest";
import { changesBetween } from "../../support/diff.js";
import { toolFiles } from "../../support/project.js";

const API = "https://api.example.com";
const get = (execution = {}, rest = {}) => ({ execution: { url: `${API}/x`, ...execution }, ...rest });
const taking = (schema, rest) => get({ params: { p: "{{p}}" } }, { parameters: { p: schema }, ...rest });
const giving = (output) => get({}, { output });
const run = (argv, execution = {}, rest = {}) => ({ execution: { type: "command", argv, ...execution }, ...rest });
const query = (execution = {}, rest = {}) => ({
  execution: { type: "sql", database: "${DATABASE_URL}", query: "select 1", ...execution },
  ...rest,
});
const file = (op, path, rest) => ({ execution: { type: "file", op, path, ...rest } });
const steps = (...tools) => ({ execution: { type: "steps", steps: tools.map((tool) => ({ id: tool, tool })) } });
const oauth = (auth) =>
  get({
    auth: { type: "oauth2", token_url: `${API}/token`, client_id: "app", client_secret: "${APP_SECRET}", ...auth },
  });
const bearer = { auth: { type: "bearer", token: "${API_TOKEN}" } };
const write = { method: "POST" };
const [reader, writer] = [get({}, { name: "r" }), get(write, { name: "w" })];
const text = { type: "string" };

/** A tool, a list of tools, or tools with the keys of toolsets.yaml and a service. */
function filesOf(project) {
  const { tools = project, layout, service } = project;
  return {
    ...toolFiles(tools),
    ...(layout && { "toolsets.yaml": layout }),
    ...(service && { "definitions/_service.yaml": service }),
  };
}
const sets = (toolsets, rest, tools = [reader, writer]) => ({ tools, layout: { toolsets, ...rest } });
const policy = (settings) => ({ tools: [reader], layout: { policy: settings } });
const context = (tool, user = text) => ({ tools: [tool], layout: { context: { user } } });
const messages = (before, after, group) =>
  changesBetween(filesOf(before), filesOf(after)).flatMap((change) => (change.group === group ? change.message : []));
const pinnable = taking(text);

const BREAKING = [
  ['Tool "w" is gone.', [reader, writer], [reader]],
  ['lost the parameter "p"', taking(text), get()],
  ['gained the parameter "p", which is required', get(), taking({ ...text, required: true })],
  ['now requires the parameter "p"', taking(text), taking({ ...text, required: true })],
  [
    'lost the parameter "p[].b"',
    taking({ items: { properties: { a: text, b: text } } }),
    taking({ items: { properties: { a: text } } }),
  ],
  ['the type of the parameter "p" from number to integer', taking({ type: "number" }), taking({ type: "integer" })],
  ["from string or null to string", taking({ ...text, nullable: true }), taking(text)],
  ['no longer takes "b" for the parameter "p"', taking({ enum: ["a", "b"] }), taking({ enum: ["a", "c"] })],
  ['now limits the parameter "p" to "a"', taking(text), taking({ const: "a" })],
  [
    '"maximum" of the parameter "p" from 9 to 5',
    taking({ type: "integer", maximum: 9 }),
    taking({ type: "integer", maximum: 5 }),
  ],
  [
    'now sets "exclusiveMinimum"',
    taking({ type: "number", minimum: 0 }),
    taking({ type: "number", exclusiveMinimum: 0 }),
  ],
  ['now sets "minLength"', taking(text), taking({ ...text, minLength: 1 })],
  ['now sets "pattern"', taking(text), taking({ ...text, pattern: "^a" })],
  ['"multipleOf"', taking({ type: "integer", multipleOf: 2 }), taking({ type: "integer", multipleOf: 4 })],
  ["no longer takes other keys", taking({ type: "object" }), taking({ properties: { a: text } })],
  ["no longer takes the type integer", taking({ anyOf: [text, { type: "integer" }] }), taking(text)],
  [
    "under the condition of one of its overrides",
    taking(text),
    taking(text, { overrides: [{ when: { env: "X" }, parameters: { p: null } }] }),
  ],
  ['lost the field "b" of its result', giving({ transform: '{"a": a, "b": b}' }), giving({ transform: '{"a": a}' })],
  [
    'lost the field "[].b" of its result',
    giving({ list: true, transform: '$.{"a": a, "b": b}' }),
    giving({ list: true, transform: '$.{"a": a}' }),
  ],
  [
    'the field "a" of its result from "string" to "number"',
    giving({ schema: { type: "object", properties: { a: text } } }),
    giving({ schema: { type: "object", properties: { a: { type: "number" } } } }),
  ],
  ["no longer has a typed result", giving({ transform: '{"a": a}' }), get()],
  ['now needs the variable "REGION"', get({ params: { r: "${REGION:-eu}" } }), get({ params: { r: "${REGION}" } })],
  ['Tool "t" now needs the variable "API_TOKEN"', [reader, steps("r")], [get(bearer, { name: "r" }), steps("r")]],
  ['now needs the context value "user"', context(get()), context(get({ params: { u: "{{@context.user}}" } }))],
  ['the type of the context value "user"', context(get()), context(get(), { type: "integer" })],
  ['Toolset "a" lost tool "w"', sets({ a: { tools: ["r", "w"] } }), sets({ a: { tools: ["r"] } })],
  [
    'Toolset "b" is gone, as an alias of "a"',
    sets({ a: { tools: ["r"], aliases: ["b"] } }),
    sets({ a: { tools: ["r"] } }),
  ],
  ["can no longer be offered", [reader, steps("r")], [{ ...reader, internal: true }, steps("r")]],
  [
    'now pins "p" of tool "t"',
    sets({ a: { tools: ["t"] } }, {}, [pinnable]),
    sets({ a: { tools: ["t"], config: { "t.p": "x" } } }, {}, [pinnable]),
  ],
];

const sessionOf = (url) => [
  get({ url, method: "POST", body: { password: "${PASSWORD}" } }, { name: "login", internal: true }),
  get({ auth: { type: "session", tool: "login", token: "token" } }),
];
const program = (names) => run(["{{p}}"], {}, { parameters: { p: { enum: names, required: true } } });
const graphql = (document) => get({ graphql: { query: document } }, { read_only: true });
const face = (rest) => [
  { ...pinnable, name: "base" },
  { extends: "base", ...rest },
];
const limited = (names) =>
  sets({ a: { tools: ["t"], config: { "t.allowed_commands": names } } }, {}, [program(["ls", "rm"])]);
const underService = (url, own = {}) => ({
  tools: [{ execution: { url, ...own } }],
  service: { base_url: API, ...bearer },
});

const upstream = (mcp, execution = {}, rest = {}) => ({
  execution: { type: "mcp", tool: "a", mcp, ...execution },
  ...rest,
});
const memory = { argv: ["npx", "--no", "mcp-server-memory"] };
const passing = (value) => [
  { ...pinnable, name: "r" },
  { parameters: { p: text }, execution: { type: "steps", steps: [{ id: "r", tool: "r", args: { p: value } }] } },
];

const asUser = { auth: { type: "bearer", token: "{{@context.user}}" } };

const AUTHORITY = [
  [
    "at another path",
    ...["a", "b"].map((path) =>
      get({ ...write, url: `${API}/x{{#if p}}/${path}{{/if}}` }, { parameters: { p: text } }),
    ),
  ],
  ['send the secret "@context.user" to "https://api.example.com"', context(get()), context(get(asUser))],
  [
    '"https://{{@context.user}}.example.com".',
    context(get()),
    context(get({ url: "https://{{@context.user}}.example.com/" })),
  ],
  ['"http://api.example.com" without TLS', get(), get({ url: "http://me:${PASSWORD}@api.example.com/x" })],
  [
    'gained tool "w", which may write, although marked read-only',
    ...[["r"], ["*"]].map((tools) => sets({ a: { tools } }, {}, [reader, { ...writer, read_only: true }])),
  ],
  [
    'run the MCP server "npx mcp-server-memory" outside the sandbox',
    upstream({ ...memory, sandbox: true }),
    upstream(memory),
  ],
  ['the MCP server "npx @acme/files"', upstream(memory), upstream({ argv: ["npx", "--key", "hunter", "@acme/files"] })],
  ["with other arguments", upstream(memory), upstream({ argv: [...memory.argv, "/"] })],
  [
    'send the secret "API_TOKEN" to the MCP server',
    upstream(memory),
    upstream({ ...memory, env: { T: "${API_TOKEN}" } }),
  ],
  ['use the MCP server at "https://api.example.com".', upstream(memory), upstream({ url: API })],
  ["under another address", upstream({ url: `${API}/a` }), upstream({ url: `${API}/b` })],
  ['send the secret "API_TOKEN" to "https://api.example.com"', upstream({ url: API }), upstream({ url: API }, bearer)],
  ['can now call "b" of the MCP server', upstream(memory), upstream(memory, { tool: "b" })],
  [
    "was a write, and now claims to be read-only",
    upstream({ url: API }),
    upstream({ url: API }, {}, { read_only: true }),
  ],
  ['no longer fixes the argument "p" when it calls "a"', upstream(memory, { args: { p: 1 } }), upstream(memory)],
  ['no longer fixes the argument "p" when it calls "r"', passing("x"), passing("{{p}}")],
  ['can now reach "https://other.example.com".', get(), get({ url: "https://other.example.com/x" })],
  ['can now reach "https://api.example.com:8443"', get(), get({ url: `${API}:8443/x` })],
  [
    'can now reach "https://b.example.com"',
    get({ url: "${URL:-https://a.example.com}/x" }),
    get({ url: "${URL:-https://b.example.com}/x" }),
  ],
  ['can now reach "${URL}.example.org"', get({ url: "${URL}/x" }), get({ url: "${URL}.example.org/x" })],
  ["any host that a call names", get(), get({ url: "{{p}}" }, { parameters: { p: { ...text, required: true } } })],
  ['"http://api.example.com" without TLS', get(), get({ url: "http://api.example.com/x" })],
  ['the socket "/run/app.sock"', get(), get({ socket: "/run/app.sock" })],
  ['trust a private authority for "https://api.example.com"', get(), get({ tls: { ca: "ca.pem" } })],
  ['the database "${OTHER_URL}"', query(), query({ database: "${OTHER_URL}" })],
  [
    "without requiring checked TLS",
    query({ database: "postgres://db/a?sslmode=require" }),
    query({ database: "postgres://db/a?sslmode=no-verify" }),
  ],
  ['can now write to the database "${DATABASE_URL}"', query(), query({}, { read_only: false })],
  [
    "with other statements",
    query({ query: "insert into a values (1)" }, { read_only: false }),
    query({ query: "update a set b = 1" }, { read_only: false }),
  ],
  ['no longer sets "max_affected"', query({ max_affected: 1 }, { read_only: false }), query({}, { read_only: false })],
  [
    "run SQL that a call writes",
    query(),
    query({ query: "{{verbatim p}}" }, { parameters: { p: { ...text, required: true } } }),
  ],
  ['can now run the program "rm" outside the sandbox', run(["ls"]), run(["rm"])],
  ["with other arguments", run(["git", "log"]), run(["git", "push"])],
  ['can now run the program "ls" outside the sandbox', run(["ls"], { sandbox: true }), run(["ls"])],
  ['takes more values for "p"', program(["ls"]), program(["ls", "rm"])],
  [
    'let its script call "w"',
    [writer, run(["node"], { sandbox: true })],
    [writer, run(["node"], { sandbox: true, tools: ["w"] })],
  ],
  ["can now delete local files", file("read", "a"), file("delete", "a")],
  [
    "can now write local files at another path",
    file("write", "a", { content: "x" }),
    file("write", "b", { content: "x" }),
  ],
  ["can now save replies as files", get(), get({}, { output: { save_to: "a" } })],
  ['send the secret "API_TOKEN" to "https://api.example.com"', get(), get(bearer)],
  ['send the secret "API_TOKEN" to the program "ls"', run(["ls"]), run(["ls"], { env: { T: "${API_TOKEN}" } })],
  [
    'send the secret "DATABASE_URL" to',
    [query({}, { name: "q" }), get()],
    [query({}, { name: "q" }), get({ params: { d: "${DATABASE_URL}" } })],
  ],
  [
    'Tool "n" can now send the secret "API_TOKEN" to "https://b.example.com"',
    [get(bearer), get({ url: "https://b.example.com" }, { name: "b" })],
    [get(bearer), get({ url: "https://b.example.com", ...bearer }, { name: "n" })],
  ],
  [
    'send the secret "API_TOKEN" to "https://b.example.com"',
    underService("https://b.example.com"),
    underService("https://b.example.com", bearer),
  ],
  ['no longer treats the variable "API_TOKEN" as secret', get(bearer), get(bearer, { public: ["API_TOKEN"] })],
  ["was a read, and now writes", get(), get(write)],
  [
    "is marked read-only, although what it does can write",
    get({}, { read_only: true }),
    get(write, { read_only: true }),
  ],
  ["is marked read-only, although what it does can write", get(write), get(write, { read_only: true })],
  ["was a write, and now claims to be read-only", run(["rm"]), run(["rm"], {}, { read_only: true })],
  ['the GraphQL mutation "a"', graphql('{ a(b: "} mutation") }'), graphql("# Reads.\nmutation { a }")],
  ["override their method", get(), get({ headers: { "X-HTTP-Method-Override": "DELETE" } })],
  ["at another path", get(write), get({ ...write, url: `${API}/admin` })],
  ["no longer asks for approval", get(write, { confirm: true }), get(write)],
  ['Tool "t" no longer asks for approval', [{ ...writer, confirm: true }, steps("w")], [writer, steps("w")]],
  [
    'POST requests to "https://api.example.com", through "w"',
    [reader, writer, steps("r")],
    [reader, writer, steps("r", "w")],
  ],
  [
    'Tool "t" can now send the secret "PASSWORD" to "https://b.example.com", through "login"',
    sessionOf(`${API}/login`),
    sessionOf("https://b.example.com/login"),
  ],
  ['"https://b.example.com", in its check', get(), get({}, { check: { url: "https://b.example.com/up" } })],
  ['ask for the scope "admin"', oauth({ scopes: ["read"] }), oauth({ scopes: ["read", "admin"] })],
  ["take the default scopes", oauth({ scopes: ["read"] }), oauth()],
  [
    'send the secret "APP_SECRET" to "https://b.example.com"',
    oauth(),
    oauth({ token_url: "https://b.example.com/token" }),
  ],
  ['no longer pins "p"', face({ args: { p: "x" } }), face({})],
  ['now pins "p" to "y", in place of "x"', face({ args: { p: "x" } }), face({ args: { p: "y" } })],
  [
    'is no longer bound to the context value "user"',
    context(get({ params: { u: "{{@context.user}}" } })),
    context(taking(text)),
  ],
  [
    'now runs without the context value "user"',
    context(get({ params: { u: "{{@context.user}}" } })),
    context(get({ params: { u: "{{@context.user}}" } }), { ...text, required: false }),
  ],
  [
    '"claim" of the context value "user" from "sub" to "name"',
    context(get(), { ...text, claim: "sub" }),
    context(get(), { ...text, claim: "name" }),
  ],
  ['Tool "w" is new, and writes without approval.', [reader], [reader, writer]],
  ["can now be offered to a model", [{ ...writer, internal: true }, steps("w")], [writer, steps("w")]],
  [
    'Toolset "a" gained tool "w", which writes, as "b" now includes "c".',
    sets({ a: { includes: ["b"] }, b: { tools: ["r"] }, c: { tools: ["w"] } }),
    sets({ a: { includes: ["b"] }, b: { tools: ["r"], includes: ["c"] }, c: { tools: ["w"] } }),
  ],
  ['as "a" changed its "exclude"', sets({ a: { tools: ["*"], exclude: ["w"] } }), sets({ a: { tools: ["*"] } })],
  [
    "which writes, no longer disabled",
    sets({ a: { tools: ["w"] } }, { disabled_toolsets: ["a"] }),
    sets({ a: { tools: ["w"] } }),
  ],
  [
    'Toolset "x" gained tool "w"',
    sets({ a: { tools: ["r"], aliases: ["x"] }, b: { tools: ["w"] } }),
    sets({ a: { tools: ["r"] }, b: { tools: ["w"], aliases: ["x"] } }),
  ],
  [
    'Platform "chat" gained tool "w"',
    ...[["a"], ["all"]].map((chat) =>
      sets({ a: { tools: ["r"] }, b: { tools: ["w"] } }, { platform_toolsets: { chat } }),
    ),
  ],
  [
    "is written in code and may write",
    ...[["r"], ["r", "code"]].map((tools) => sets({ a: { tools } }, { external_tools: ["code"] })),
  ],
  [
    'Toolset "a" no longer pins "p" of tool "t"',
    ...[{ "base.p": "x" }, undefined].map((config) => sets({ a: { tools: ["t"], config } }, {}, face({}))),
  ],
  ['adds "rm" to "allowed_commands"', limited(["ls"]), limited(["ls", "rm"])],
  [
    'no longer needs the scope "admin"',
    sets({ a: { tools: ["w"], scopes: ["admin"] } }),
    sets({ a: { tools: ["w"] } }),
  ],
  [
    'Tool "w" is now served to tokens without the scope "admin"',
    ...[["r", "w"], ["r"]].map((tools) => sets({ a: { tools, scopes: ["admin"] }, b: { tools: ["w"] } })),
  ],
  ["now joins every selection", sets({ a: { tools: ["w"] } }), sets({ a: { tools: ["w"], enable_when_env: "CI" } })],
];

/** From narrow to wide. */
const POLICIES = [
  [{}, { web: { allow_private_hosts: true } }],
  [{ web: { allowed_domains: ["a.example.com"] } }, { web: { allowed_domains: ["example.com"] } }],
  [{ web: { allowed_domains: ["example.com"] } }, {}],
  [{ web: { blocked_domains: ["example.org"] } }, { web: { blocked_domains: ["a.example.org"] } }],
  [{ web: { rate_limit: 5 } }, {}],
  [{}, { filesystem: { allowed_paths: [".", ".."] } }],
  [{}, { filesystem: { allowed_paths: [".", ".env"] } }],
  [{ filesystem: { allowed_paths: ["data"] } }, {}],
  [{ filesystem: { denied_paths: ["data"] } }, { filesystem: { denied_paths: ["data/a"] } }],
  [{}, { filesystem: { allow_delete: true } }],
  [{ sandbox: true }, {}],
  [{}, { sandbox_type: "none" }],
  [{}, { code_execution: { network_access: true } }],
  [{}, { code_execution: { max_time: "2m" } }],
  [{ code_execution: { allowed_languages: [] } }, { code_execution: { allowed_languages: ["python"] } }],
];

const OTHER = [
  [
    'Tool "r" is new, and only reads.',
    upstream(memory),
    [upstream(memory), upstream(memory, { tool: "b" }, { name: "r", read_only: true })],
  ],
  ['now sets "headers"', upstream({ url: API }), upstream({ url: API }, { headers: { "Accept-Language": "de" } })],
  ['changed its description to "Another."', get(), get({}, { description: "Another." })],
  [
    'changed "default" of the parameter "p" from 1 to 2',
    taking({ type: "integer", default: 1 }),
    taking({ type: "integer", default: 2 }),
  ],
  ['gained the parameter "p"', get(), taking(text)],
  ["from integer to number", taking({ type: "integer" }), taking({ type: "number" })],
  ['now sets "minimum"', taking({ type: "integer", exclusiveMinimum: 0 }), taking({ type: "integer", minimum: 1 })],
  ["changed the forms", taking(text), taking({ anyOf: [text, { type: "integer" }] })],
  ['Tool "r" is new, and only reads.', [get(bearer)], [get(bearer), get(bearer, { name: "r" })]],
  ['Toolset "a" gained tool "r", which only reads.', sets({ a: { tools: ["w"] } }), sets({ a: { tools: ["w", "r"] } })],
  ['Toolset "a" costs about', sets({ a: { tools: ["w"] } }), sets({ a: { tools: ["w", "r"] } })],
  ['Toolset "a" is now an alias of "b"', sets({ a: { tools: ["r"] } }), sets({ b: { tools: ["r"], aliases: ["a"] } })],
  [
    'changed "url"',
    get({ url: "http://api.example.com/x", ...bearer }),
    get({ url: "https://API.example.com:443/y", ...bearer }),
  ],
  ['changed "output.transform"', giving({ transform: '{"a": a}' }), giving({ transform: '{"a": a, "b": b}' })],
  ['now sets "timeout" to 5 s', get(), get({ timeout: 5 })],
  ['now sets "retry"', get(), get({ retry: false })],
  ['changed "params"', get({ params: { a: { $expr: "1" } } }), get({ params: { a: { $expr: "2" } } })],
  [
    'changed "body"',
    ...[
      { a: "1", b: "2" },
      { b: "2", a: "1" },
    ].map((body) => get({ ...write, body_type: "multipart", body })),
  ],
  ['changed "auth"', oauth({ scopes: ["read", "admin"] }), oauth({ scopes: ["read"] })],
  ['changed "query"', query({ query: "select 'a b'" }), query({ query: "select 'a  b'" })],
  ["now asks for approval", get(write), get(write, { confirm: true })],
  [
    "shares its rate limit with other tools",
    [reader, writer].map((tool) => ({ ...tool, execution: { ...tool.execution, rate_limit: { per_second: 1 } } })),
    { tools: [reader, writer], service: { rate_limit: { per_second: 1 } } },
  ],
];

test.each(BREAKING)("breaking: %s", (message, before, after) => {
  expect(messages(before, after, "breaking")).toContainEqual(expect.stringContaining(message));
});

test.each(AUTHORITY)("authority: %s", (message, before, after) => {
  expect(messages(before, after, "authority")).toContainEqual(expect.stringContaining(message));
  expect(changesBetween(filesOf(after), filesOf(before))).not.toEqual([]);
});

test.each(POLICIES)("the policy %j is narrower than %j", (narrow, wide) => {
  expect(messages(policy(narrow), policy(wide), "authority")).toEqual([expect.stringContaining("The policy is wider")]);
  expect(changesBetween(filesOf(policy(wide)), filesOf(policy(narrow))).map(({ group }) => group)).toEqual(["other"]);
});

test.each(OTHER)("only other: %s", (message, before, after) => {
  const changes = changesBetween(filesOf(before), filesOf(after));
  expect(changes.map((change) => change.message)).toContainEqual(expect.stringContaining(message));
  expect(changes.filter(({ group }) => group !== "other")).toEqual([]);
});

describe("a change's place", () => {
  const tool =
    "name: t\ndescription: A tool.\nparameters:\n  a: { type: string }\n  b:\n    type: integer\n    maximum: 9\nexecution:\n  url: /x/\n  params: { a: '{{a}}', b: '{{b}}' }\ndestructive: true\n";
  const service = `timeout: 5\nconfirm: true\nbase_url: ${API}\nsecrets: [KEY]\n`;
  const layout = "toolsets:\n  a:\n    tools: [t]\n  b:\n    includes:\n      - c\n  c: {}\n";
  const before = { "definitions/s/t.yaml": tool, "definitions/s/_service.yaml": service, "toolsets.yaml": layout };

  test.each([
    ["definitions/s/t.yaml", "maximum: 9", "maximum: 1", 7],
    ["definitions/s/_service.yaml", "api.", "b.", 3],
    ["definitions/s/_service.yaml", "confirm: true", "", 2],
    ["definitions/s/t.yaml", "destructive: true", "", 11],
    ["definitions/s/_service.yaml", "secrets: [KEY]", "", 4],
    ["toolsets.yaml", "- c", "- c\n      - a", 7],
  ])("is in %s when %j becomes %j", (path, from, to, line) => {
    const [first] = changesBetween(before, { ...before, [path]: before[path].replace(from, to) });
    expect(first).toMatchObject({ file: path, line });
  });
});
