import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { cli, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const PATH = "definitions/t.yaml";
const tool = (execution, tests = "tests:\n  - name: one\n") =>
  `# Größe – notes\nname: t\ndescription: A tool.\nexecution:\n  url: \${API}/x # here\n${execution}${tests}`;

/** The status includes that of the offline run which follows the recording. */
async function record(content, replies, { args = [], env } = {}) {
  const api = await startServer(replies);
  const cwd = writeProject({ [PATH]: content });
  const result = await cli(["test", "--record", ...args], { cwd, env: { API: api.url, ...env } });
  const bytes = readFileSync(join(cwd, PATH));
  return { ...result, api, cwd, bytes, text: bytes.toString() };
}

test("only the new entries are added, to block and flow tests", async () => {
  const tests = `tests:
  # first
  - name: block   # why
    args: {}

  - { name: flow }  # short
  - name: empty
    response: # to do
  - name: done
    response: { body: 0 }
  - name: last
    request:
      method: GET
# the end`;
  const { status, text, api } = await record(tool("", tests), { json: { id: 1 } });
  expect(text.slice(text.indexOf("tests:"))).toBe(`tests:
  # first
  - name: block   # why
    args: {}
    response:
      body:
        id: 1
    expect:
      id: 1

  - { name: flow, response: { body: { id: 1 } }, expect: { id: 1 } }  # short
  - name: empty
    response: # to do
      body:
        id: 1
    expect:
      id: 1
  - name: done
    response: { body: 0 }
  - name: last
    request:
      method: GET
    response:
      body:
        id: 1
    expect:
      id: 1
# the end`);
  expect([status, api.requests.length]).toEqual([0, 4]);
});

test("awkward values are written exactly", async () => {
  const body = '{"<<":{"a":1},"big":12345678901234567890,"no":"yes","zip":"007","text":"a\\r\\nb","last":"a\\n\\n"}';
  const { status, text } = await record(tool("", "tests:\n  - name: one\n\n\n            # deep\n"), { body });
  const [{ response, expect: expected }] = parse(text, { intAsBigInt: true, merge: true }).tests;
  expect(response.body).toEqual({ ...JSON.parse(body), "<<": { a: 1n }, big: 12345678901234567890n });
  expect(expected).toMatchObject({ big: "12345678901234567890", last: "a\n\n" });
  expect(status).toBe(0);
});

test.each([
  ["CRLF with a BOM", (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`), /^[^\r]*(?:\r\n[^\r\n]*)+$/],
  ["UTF-16 without a BOM", (text) => Buffer.from(text.replace("notes", "č"), "utf16le"), /\n\0 \0 \0 \0 \0e\0x\0/],
  ["Windows-1252", (text) => Buffer.from(text.replace("–", "\x96"), "latin1"), /\\u65e5/],
])("%s stays as it is", async (_, encode, added) => {
  const original = encode(tool(""));
  const { status, bytes } = await record(original, { json: { word: "é日😀" } });
  expect(bytes.toString("latin1", 0, original.length)).toBe(original.toString("latin1"));
  expect(bytes.toString("latin1")).toMatch(added);
  expect(status).toBe(0);
});

test("no secret is written: neither a variable's, nor a token obtained, nor one handed out", async () => {
  const auth = '  auth: { type: oauth2, token_url: "${API}/token", client_id: app, client_secret: "${APP_SECRET}" }\n';
  let basic;
  const reply = ({ path, headers }) => {
    if (path === "/token") {
      basic = headers.authorization;
      return { json: { access_token: "obtained-at-run-time", refresh_token: "rotated-at-run-time" } };
    }
    const echo = [headers.authorization, basic, "s3cret/of+the+app", encodeURIComponent("s3cret/of+the+app")];
    return { headers: { "set-cookie": "id=cookie-value" }, json: { id: 1, echo, api_key: "handed-out-key" } };
  };
  const { status, text, stdout, stderr } = await record(tool(auth), reply, {
    env: { APP_SECRET: "s3cret/of+the+app" },
  });
  expect(parse(text).tests[0].expect).toMatchObject({ id: 1, api_key: "[redacted]" });
  expect(text + stdout + stderr).not.toMatch(/at-run-time|s3cret|cookie-value|handed-out|127\.0\.0\.1/);
  expect(text).not.toContain(basic.slice(6));
  expect(status).toBe(0);
});

test("Link pages are recorded without the live address or the key, and pass offline", async () => {
  const settings = '  auth: { type: api_key, in: query, name: key, value: "${KEY}" }\n  pagination: { type: link }\n';
  const reply = ({ query, headers }) =>
    query.has("page")
      ? { json: [2] }
      : { json: [1], headers: { link: `<http://${headers.host}/x?page=2&key=the-live-key>; rel="next"` } };
  const { text, cwd } = await record(tool(settings), reply, { env: { KEY: "the-live-key" } });
  expect(parse(text).tests[0].expect).toEqual({ items: [1, 2] });
  expect(text).not.toMatch(/the-live-key|127\.0\.0\.1/);
  expect((await cli(["test"], { cwd })).status).toBe(0);
});

test("a write is made only with --yes when nobody can be asked", async () => {
  const content = tool("  method: DELETE\n");
  const refused = await record(content, { status: 204 });
  expect(refused).toMatchObject({ status: 1, text: content, stderr: expect.stringContaining("--yes") });
  expect(refused.api.requests).toEqual([]);
  const { status, text, api } = await record(content, { status: 204 }, { args: ["--yes"] });
  expect(parse(text).tests[0]).toEqual({ name: "one", response: { status: 204 }, expect: null });
  expect([status, api.requests.length]).toEqual([0, 1]);
});

test("a 404 is recorded as an error, but a refused credential is not", async () => {
  expect(parse((await record(tool(""), { status: 404 })).text).tests[0].error).toBe("http_error");
  expect(await record(tool(""), { status: 401 })).toMatchObject({ status: 1, text: tool("") });
});

test.each([
  ["text", { headers: { "content-type": "text/plain" }, body: "  a\n b: c\n" }],
  ["Latin-1", { headers: { "content-type": "text/plain; charset=latin1" }, body: Buffer.from("é", "latin1") }],
  ["gzip", { headers: { "content-encoding": "gzip" }, body: gzipSync('{"a":1.50}') }],
  ["binary", { headers: { "content-type": "image/png" }, body: Buffer.from([137, 0, 255]) }],
  ["a redirect", [{ status: 302, headers: { location: "/y" } }, { json: [] }]],
])("%s is played back as it was received", async (_, replies) => {
  const { status, text, cwd, api } = await record(tool(""), replies);
  api.requests.length = 0;
  const live = await cli(["call", "t"], { cwd, env: { API: api.url } });
  expect(parse(text).tests[0].expect).toEqual(JSON.parse(live.stdout));
  expect(status).toBe(0);
});

test("steps are recorded in a later document, in a test that merges another", async () => {
  const steps = `---
name: twice
description: Twice.
execution: { type: steps, steps: [{ id: a, tool: t }, { id: b, tool: t }] }
tests:
  - &base
    name: one
    args: {}
  - name: two
    <<: *base
`;
  const { status, text } = await record(tool("", steps), [{ json: [1] }, { json: [2] }]);
  expect(text).toContain("response:\n      - body:\n          - 1\n      - body:\n          - 2\n");
  expect(status).toBe(0);
});

describe("a credential that the API hands out", () => {
  const names =
    `bot_token SecretAccessKey api-key X-Api-Key accessToken SessionToken client.secret private_key passwd pwd
    passphrase jwt Authorization signing_key AccountKey SecretString password_hash credentials webhook_url key`.split(
      /\s+/,
    );
  const kept = { next_page_token: "page-2", NextToken: "page-3", token_type: "bearer", secret_id: "id-12345678" };
  const fields = { ...Object.fromEntries(names.map((name, n) => [name, `handed0out0${n}0aaaaaaaaaaaaaa`])), ...kept };
  const each = (write) => Object.entries(fields).map(write).join("");
  const typed = (type, body) => ({ headers: { "content-type": type }, body });

  const bodies = [
    ["JSON", { json: { deep: [fields] } }],
    ["JSON within JSON", { json: { payload: JSON.stringify(fields) } }],
    ["JSON labelled as text", typed("text/plain", JSON.stringify(fields))],
    ["a form", typed("application/x-www-form-urlencoded", `${new URLSearchParams(fields)}`)],
    ["XML elements", typed("text/xml", `<r xmlns:a="a">${each(([k, v]) => `<a:${k} t="s">${v}</a:${k}>`)}</r>`)],
    ["CDATA", typed("text/xml", `<r>${each(([k, v]) => `<${k}><![CDATA[${v}]]></${k}>`)}</r>`)],
    ["XML attributes", typed("text/xml", `<r${each(([k, v]) => ` ${k}="${v}"`)}/>`)],
    ["named elements", typed("text/xml", `<r>${each(([k, v]) => `<entry name="${k}" value="${v}"/>`)}</r>`)],
    [
      "lines",
      typed(
        "text/plain",
        each(([k, v]) => `${k}: ${v}\n`),
      ),
    ],
  ];

  test("is not written, whatever kind of body it is in", async () => {
    const tests = `tests:\n${bodies.map(([name]) => `  - name: ${name}\n`).join("")}`;
    const { status, text } = await record(
      tool("", tests),
      bodies.map(([, reply]) => reply),
    );
    for (const { name, response, expect: expected } of parse(text).tests) {
      expect(JSON.stringify([response, expected]), name).not.toContain("handed0out");
      for (const value of Object.values(kept)) expect(JSON.stringify(response), name).toContain(value);
    }
    expect(status).toBe(0);
  });

  test("is not written from lists, numbers, pairs or addresses, nor where it is repeated", async () => {
    const json = {
      api_keys: ["hidden-1"],
      otp: 481516,
      token: { value: "hidden-2", scope: "read" },
      variables: [{ name: "DB_PASSWORD", value: "hidden-3" }],
      database: "postgres://app:hidden-4@db/shop",
      download: "https://files.example/a?access_token=hidden-5&v=1",
      note: "Your token is hidden-2.",
      total_tokens: 12_345,
      key: "OPS-1",
    };
    const { text } = await record(tool(""), { json });
    const expected = JSON.stringify(json)
      .replace(/hidden-\d/g, "[redacted]")
      .replace("481516", '"[redacted]"');
    expect(parse(text).tests[0].response.body).toEqual(JSON.parse(expected));
  });

  const TOKEN = "27d778b1c0a94e5f8d3b6a7c9e1f2a4b5c6d7e8f";
  const COMMIT = "a51c49d1fab4d9138c59a8a223db4ec90c47ecb3";
  const ordinary = {
    id: COMMIT,
    commit_sha: COMMIT,
    next_page_token: "CiAKGjBpNDd2Nmp2Zml2",
    at: "2026-01-02T03:04:05Z",
  };

  test("is known by what stands around it, and the command names the fields", async () => {
    const other = (n) => `Zk93hQpL27xWv81RmT5yNc0${n}`;
    const json = {
      made: { sha1: TOKEN, token_last_eight: TOKEN.slice(-8), ...ordinary },
      hinted: { id: `${other(1)}wxyz`, token_suffix: "wxyz" },
      typed: { token_type: "bearer", blob: other(2) },
      tokens: ["LEAK3aaaaaaaaaaa9", "Hello", { sha1: other(3), name: "deploy-production-2026" }],
      form: `token_type=bearer&blob=${other(4)}`,
      build: { sha1: COMMIT, parents: [COMMIT], has_password: true, total_tokens: 9, ...ordinary },
    };
    const { text, stderr, status } = await record(tool(""), { json });
    const expected = JSON.stringify(json).replace(/Zk93\w+|wxyz|LEAK\w+|27d778\w+|5c6d7e8f/g, "[redacted]");
    expect(parse(text).tests[0].response.body).toEqual(JSON.parse(expected));
    expect(stderr).toContain(
      "Redacted: made.sha1, made.token_last_eight, hinted.id, hinted.token_suffix, typed.blob, tokens[], tokens[].sha1, form.blob\n",
    );
    expect(status).toBe(0);
  });

  test.each([
    ["users/demo/tokens", { json: { data: { sha1: TOKEN, ...ordinary } } }, "Redacted: data.sha1\n"],
    ["api-keys/12/rotate?v=1", typed("text/xml", `<r><id>${COMMIT}</id><new>${TOKEN}</new></r>`), "Redacted: new\n"],
    ["token", typed("text/plain", `${TOKEN}\n`), "Redacted: the body\n"],
    ["repos/demo/tokens/commits", { json: { sha1: TOKEN } }, "Nothing was redacted."],
  ])("is judged by the path %s", async (path, reply, said) => {
    const { text, stderr } = await record(tool("").replace("/x", `/${path}`), reply);
    expect(stderr).toContain(said);
    expect(text.includes(TOKEN)).toBe(said.startsWith("Nothing"));
  });

  test("is told from a cursor that is called a token", async () => {
    const paging = "  pagination: { type: cursor, items: rows, next: token, param: at }\n";
    const pages = [{ rows: [1], token: "second" }, { rows: [2], token: "third" }, { rows: [3] }];
    const { text } = await record(
      tool(paging),
      pages.map((json) => ({ json })),
    );
    expect(parse(text).tests[0].expect).toEqual({ items: [1, 2, 3] });
  });
});

test("the file keeps its mode", async () => {
  const api = await startServer();
  const cwd = writeProject({ [PATH]: tool("") });
  chmodSync(join(cwd, PATH), 0o600);
  await cli(["test", "--record"], { cwd, env: { API: api.url } });
  expect(readFileSync(join(cwd, PATH), "utf8")).toContain("response:");
  expect(statSync(join(cwd, PATH)).mode & 0o777).toBe(0o600);
});

test("a file in base64 that holds a secret is recorded so that it can still be read", async () => {
  const API_TOKEN = "tok9fK2mQ7xLp4Zr8Tw3";
  const execution = '  auth: { type: bearer, token: "${API_TOKEN}" }\noutput: { transform: $base64text(content) }\n';
  const content = btoa(`key=${API_TOKEN};port=5432`);
  const { status, text } = await record(tool(execution), { json: { content } }, { env: { API_TOKEN } });
  expect([status, parse(text).tests[0].expect]).toEqual([0, "key=[redacted];port=5432"]);
});

test("a face's test is recorded into its own file, with the variables of --env-file", async () => {
  const api = await startServer({ json: { id: 1 } });
  const face = "name: face\nextends: t\noutput: { transform: id }\ntests:\n  - name: one\n";
  const cwd = writeProject({ [PATH]: tool("", ""), "definitions/face.yaml": face, live: `API=${api.url}\n` });
  expect((await cli(["test", "--record", "--env-file", "live"], { cwd })).status).toBe(0);
  const [recorded] = parse(readFileSync(join(cwd, "definitions/face.yaml"), "utf8")).tests;
  expect(recorded).toEqual({ name: "one", response: { body: { id: 1 } }, expect: 1 });
  expect(readFileSync(join(cwd, PATH), "utf8")).toBe(tool("", ""));
});

test("no private key is recorded, whoever's it is", async () => {
  const body = "MIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg";
  const block = (label) => `-----BEGIN ${label}-----\n${body}\n-----END ${label}-----\n`;
  const manual = "It starts with -----BEGIN PRIVATE KEY----- and more";
  const json = {
    a: block("PRIVATE KEY"),
    b: JSON.stringify({ inner: block("OPENSSH PRIVATE KEY") }),
    c: encodeURIComponent(block("EC PRIVATE KEY")),
    d: block("RSA PRIVATE KEY").split("\n-----END")[0],
    manual,
  };
  const { status, text } = await record(tool(""), { json });
  expect([status, text.includes(body.slice(20)), parse(text).tests[0].expect.manual]).toEqual([0, false, manual]);
});
