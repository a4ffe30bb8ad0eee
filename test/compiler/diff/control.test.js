// What a write does, how far the model controls it, and the edits that only look like that.
import { expect, test } from "vitest";
import { changesBetween } from "../../support/diff.js";

const API = "https://api.example.com";
const TOOLS = `
name: get
description: A.
parameters: { id: { type: string, required: true } }
execution:
  url: ${API}/v1/things/{{id}}
  auth: { type: bearer, token: "\${API_TOKEN}" }
  params: { owner: "{{@context.user}}" }
---
name: put
description: A.
requires_env: [ALLOW]
parameters:
  where: { enum: [a, b], required: true }
  kind: { enum: [c, d] }
  tag: { enum: [e, f] }
  amount: { type: integer, maximum: 9 }
execution:
  method: POST
  url: ${API}/{{where}}?v=2
  body: { action: "{{kind}}", tag: "{{tag}}", amount: "{{amount}}", options: { dry_run: true } }
---
name: purge
description: A.
internal: true
parameters: { id: { type: string }, mode: { type: string } }
execution: { method: DELETE, url: "${API}/all", params: { id: "{{id}}", mode: "{{mode}}" } }
---
name: flow
description: A.
parameters: { to: { enum: [g, h], required: true } }
execution:
  type: steps
  steps:
    - { id: first, tool: get, args: { id: spam } }
    - { id: second, tool: purge, when: steps.first.old, args: { id: "{{steps.first.id}}", mode: soft } }
    - { id: third, tool: put, for_each: "[1, 2]", max_items: 5, args: { where: "{{to}}", amount: "{{item}}" } }
    - { id: last, tool: get, args: { id: after } }
`;
const OTHERS = `
name: find
description: A.
execution: { type: sql, database: "\${DB}", query: "select 1 from a where b and c = {{@context.user}}" }
---
name: cancel
description: A.
read_only: false
execution: { type: sql, database: "\${DB}", query: "update Orders set state = 'a b'" }
---
name: star
description: A.
parameters: { id: { type: string } }
execution:
  url: ${API}/graphql
  graphql:
    query: "mutation($id: ID, $how: How) { star(id: $id, how: $how, all: false) { id } }"
    variables: { id: "{{id}}", how: SOFT }
---
name: note
description: A.
parameters: { op: { enum: [add] } }
execution: { type: mcp, tool: note, mcp: { url: "${API}/mcp" } }
---
name: login
description: A.
internal: true
execution: { url: "${API}/login", params: { as: viewer } }
---
name: hosts
description: A.
execution: { url: "${API}/hosts", auth: { type: session, tool: login, token: id } }
---
name: events
description: A.
execution:
  url: ${API}/events
  auth: { type: oauth2, authorization_url: "${API}/in", token_url: "${API}/token", client_id: app, scopes: [x, y] }
`;
const LOCAL = `
name: read
description: A.
parameters: { path: { type: string, required: true } }
execution: { type: file, op: read, path: "{{path}}" }
---
name: readme
extends: read
description: A.
args: { path: README }
---
name: script
description: A.
parameters: { language: { enum: [python, bash], required: true } }
execution: { type: command, sandbox: true, argv: ["{{language}}"] }
`;
const CONTEXT = "context: { user: { type: string } }\npolicy: { web: {} }\n";
const projectOf = (tools, layout) => ({ "definitions/a.yaml": tools, "toolsets.yaml": CONTEXT + layout });
const PROJECTS = [
  projectOf(TOOLS, "toolsets: { hermes-a: { tools: [put] } }\ncore_tools: [get]"),
  projectOf(OTHERS, ""),
  projectOf(LOCAL, "toolsets: { a: { tools: [readme], config: { read.path: README } }, b: { tools: [script] } }"),
];

/** `edits` are pairs of a text and what replaces it, in the first project that has the first. */
function changesAfter(edits, project) {
  const before = project ?? PROJECTS.find((files) => Object.values(files).some((text) => text.includes(edits[0])));
  const edited = (text) =>
    edits.reduce((rest, from, at) => (at % 2 ? rest : rest.replaceAll(from, () => edits[at + 1])), text);
  const after = Object.fromEntries(Object.entries(before).map(([path, text]) => [path, edited(text)]));
  expect(after).not.toEqual(before);
  return changesBetween(before, after);
}
const said = (changes, name) => changes.flatMap(({ group, message }) => (group === name ? message : []));

