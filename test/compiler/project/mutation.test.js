// Set MUTATION_RUNS and MUTATION_SEED for a longer hunt.
import fc from "fast-check";
import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { CATALOGUE } from "../../../dist/compiler/diagnostics/catalogue.js";
import { renderDiagnostic } from "../../../dist/compiler/diagnostics/render.js";

const options = { numRuns: Number(process.env.MUTATION_RUNS ?? 250), seed: Number(process.env.MUTATION_SEED ?? 1) };

const PROJECT = {
  "definitions/search.yaml": `name: search
description: Search in \${MODE:-plain} mode.
toolset: web
requires_env: [API]
check: { url: "\${API}/health" }
parameters:
  query: &text { type: string, required: true, minLength: 1, pattern: "^." }
  state: { <<: *text, enum: [open, closed], default: open }
  tags: { type: array, items: { type: string }, nullable: true }
  filter:
    type: object
    required: [id]
    properties:
      id: { anyOf: [{ type: integer, minimum: 0 }, { type: string }] }
execution:
  method: POST
  url: \${API}/search/{state}?v=1
  timeout: 5s
  headers:
    Authorization: Bearer \${TOKEN}
  params:
    q: "text ~ {{quote query}}{{#each tags}} AND {{this}}{{else}}.{{/each}}"
  body:
    note: >-
      {{#if (eq state 'open')}}{{join tags ', '}}{{/if}}
    filter: { $expr: '$merge([filter, { "a": 1 }])' }
overrides:
  - description: "See {{join (available 'echo') ', '}}"
    when: { not_env: ALL, tools: [echo] }
    parameters: { state: { enum: [open] }, tags: null }
output:
  list: true
  error_when: ok = false
  schema: { type: array, items: { type: object, properties: { id: { type: integer } } } }
  transform: |
    rows.{ "id": id, "name": $uppercase(name) }
`,
  "definitions/echo.yaml": `name: echo
description: Echo.
parameters:
  - { name: rows, type: list, items: { type: dict } }
execution: { type: expression }
output:
  transform: "rows.map(r => ({ id: r.id, who: r.user?.name }))"
`,
  "definitions/shop/_service.yaml": `base_url: \${SHOP}/v1
toolset: shop
auth: { type: oauth2, token_url: "\${SHOP}/token", client_id: app, client_secret: "\${SECRET}", scopes: [a, b] }
headers: { X-Team: a }
params: { v: 1 }
retry: { attempts: 2, backoff: 1s, idempotency_key: Key }
rate_limit: { per_second: 5, concurrency: 2 }
pagination: { type: cursor, items: rows, next: next, param: after, size: 5, size_param: n }
output: { error_when: failed, error_message: why }
`,
  "definitions/shop/orders.yaml": `name: orders
description: Orders.
internal: true
parameters:
  limit: { type: integer, default: 5 }
  ids: { type: array, items: { type: string, format: uuid } }
execution:
  - url: /orders?ids={{ids}}&all=1
    params_style: { ids: comma }
    headers: { x-team: null }
    pagination: { max_items: "{{limit}}" }
  - url: \${OTHER}/graphql
    auth: { type: api_key, name: key, value: "\${KEY}", in: query }
    graphql: { query: "{ a }", variables: { n: "{{limit}}" } }
    output: { transform: data, schema: { type: object } }
  - url: https://files.test/
    method: PUT
    auth: null
    body_type: multipart
    body: { file: { $file: { text: "{{ids}}", filename: a.txt } } }
tests:
  - { name: a, args: { limit: 1 }, env: { KEY: null }, request: { url: /x }, response: [{ body: [] }], expect: null }
`,
  "definitions/shop/chain.yaml": `name: chain
description: Chain.
parameters: { n: { type: integer } }
execution:
  type: steps
  steps:
    - { id: a, tool: orders, args: { limit: "{{n}}" } }
    - { id: b, tool: echo, when: "steps.a.items and args.n", args: { rows: { $expr: steps.a.items } } }
    - { id: c, tool: search, args: { query: "{{steps.a.total}}" } }
output: { transform: a }
`,
  "toolsets.yaml": `toolsets:
  web: { description: Web, tools: ["s*"], aliases: [www], config: { search.state: open } }
  ops:
    tools: [echo, extra]
    includes: [www]
    exclude: [search]
    enable_when_env: OPS
    config: { extra.level: 1 }
external_tools: [extra]
core_tools: [echo]
platform_toolsets: { cli: [ops] }
disabled_toolsets: []
policy:
  web: { rate_limit: 10, blocked_domains: [a.test], user_agent: A/1, allow_private_hosts: no }
`,
};

