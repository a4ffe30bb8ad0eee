// An expression must not be able to cut a secret into pieces that redaction no longer knows.
import { describe, expect, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { dataOf, expectError, httpTool } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";
import { text } from "../../support/services.js";

const API_TOKEN = "tok9fK2mQ7xLp4Zr8Tw3Vb6Nc1Hd5";
const env = { API_TOKEN };
const auth = { type: "bearer", token: "${API_TOKEN}" };
const echoed = { json: { text: `got ${API_TOKEN}` }, headers: { "x-echo": API_TOKEN } };
const CUT = "$substring(text, 0, 24)";
const shaping = (output, replies = echoed, execution = {}) =>
  httpTool({ execution: { auth, ...execution }, output }, { replies, env });

test.each([
  [CUT, "got [redacted]"],
  ["$uppercase(text)", "GOT [REDACTED]"],
  ["text ~> $uppercase", "GOT [REDACTED]"],
  ["text.$uppercase()", "GOT [REDACTED]"],
  ["$join($split(text, 'K'), ' ')", "got [redacted]"],
  ["($cut := $substring; $cut(text, 4, 20))", "[redacted]"],
  ["($substring)(text, 4, 20)", "[redacted]"],
  ["$lowercase($headers.`x-echo`)", "[redacted]"],
  ["$eval('$lowercase(text)')", "got [redacted]"],
])("%s works on redacted text", async (transform, expected) => {
  expect(await dataOf((await shaping({ transform })).call())).toBe(expected);
});

test.each(["$base64decode", "$base64text"])("a file in base64 can still be read by %s", async (decode) => {
  const content = btoa(`first line\nkey=${API_TOKEN}\nlast line`).replace(/.{20}/g, "$&\n");
  const { call } = await shaping({ transform: `$uppercase(${decode}(content))` }, { json: { content } });
  expect(await dataOf(call())).toBe("FIRST LINE\nKEY=[REDACTED]\nLAST LINE");
});

test.each([
  [{ error_when: `$contains(text, "${API_TOKEN.slice(3, 9)}")`, error_message: CUT }, "api_error"],
  [{ transform: `$number(${CUT})` }, "transform_error"],
])("the message of %j holds no piece", async (output, code) => {
  await expectError((await shaping(output)).call(), code, "got [redacted]");
});

test.each([
  [{ items: "rows" }, CUT],
  [{ items: `rows.{ "text": ${CUT} }` }, "text"],
])("paging by %j follows a secret token, and shows no piece of it", async (paging, transform) => {
  const pagination = { type: "cursor", next: "next", param: "after", ...paging };
  const replies = [{ json: { rows: [echoed.json], next: API_TOKEN } }, { json: { rows: [] } }];
  const { api, call } = await shaping({ transform }, replies, { pagination });
  expect(await dataOf(call())).toEqual({ items: ["got [redacted]"] });
  expect(api.requests[1].query.get("after")).toBe(API_TOKEN);
});

describe.each([
  ["one reply", {}, echoed, "{{steps.read}}", "read"],
  [
    "pages",
    { pagination: { type: "link" } },
    { json: [echoed.json] },
    { $expr: "steps.read.items[0]" },
    "read.items[0]",
  ],
])("a step that cuts a secret in %s", (_, execution, reply, piece, path) => {
  async function registryWith(transform) {
    const api = await startServer([reply, { json: 1 }]);
    const steps = [
      { id: "read", tool: "read" },
      { id: "use", tool: "use", args: { piece } },
    ];
    const tools = [
      { name: "read", execution: { url: "${API}/x", auth, ...execution }, output: { transform: CUT } },
      { name: "use", parameters: { piece: text }, execution: { url: "${API}/y", params: { piece: "{{piece}}" } } },
      { execution: { type: "steps", steps }, output: { transform } },
    ];
    return { api, registry: await registryOf(tools, { env: { ...env, API: api.url } }) };
  }

  test.each([false, true])("hands the real piece to the next step only (middleware: %s)", async (hasMiddleware) => {
    const { api, registry } = await registryWith(path);
    const seen = [];
    if (hasMiddleware)
      registry.use(async (call, next) => {
        seen.push(await next(call));
        return seen.at(-1);
      });
    expect(await dataOf(registry.call("t"))).toBe("got [redacted]");
    expect(api.requests[1].query.get("piece")).toBe(`got ${API_TOKEN.slice(0, 20)}`);
    expect(JSON.stringify(seen)).not.toContain(API_TOKEN.slice(3, 12));
  });

  test("shows none of it through an alias", async () => {
    const { registry } = await registryWith(`$uppercase(${path})`);
    registry.alias("t", { name: "other" });
    expect(await dataOf(registry.call("other"))).toBe("GOT [REDACTED]");
  });
});

test("so can base64 within an address", async () => {
  const url = `data:text/plain;base64,${btoa(`key=${API_TOKEN};end`)}`;
  const { call } = await shaping({ transform: '$base64text($substringAfter(url, ","))' }, { json: { url } });
  expect(await dataOf(call())).toBe("key=[redacted];end");
});

test.each([
  [{ error_when: `$number(${CUT}) > 0` }, {}],
  [{}, { pagination: { type: "cursor", items: "[]", param: "after", next: `$number(${CUT})` } }],
])("an expression that sees real values quotes none when it fails (%#)", async (output, execution) => {
  const { message } = await expectError((await shaping(output, echoed, execution)).call(), "transform_error", "secret");
  expect(message).not.toContain(API_TOKEN.slice(3, 12));
});

describe("between steps", () => {
  async function passing({ transform, value, type = "string", reply = echoed, shown = "use" }) {
    const api = await startServer([reply, { json: 1 }]);
    const steps = [
      { id: "read", tool: "read" },
      { id: "use", tool: "use", args: { value } },
    ];
    const tools = [
      { name: "read", execution: { url: "${API}/x", auth }, output: { transform } },
      {
        name: "use",
        parameters: { value: { type, required: true } },
        execution: { url: "${API}/y", params: { value: "{{value}}" } },
        output: { transform: "$args.value" },
      },
      { execution: { type: "steps", steps }, output: { transform: shown } },
    ];
    const registry = await registryOf(tools, { env: { ...env, API: api.url } });
    return { registry, sent: () => api.requests[1].query.get("value") };
  }

  test.each([
    [{ transform: "$lowercase(text)", value: "{{steps.read}}" }],
    [{ transform: "text", value: { $expr: "$lowercase(steps.read)" } }],
  ])("a piece that a later step gives back is redacted: %j", async (setup) => {
    const { registry, sent } = await passing(setup);
    expect([await dataOf(registry.call("t")), sent()]).toEqual(["got [redacted]", `got ${API_TOKEN.toLowerCase()}`]);
    await expectError(
      (await passing({ ...setup, type: "integer" })).registry.call("t"),
      "invalid_arguments",
      "[redacted]",
    );
  });

  test("a random value is shown as it was sent", async () => {
    const transform = '{ "id": $string($random()), "text": $uppercase(text) }';
    const { registry, sent } = await passing({ transform, value: "{{steps.read.id}}", shown: "read" });
    expect(await dataOf(registry.call("t"))).toEqual({ id: sent(), text: "GOT [REDACTED]" });
  });

  test.each([
    ["adds a field", (data) => ({ ...data, at: 1 })],
    ["drops an item", (data) => ({ rows: data.rows.slice(1) })],
  ])("middleware that %s does not send the marker on", async (_, change) => {
    const reply = { json: { rows: [{ id: 1 }, { id: 2, key: API_TOKEN }] } };
    const { registry, sent } = await passing({
      transform: "$",
      value: { $expr: "steps.read.rows[id = 2].key" },
      reply,
    });
    registry.use(async (call, next) => {
      const result = await next(call);
      return call.tool === "read" ? { ok: true, data: change(result.data) } : result;
    });
    expect([await dataOf(registry.call("t")), sent()]).toEqual(["[redacted]", API_TOKEN]);
  });
});