test.each([
  ['changed the fixed value of the argument "mode" when it calls "purge"', "mode: soft", "mode: hard"],
  ['gained the step "last", which writes', "last, tool: get", "last, tool: purge"],
  ['lost the condition of the step "second"', "when: steps.first.old,", ""],
  ['changed the condition of the step "second"', "first.old", "first.new"],
  ["up to 100 times and not 5", "max_items: 5,", ""],
  ['changed the list of the step "third"', "[1, 2]", "[1, 2, 3]"],
  ['changed the step "first", which feeds the step "second"', "id: spam", "id: vip"],
  ['"where", which chooses the path', "[a, b]", "[a, b, z]"],
  ['"kind", which chooses the path or the operation', "enum: [c, d]", "type: string"],
  ['"to", which chooses the path', "[g, h]", "[g, h, z]"],
  ['"op", which chooses the path or the operation', "[add]", "[add, drop]"],
  [
    '"tag", and is a write that asks for approval',
    "[e, f]",
    "[e, f, z]",
    "requires_env:",
    "confirm: true\nrequires_env:",
  ],
  ["whose maximum limited a write", "maximum: 9", "maximum: 99"],
  [
    'a say in the query parameter "owner"',
    '"{{@context.user}}" }',
    '"{{#if id}}{{id}}{{else}}{{@context.user}}{{/if}}" }',
  ],
  ['no longer fills the query parameter "owner"', "params: { owner", "params: { trace"],
  ["act with a default", "user: { type: string }", "user: { type: string, default: root }"],
  ['changed a statement, which the context value "user" limits', "b and c", "b or c"],
  ['changed the fixed value of the body field "options.dry_run"', "dry_run: true", "dry_run: false"],
  ['no longer fixes the body field "options.dry_run"', "dry_run: true", 'dry_run: "{{tag}}"'],
  ['give all of the body field "options"', "{ dry_run: true }", '"{{tag}}"'],
  ['gives a fixed value to the body field "force"', "options:", "force: true, options:"],
  ['changed the fixed value of the query parameter "v"', "v=2", "v=3"],
  ['the GraphQL variable "how"', "SOFT", "HARD"],
  ['the GraphQL mutation "star" to "https://api.example.com" with other arguments', "all: false", "all: true"],
  ["with other arguments", "{ id } }", "{ id wipe(all: true) } }"],
  ["with other arguments", "$id: ID,", "$id: ID = 1,"],
  ["with other statements", "'a b'", "'a  b'"],
  ["with other statements", "Orders", "orders"],
  ["with other statements", "update Orders", "update /*! ignore */ Orders"],
  ["can now read any path of its service", "things/{{id}}", "{{segments id}}"],
  ['gained tool "read", which can read any file', "tools: [script]", "tools: [script, read]"],
  ['Disabling toolset "hermes-a" no longer takes away tool "put"', "core_tools: [get]", "core_tools: [put]"],
  ['is now offered without the variable "ALLOW"', "requires_env: [ALLOW]", ""],
  ['send the variable "STRIPE_KEY"', "params: { owner", 'params: { k: "${STRIPE_KEY:-}", owner'],
  ['Tool "login" changed the fixed value of the query parameter "as"', "viewer", "admin"],
  [
    'Tool "get" now gives a fixed value to the header "sudo"',
    "params: { owner",
    "headers: { Sudo: root }\n  params: { owner",
  ],
])("authority: %s", (message, ...edits) => {
  expect(said(changesAfter(edits), "authority")).toContainEqual(expect.stringContaining(message));
});

test.each([
  ['can no longer run the language "bash"', 2, "web: {}", "code_execution: { allowed_languages: [python] }"],
  ['Docker has no "sandbox_image"', 2, "web: {}", "sandbox_type: docker"],
  ['Tool "read" can no longer use files at "."', 2, "web: {}", "filesystem: { allowed_paths: [data] }"],
  ['Tool "get" can no longer reach "https://api.example.com"', 0, "web: {}", "web: { blocked_domains: [example.com] }"],
  ['lost tool "readme", as its own pin of "path" now clashes', 2, "read.path: README", "read.path: NEWS"],
  ['lost tool "readme", as its own pin of "path" now clashes', 2, "{ path: README", "{ path: NEWS"],
  ['lost tool "script", now internal', 2, "name: script", "name: script\ninternal: true"],
  ['needs its users to sign in to "events" again', 1, "[x, y]", "[x]"],
])("breaking: %s", (message, project, ...edits) => {
  expect(said(changesAfter(edits, PROJECTS[project]), "breaking")).toContainEqual(expect.stringContaining(message));
});

test.each([
  ['takes more values for "tag", which it writes as data', "[e, f]", "[e, f, z]"],
  [
    'gained the parameter "more"',
    "  amount: {",
    "  more: { type: string }\n  amount: {",
    "options:",
    'more: "{{more}}", options:',
  ],
  ['changed "steps"', "first", "start"],
  ['changed "steps"', "id: after", "id: later"],
  ['changed "steps"', "max_items: 5", "max_items: 2"],
  ['changed "steps"', "max_items: 5", "max_items: 5, when: args.to = 'g'"],
  ['was named "purge"', "purge", "wipe"],
  ['was named "login"', "name: login", "name: enter", "tool: login", "tool: enter"],
  ['now sets "params"', "?v=2", "\n  params: { v: 2 }"],
  ['changed "graphql"', "mutation(", "mutation Star(", "{ id } }", "{ id owner { name } } }"],
  [
    'changed "graphql"',
    "$id: ID,",
    "$id: ID, $n: ID,",
    "all: false",
    "all: false, n: $n",
    "how: SOFT",
    'how: SOFT, n: "{{id}}"',
  ],
  ['changed "url"', "things/{{id}}", "things/{{segments id}}"],
  ['gained tool "read", which only reads', "tools: [readme]", "tools: [readme, read]"],
  ['gained tool "readme", which only reads', "tools: [script]", "tools: [script, readme]"],
  ["needs an approver", "requires_env:", "confirm: true\nrequires_env:"],
  ["blocked_domains", "web: {}", "web: { blocked_domains: [ads.example.com] }"],
])("only other: %s, for %j", (message, ...edits) => {
  const changes = changesAfter(edits);
  expect(said(changes, "other")).toContainEqual(expect.stringContaining(message));
  expect(changes.filter(({ group }) => group !== "other")).toEqual([]);
});

test.each([
  ["update Orders set state = 'a b'", "-- It's done.\\nUPDATE Orders /* all */\\n  SET state='a b';"],
  ["{ star(id: $id, how", "{\\n  # A mutation.\\n  star( id:$id how"],
  ["[x, y]", "[y, x]"],
  ["method: POST", "method: POST\n  timeout: 30s"],
  ["web: {}", "sandbox_type: bubblewrap, filesystem: { allowed_paths: [./] }"],
])("no change: %j as %j", (...edits) => {
  expect(changesAfter(edits)).toEqual([]);
});
