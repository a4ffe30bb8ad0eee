import { describe, expect, onTestFinished, test } from "vitest";
import { frozen } from "../../support/frozen.js";
import { startServer } from "../../support/server.js";

const REPLIES = {
  "GET /v1/health": () => ({ json: {} }),
  "GET /v1/stores/north/orders": ({ query }) => {
    const rows = (query.get("after") ? [3, 4] : [1, 2]).map((id) => ({ id, lines: [{ price: id }, { price: 10 }] }));
    return { json: { rows, next: query.get("after") ? null : "second" } };
  },
  "GET /v1/orders/a%2Fb": () => ({ json: { customer: 7, lines: [{ sku: "x", price: 1.5 }] } }),
  "GET /v1/orders/gone": ({ headers }) => ({ json: { ok: false, reason: `no access for ${headers.authorization}` } }),
  "POST /v1/orders": () => ({ json: { id: "new" } }),
  "POST /token": () => ({ json: { access_token: "access-token-1" } }),
  "POST /a/b%20c": () => ({ body: '<stored id="42"/>', headers: { "content-type": "text/xml" } }),
  "GET /page": () => ({ body: `<h1>Title</h1><p>${"word ".repeat(50)}</p>`, headers: { "content-type": "text/html" } }),
};

describe.each(frozen("v1").ways)("%s", (_, load) => {
  async function open(options) {
    const api = await startServer(
      (request) => REPLIES[`${request.method} ${request.path}`]?.(request) ?? { status: 404 },
    );
    const env = {
      SHOP_URL: api.url,
      SHOP_TOKEN: "shop-token-1234",
      BACKUP_URL: api.url,
      BACKUP_SECRET: "backup-secret-1",
    };
    const registry = (await load()).createRegistry({ env, onWarning() {}, ...options });
    onTestFinished(() => registry.close());
    return { api, registry, names: async () => (await registry.tools()).map(({ name }) => name) };
  }

  test("exports its schemas and toolsets", async () => {
    const { schemas, toolsets } = await load();
    expect(schemas.greet.description).toBe("Greet, in plain words.");
    expect(toolsets.north).toEqual(["get_order", "list_orders"]);
  });

  test("selects, overrides and explains", async () => {
    expect(await (await open({ platform: "cli" })).names()).toEqual(["get_order", "list_orders"]);
    expect(await (await open({ disabledToolsets: ["hermes-all"] })).names()).toEqual(["greet"]);
    const { registry } = await open();
    expect((await registry.tools()).find(({ name }) => name === "greet").description).toBe(
      "Greet. Also here: upload, get_order.",
    );
    expect(await registry.dispatch("greet")).toBe('"Hi"');
    expect((await registry.call("greet", { style: "long" })).error.code).toBe("invalid_arguments");
    expect((await registry.select({ env: {} }).explain("get_order")).reasons[0].code).toBe("missing_variable");
  });

  test("pins, encodes, pages and transforms", async () => {
    const { api, registry } = await open({ enabledToolsets: ["n"] });
    const args = { words: "it's", states: ["open", "paid"] };
    const { data } = await registry.call("list_orders", args);
    expect(data.items).toEqual([1, 2, 3].map((id) => ({ id, total: id + 10 })));
    expect((await registry.call("list_orders", { ...args, cursor: data.next_cursor })).data).toEqual({
      items: [{ id: 4, total: 14 }],
    });
    expect(Object.fromEntries(api.requests[1].query)).toEqual({
      filter: "kind = order AND note ~ 'it\\'s'",
      states: "open,paid",
    });
    expect(api.requests[0]).toMatchObject({
      path: "/v1/health",
      headers: { authorization: "Bearer shop-token-1234", "x-client": "frozen", "user-agent": "Frozen/1" },
    });
  });

  test("runs steps, with approval, and redacts errors", async () => {
    const { api, registry } = await open({ approve: () => true });
    expect((await registry.call("get_order", { id: "a/b" })).data).toEqual({ customer: 7, skus: ["x"], total: "1.50" });
    expect((await registry.call("reorder", { id: "a/b" })).data).toEqual({ id: "new" });
    expect(api.requests.at(-1).body).toBe(
      '{"customer":7,"note":"0:x;","lines":[{"sku":"x"}],"source":9007199254740993}',
    );
    expect(api.requests.at(-1).headers["idempotency-key"]).toHaveLength(36);
    expect((await registry.call("get_order", { id: "gone" })).error).toMatchObject({
      code: "api_error",
      message: expect.stringContaining("Bearer [redacted]"),
    });
  });

  test("takes the second alternative, with OAuth, a file and XML", async () => {
    const { api, registry } = await open();
    expect((await registry.call("upload", { path: "a/b c", text: "héllo" })).data).toBe("42");
    expect(api.requests[1].headers.authorization).toBe("Bearer access-token-1");
    expect(api.requests[1].body).toMatch(/filename="note.txt".*héllo/s);
  });

  test("guards a host from an argument, and keeps to the budget", async () => {
    const guarded = await open();
    expect((await guarded.registry.call("read_page", { url: `${guarded.api.url}/page` })).error.code).toBe("blocked");
    const { api, registry } = await open({ policy: { web: { allow_private_hosts: true } } });
    expect(JSON.parse(await registry.dispatch("read_page", { url: `${api.url}/page` }))).toEqual({
      truncated: true,
      preview: expect.stringMatching(/^# Title/),
    });
  });
});
