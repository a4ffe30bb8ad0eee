import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fieldsAt } from "../../../dist/compiler/link/replies/fields-at.js";
import { documents, expressions } from "../../support/jsonata-arbitraries.js";
import { diagnosticsOf, toolFiles } from "../../support/project.js";
import { films, MISTAKES, paging, REPLY, shaping } from "./beginner-mistakes.js";

const url = "${API}/x";
const underlined = ({ excerpt }) => excerpt.text.slice(excerpt.start, excerpt.end);
const diagnose = (tools) => diagnosticsOf(toolFiles(tools));
const places = (tools) => diagnose(tools).map(underlined);

test.each(MISTAKES)("%s is named, with its fix", (_, tool, code, place, fix) => {
  const found = diagnose(tool);
  expect(new Set(found.map((diagnostic) => diagnostic.code))).toEqual(new Set([code]));
  expect([underlined(found[0]), found[0].hint]).toEqual([place, expect.stringContaining(fix)]);
});

describe("no mistake", () => {
  test.each([
    'items.{ "id": id, "note": note, "owner": assignee.login, "bio": user.bio }',
    'items.{ "id": id, "day": due.day, "colour": labels.colour }',
    'items[$not(archived ?? false) and (pinned or state = "open")].id',
    "items[$exists(pull_request)].pull_request.url",
    'items.(nick ? nick : user.login) & (summary ?? "") & (remark ?: "")',
    'items.{ "name": Title ? Title : title }',
    'items.{ "title": title, "titles": titles }',
    'items.{ "login": login, "by": user.login }',
    "$status = 404 ? problem.detail : items.id",
    "**.anything",
    '$merge([meta, { "extra": 1 }]).[extra, page]',
    'items.user.%.title & $lookup($, "meta").other',
    "items@$i.meta.{ 'a': $i.title, 'b': page }",
    "items#$n.{ 'n': $n, 't': title }",
    'items.{ "t": title }^(t).t',
    "items{ state: title }.open",
    "($f := function($v) { $v.login }; [$f(items.user), $f(meta)])",
    "($walk := function($v) { $v.kids ? $walk($v.kids) : $v.id }; $walk(items))",
    "$reduce(items, function($sum, $v) { $sum + $v.id }, 0)",
    "($count := function($v) { $v }; $count(items).title)",
    'items[id = 1 or id = "1"].title',
    'items.($type(price) = "number" ? price + 1 : $number(price) + 1)',
    "items[id = $$.meta.page].title",
    '$replace(items[0].title, "{{name}}", "a")',
    "items ~> | $ | { 'extra': 1 } | ~> $map(function($v) { $v.extra })",
  ])("%s", (transform) => expect(diagnose(shaping(transform))).toEqual([]));

  test.each([
    'hits["sf" in genres or genres[0] = "sf" or genres = ["sf"] or genres = []].title',
    'hits.genres[$ = "sf"]',
    "hits[$exists(seen) and $not(seen)].title",
    "hits^($number(price), zip, title).(title & $string(by))",
    "[$min(hits.year), hits.year ~> $min, $map([hits.year], $min)]",
    "($min := 3; hits[year > $min].title)",
    '{ "n": total, "all": [hits.{ "t": title, "n": total }] }',
  ])("%s", (transform) => expect(diagnose(films(transform))).toEqual([]));

  const posting = (body) => ({
    parameters: { q: { type: "string", required: true } },
    execution: { url, method: "POST", params: { $q: "{{q}}" }, body },
  });
  test.each([
    ["a tree", films('kids.{ "n": name, "k": kids.name, "s": size }', { name: "a", size: 1, kids: [{ name: "b" }] })],
    ["a field in a pipeline", posting({ $group: { _id: "$q" } })],
    ["a variable of the server's", posting({ where: "a = :q", name: ":q", values: { ":q": "{{q}}" } })],
    ["a template for the server", posting({ template: "{% if q %}a{% endif %}" })],
    [
      "fields that are only alike",
      shaping('{ "id": id, "a": date, "b": line2, "c": min_temperature, "d": position_y }', {
        id: 1,
        data: 1,
        line1: 1,
        max_temperature: 1,
        position_x: 1,
      }),
    ],
    ["an empty list", shaping('items.{ "a": a }', { items: [] })],
    [
      "a list that is left out when empty",
      shaping("[rows.id]", 0, { tests: [{ response: { body: { size: 0 } }, expect: [] }] }),
    ],
    ["an error reply", shaping("items.id", { message: "No" }, { response: { status: 500 } })],
    [
      "an accepted error",
      shaping("items.id", { message: "No" }, { response: { status: 404 }, output: { accept_status: [404] } }),
    ],
    [
      "a field in one reply of several",
      shaping("rare", 0, { tests: [{ response: { body: { a: 1 } } }, { response: { body: { rare: 1 } } }] }),
    ],
    [
      "a sign of failure that no reply has",
      shaping("items.id", REPLY, { output: { error_when: "error", error_message: "error.text" } }),
    ],
    ["a last page", { ...paging({ next: "meta.cursor", total: "count" }), tests: [{ response: { body: REPLY } }] }],
    ["a download", shaping("path", { a: 1 }, { output: { save_to: "a.json" } })],
    [
      "an alternative without a test",
      {
        execution: [
          { url: "${A}/x", output: { transform: "a" } },
          { url: "${B}/x", output: { transform: "b" } },
        ],
        tests: [{ env: { A: null }, response: { body: { b: 1 } } }],
      },
    ],
    [
      "markup and prose",
      {
        parameters: { b: { type: "string", required: true } },
        execution: {
          method: "POST",
          url: "${API}/a:run/:other",
          body: { html: "<b>Set your_api_key</b>", text: "She said “{{b}}” twice" },
        },
      },
    ],
  ])("%s", (_, tool) => expect(diagnose(tool)).toEqual([]));
});