const PIECES = [
  ..."{}[]:,\"'\\#&*!|>-?%@`$\t\n\r\0 ",
  ...["{{", "}}", "${", "{{#if a}}", "{{/if}}", "{{else}}", "{{> p}}", "{{[a b]}}", "{{(a)}}", "{{..}}", "{{@root}}"],
  ...["\n---\n", "\n  ", ": ", "- ", "<<: ", "*text", "&a ", "!!set ", "? ", "\\u00", "😀", "\ud800", "\u2028", "=>"],
];
const WORDS = [
  ...["__proto__", "constructor", "toString", "name", "type", "items", "enum", "default", "required", "properties"],
  ...["$expr", "$ref", "anyOf", "const", "url", "tools", "includes", "config", "0", "", "all", "*", "a.b", "a/b~"],
  ...["web", "ops", "echo", "search.query", "array", "object", "null", "expression", "{{query}}", "{{tags.0}}"],
  ...["$file", "auth", "pagination", "steps", "chain", "link", "body", "base_url", "/x?a={{n}}", "{{steps}}", "form"],
];
const word = fc.constantFrom(...WORDS);
const scalar = fc.oneof(word, fc.constantFrom(...PIECES, null, true, 0, -1, 1.5, Infinity, Number.NaN, 2n ** 64n));
const value = fc.oneof(scalar, fc.array(scalar, { maxLength: 2 }), fc.dictionary(word, scalar, { maxKeys: 2 }));
const position = fc.noBias(fc.nat(1e6));
const path = fc.constantFrom(...Object.keys(PROJECT), "definitions/search.yaml");

function expectSoundResult(sources) {
  const { files, diagnostics } = compile(sources);
  for (const diagnostic of diagnostics) {
    const { severity, code, message, hint, file, line, column } = diagnostic;
    const text = sources[file].split(/\r\n?|\n/)[line - 1];
    expect(severity).toBe(CATALOGUE[code]);
    expect(column).toBeGreaterThanOrEqual(1);
    expect(column).toBeLessThanOrEqual(text.length + 1);
    expect(message && hint).toBeTruthy();
    expect(renderDiagnostic(diagnostic, file, (_, shown) => shown)).not.toContain("[object Object]");
  }
  expect(Object.keys(files).length === 0).toBe(diagnostics.some(({ severity }) => severity === "error"));
}

function slotsOf(node) {
  if (typeof node !== "object" || node === null) return [];
  return Object.keys(node).flatMap((key) => [[node, key], ...slotsOf(node[key])]);
}

test("the project that is mutated has no errors", () => {
  expect(compile(PROJECT).diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
});

test("edited text gives a module or placed diagnostics", () => {
  const edit = fc.tuple(position, fc.nat(12), fc.constantFrom("", ...PIECES, ...WORDS));
  fc.assert(
    fc.property(path, fc.array(edit, { minLength: 1, maxLength: 3 }), (file, edits) => {
      let text = PROJECT[file];
      for (const [at, removed, piece] of edits)
        text = text.slice(0, at % text.length) + piece + text.slice((at % text.length) + removed);
      expectSoundResult({ ...PROJECT, [file]: text });
    }),
    options,
  );
});

test("an edited structure gives a module or placed diagnostics", () => {
  const edit = fc.tuple(position, fc.constantFrom("replace", "remove", "add", "graft"), word, value, position);
  fc.assert(
    fc.property(path, fc.array(edit, { minLength: 1, maxLength: 4 }), (file, edits) => {
      const document = parse(PROJECT[file], { merge: true });
      for (const [at, action, newKey, newValue, from] of edits) {
        const slots = slotsOf(document);
        if (slots.length === 0) break;
        const [parent, key] = slots[at % slots.length];
        const [donor, donorKey] = slots[from % slots.length];
        const content = structuredClone(action === "graft" ? donor[donorKey] : newValue);
        const own = { value: content, enumerable: true, configurable: true, writable: true };
        if (action === "remove") delete parent[key];
        else Object.defineProperty(parent, action === "add" && !Array.isArray(parent) ? newKey : key, own);
      }
      expectSoundResult({ ...PROJECT, [file]: stringify(document) });
    }),
    options,
  );
});
