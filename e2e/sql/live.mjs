// `check --live`, on a project of its own inside the scratch folder.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runCommand, scratch, writeScratch } from "../scratch.mjs";
import { PASSWORD } from "./servers.mjs";

const PATH = "live/definitions/tools.yaml";
const HEAD = `name: find
description: A tool.
parameters:
  name: { type: string }
  ids: { type: array, items: { type: integer } }
  sort: { type: string, enum: [id, name], default: id }
  way: { type: string, enum: [up, down], default: up }
execution:
  type: sql
  database: \${DB}
  query: |
`;
const QUERY = `    select id, name from people
    where id > 0 {{#if name}} and name = {{name}} {{else}} and name is not null {{/if}}
      {{#if ids}} and id in ({{ids}}) {{/if}}
    order by {{identifier sort}} {{#if (eq way "up")}} asc {{/if}} {{#if (eq way "down")}} desc {{/if}}
`;
const WRITE = `name: empty
description: A tool.
read_only: false
execution: { type: sql, database: "\${DB}", query: delete from people }
`;

async function checkLive(text, url, ...flags) {
  if (text) writeScratch({ [PATH]: text });
  const env = { NODE_PATH: process.env.NODE_PATH, DB: url };
  const output = await runCommand(["-C", "live", "check", "--live", "--format", "json", ...flags], env);
  assert.ok(!output.includes(PASSWORD), "the password was printed");
  const { diagnostics } = JSON.parse(output.slice(output.indexOf("{")));
  const others = diagnostics.filter(({ code }) => code !== "superuser_role");
  return { others, superusers: diagnostics.length - others.length };
}

const written = () => readFileSync(join(scratch, PATH), "utf8");

export const LIVE = {
  async "check --live accepts each form of a query, runs nothing, and warns once of a superuser"({ server, rows }) {
    const found = await checkLive(`${HEAD}${QUERY}---\n${WRITE}`, server.url);
    assert.deepEqual(found, { others: [], superusers: server.engine === "sqlite" ? 0 : 1 });
    assert.equal((await rows("select id from people")).length, 3);
  },

  async "check --live puts the database's error at its place, in whichever branch"({ server }) {
    for (const [right, wrong, word] of [
      ["from people", "from peple", "peple"],
      ["and name = ", "and nme = ", "nme"],
      ["and name is not", "and nme is not", "nme"],
      ["and id in", "and people.idd in", "people.idd"],
      [" desc ", " dsc ", "dsc"],
    ]) {
      const text = HEAD + QUERY.replace(right, wrong);
      const { others } = await checkLive(text, server.url);
      assert.ok(others.length > 0, `${wrong} was accepted`);
      for (const { code, line, column, message } of others) {
        assert.equal(code, "query_refused");
        assert.ok(text.split("\n")[line - 1].startsWith(word, column - 1), `${wrong}: ${line}:${column}: ${message}`);
      }
    }
    const { others } = await checkLive(HEAD.replace("[id, name]", "[id, name, age]") + QUERY, server.url);
    assert.match(`${others[0]?.message} ${others[0]?.hint}`, /age.*sort = "age"/);
  },

  async "check --live tries a face with its pins, and a pin that reads the context with each value"({ server }) {
    const base = HEAD.replace("[id, name]", "[id, name, age]") + QUERY;
    writeScratch({ "live/toolsets.yaml": "context:\n  sort: { type: string }\n" });
    const hintsOf = async (sort) => {
      // Each refusal names its arguments, and the face's own query keeps them apart from the base's.
      const face = `name: face\nextends: find\ndescription: A tool.\nargs: { sort: "${sort}", way: down }\n`;
      const query = `execution:\n  query: |\n${QUERY}`;
      const { others } = await checkLive(`${base}---\n${face}${query}`, server.url);
      return others.filter(({ line }) => line > base.split("\n").length).map(({ hint }) => hint);
    };
    assert.deepEqual(await hintsOf("name"), []);
    for (const sort of ["age", "{{@context.sort}}"])
      assert.match((await hintsOf(sort)).join(), /sort = "age".*way = "down"/);
    writeScratch({ "live/toolsets.yaml": "{}\n" });
  },

  async "check --live --update types the result, keeps comments, and sees a column go"({ server }) {
    await checkLive(`# First\n${HEAD}${QUERY}# Last\n---\n${WRITE}`, server.url, "--update");
    const first = written();
    assert.match(first, /^# First\n.*\n +name: \{ type: \[ string, "null" \] \}\n.*# Last\n---.*affected/s);
    await checkLive(undefined, server.url, "--update");
    assert.equal(written(), first);
    await runCommand(["-C", "live", "build"]);
    assert.match(readFileSync(join(scratch, "live/generated/registry.ts"), "utf8"), /name: string \| null/);

    const { others } = await checkLive(first.replace("select id, name", "select id, name as who"), server.url);
    assert.deepEqual(
      others.map(({ code }) => code),
      ["stale_schema"],
    );
    await checkLive(undefined, server.url, "--update");
    assert.match(written(), /required: \[ id, who \].*# Last\n---/s);
    assert.deepEqual((await checkLive(undefined, server.url)).others, []);
  },

  async "check --live asks for minItems where only an empty list is refused"({ server }) {
    const insert = "    insert into digits values {{#each ids}} {{#unless @first}},{{/unless}} ({{this}}) {{/each}}\n";
    const head = HEAD.replace(
      /parameters:.*execution:/s,
      "read_only: false\nparameters:\n  ids: { type: array, items: { type: integer } }\nexecution:",
    );
    const hintsOf = async (text) => (await checkLive(text, server.url)).others.map(({ hint }) => hint).join();
    assert.match(await hintsOf(head + insert), /minItems: 1/);
    assert.match(await hintsOf(head + insert.replace("digits", "digts")), /^(?!.*minItems).+/);
    assert.equal(await hintsOf(head.replace("array,", "array, minItems: 1, required: true,") + insert), "");
  },

  async "check --live --update types dates and booleans"({ server, data }) {
    await data("write", { sql: "create table typed (day date, at timestamp, flag boolean)" });
    await checkLive(`${HEAD}    select * from typed\n`, server.url, "--update");
    assert.match(written(), /day: \{ type: \[ string.*at: \{ type: \[ string.*flag: \{ type: \[ (?:integer|boolean)/s);
  },

  async "check --live says once that a database cannot be asked"({ server }) {
    const url = server.engine === "sqlite" ? `${server.url}.absent` : server.url.replace(PASSWORD, `${PASSWORD}x`);
    const { others } = await checkLive(`${HEAD}${QUERY}---\n${HEAD.replace("find", "second")}${QUERY}`, url);
    assert.deepEqual(
      others.map(({ code }) => code),
      ["database_unreachable"],
    );
  },
};