test("a recorded empty result does not excuse a path that misses the reply's data", () => {
  const recorded = (transform, body, expected) =>
    shaping(transform, 0, { tests: [{ response: { body }, expect: expected }] });
  expect(places(recorded("[rows.id]", REPLY, []))).toEqual(["rows"]);
  expect(places(recorded('{ "id": id, "t": titel, "l": [l] }', { id: 1, title: "a" }, { id: 1, l: [] }))).toEqual([
    "titel",
  ]);
});

test("a face is held against the replies of its base, unless it asks for others", () => {
  const face = { name: "face", extends: "t", output: { transform: "rows.id" } };
  expect(places([shaping("items.id"), face])).toEqual(["rows"]);
  expect(places([shaping("items.id"), { ...face, execution: { url: "${API}/rows" } }])).toEqual([]);
  expect(places([shaping("itemz.id"), { name: "face", extends: "t" }])).toEqual(["itemz"]);
});

test("steps see what the tools that they call make of the replies", () => {
  const list = { name: "list", execution: { url }, output: { transform: '{ "books": items }' } };
  const job = {
    name: "job",
    parameters: { id: { type: "string", required: true } },
    execution: { url: `${url}/{{id}}` },
  };
  const tool = (forEach, until, transform) => ({
    execution: {
      type: "steps",
      steps: [
        { id: "all", tool: "list" },
        { id: "done", tool: "job", for_each: forEach, args: { id: "{{item.id}}" }, until },
      ],
    },
    output: { transform },
    tests: [{ response: [{ body: REPLY }, { body: { state: "running" } }, { body: { state: "done", size: 1 } }] }],
  });
  expect(places([list, job, tool("steps.all.books", 'state = "done"', "[all.books.id, done.size]")])).toEqual([]);
  expect(places([list, job, tool("steps.all.items", 'stat = "done"', "dne.size")])).toEqual(["items", "stat", "dne"]);
});

test("the arguments of a step are held against earlier results", () => {
  const get = { name: "get", parameters: { id: { type: "string" } }, execution: { url, params: { id: "{{id}}" } } };
  const tool = (id, more) => ({
    execution: {
      type: "steps",
      steps: [
        { id: "all", tool: "get" },
        { id: "one", tool: "get", args: { id }, ...more },
      ],
    },
    tests: [{ response: { body: REPLY } }],
  });
  expect(places([get, tool("{{steps.all.meta.page}} {{steps.all.meta.absent}} {{steps.all.items.length}}")])).toEqual(
    [],
  );
  expect(places([get, tool("p{{ steps.all.meta.pgae }}")])).toEqual(["pgae"]);
  expect(places([get, tool({ $expr: "steps.all.items[0].titel" })])).toEqual(["titel"]);
  expect(places([get, tool("{{item.login}}", { for_each: "steps.all.items" })])).toEqual(["login"]);
});

test("a row of SQL and the output of a command are replies too", () => {
  const sql = {
    execution: { type: "sql", database: "${DB}", query: "select name from a" },
    tests: [{ response: { rows: [{ name: "a" }] } }],
  };
  expect(places({ ...sql, output: { transform: "rows.nmae" } })).toEqual(["nmae"]);
  const command = { execution: { type: "command", argv: ["a"] }, tests: [{ response: { stdout: "a" } }] };
  expect(places({ ...command, output: { transform: "output" } })).toEqual(["output"]);
});

test("functions that call each other many times over are followed only so far", () => {
  const levels = Array.from(
    { length: 40 },
    (_, n) => `$f${n + 1} := function($v) { [$f${n}($v), $f${n}($v), $f${n}($v)] }`,
  );
  expect(places(shaping(`($f0 := function($v) { $v.id }; ${levels.join("; ")}; $f40(items); items.titel)`))).toEqual([
    "titel",
  ]);
});

test("any expression can be followed through any reply", () => {
  const compiles = (transform, body) => Array.isArray(diagnose(shaping(transform, body)));
  fc.assert(fc.property(expressions, documents, compiles), { seed: 14, numRuns: 300 });
});

test.each([
  ["|", 0, "total_count meta items"],
  ["meta.ne|xt", 5, "page `next-page` region"],
  ["meta.`next-|", 5, "page `next-page` region"],
  ['items[id > 1].{ "a)": user.|', 27, "login"],
  ["$map(items, function($v) { $v.labels[|", 37, "name"],
  ["items.user{ |", 12, "login"],
  ["nothing.|", 8, ""],
])("the fields at %s", (marked, from, texts) => {
  const found = fieldsAt(marked.replace("|", ""), marked.indexOf("|"), [REPLY]);
  expect([found.from, found.fields.map(({ text }) => text).join(" ")]).toEqual([from, texts]);
});
