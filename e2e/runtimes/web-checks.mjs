// What differs on the web platform, and what can go wrong when the requests to a Worker share a registry.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { fails, gives, LOWERED } from "./checks.mjs";

const unsupported =
  (tool, words) =>
  async ({ ask }) => {
    assert.match(JSON.stringify(await ask({ action: "explain", tool })), /"code":"unsupported_platform"/);
    assert.ok(!(await ask({ action: "list" })).includes(tool));
    fails(await ask({ tool }), "unavailable", words);
  };

const succeeds = (result) => assert.equal(result.ok, true, JSON.stringify(result));
const times = (count, make) => Promise.all(Array.from({ length: count }, make));

/** Each way for a request to end while work that it began is under way. */
const ENDINGS = {
  "answers first": (ask, request) => ask({ ...request, leaveAfterMs: 150 }),
  "cancels its call": (ask, request) => ask({ ...request, cancelAfterMs: 150 }),
  "loses its client": (ask, request) => assert.rejects(ask(request, AbortSignal.timeout(150))),
};
const SHARED = {
  "a token fetch": { tool: "slow_private" },
  "a check": { tool: "checked" },
  "a slot": { tool: "capped", args: { path: "slow" } },
  "a turn": { tool: "paced" },
  "an MCP handshake": { tool: "session_state" },
};

const survives =
  (end, call) =>
  async ({ ask }) => {
    const [waitedFor, cameLater] = [randomUUID(), randomUUID()].map((label) => ({ ...call, label }));
    const ended = Promise.all([end(ask, waitedFor), end(ask, cameLater), end(ask, cameLater)]);
    const waiters = sleep(60).then(() => times(2, () => ask(waitedFor)));
    const results = await Promise.all([waiters, ended.then(() => ask(cameLater))]);
    results.flat().forEach(succeeds);
  };

const byStart = (results) => results.map(({ data }) => data).sort((a, b) => a.start - b.start);

export const WEB_CHECKS = {
  defaults: {
    "a listing at module scope": async ({ ask }) => assert.ok((await ask({ action: "listedAtModuleScope" })) > 10),
    "a lowered transform needs no opt-in": async ({ ask }) => gives(await ask({ tool: "lowered" }), LOWERED),
    "XML needs no opt-in": async ({ ask }) => assert.equal((await ask({ tool: "feed" })).data?.feed.book[1], "Emma"),
    "HTML needs an opt-in": unsupported("page", /allowUnboundedWork/),
    "a page that was not expected needs it too": async ({ ask }) =>
      fails(await ask({ tool: "detected_page" }), "unavailable", /allowUnboundedWork/),
    "the interpreter needs an opt-in": unsupported("interpreted", /allowUnboundedWork/),
    "an endless transform is stopped": async ({ call }) => fails(await call("endless"), "transform_error"),
    "a command is unavailable": unsupported("shout", /runs a program/),
    "an MCP server on stdio is unavailable": unsupported("program_echo", /runs a program/),
    "SQL is unavailable": unsupported("read_notes", /no driver/),
    "a file tool is unavailable": unsupported("save", /needs files/),
    "an upload from a path is unavailable": unsupported("upload", /needs files/),
    "a host name from an argument needs an opt-in": async ({ ask, api }) => {
      if (!api.aliasUrl) return "skipped: /etc/hosts has no second name for loopback";
      const visit = (url, options) => ask({ tool: "visit", args: { url }, options });
      const options = { allowUncheckedHosts: true };
      fails(await visit(`${api.aliasUrl}/guarded`), "blocked", /allowUncheckedHosts/);
      fails(await visit(`${api.url}/guarded`, options), "blocked", /loopback/);
      assert.equal(api.counts["/guarded"], undefined);
      gives(await visit(`${api.aliasUrl}/secure`, options), "reached");
    },
    "redis and fileTokenStore are refused": async ({ ask, api }) => {
      const options = { redis: api.url.replace("http", "redis") };
      assert.match((await ask({ action: "list", options })).thrown, /redis needs sockets/);
      assert.match((await ask({ action: "fileTokenStore" })).thrown, /needs files/);
    },
    "arguments are repaired and checked, and a code tool runs": async ({ ask }) => {
      gives(await ask({ tool: "double", args: { n: "4" } }), 8);
      fails(await ask({ tool: "double", args: { n: 10 } }), "invalid_arguments", /9/);
      fails(await ask({ tool: "patterned", args: { word: `${"a".repeat(60)}!` } }), "invalid_arguments", /word/);
    },
    "each adapter lists and calls": async ({ ask }) => {
      for (const adapter of ["chat", "responses", "anthropic", "gemini", "aiSdk", "langChain", "agents"])
        assert.match(
          JSON.stringify(await ask({ action: "adapt", adapter, tool: "lowered" })),
          /"lowered".*CD.*EF/,
          adapter,
        );
    },
    "a redirect whose address Workers cannot show is refused": async ({ call }) =>
      fails(await call("moved_to", { word: "café", encoding: "latin1" }), "http_error", /not UTF-8/),
    "a header that Workers would encode differently is refused": async ({ call }) => {
      gives(await call("headed", { note: "cafe" }), "cafe");
      fails(await call("headed", { note: "café" }), "unavailable", /x-note/);
    },
    steps: async ({ ask }) => gives(await ask({ tool: "stepped" }), LOWERED),
  },
  requests: {
    "requests share one token fetch and one check": async ({ ask, api }) => {
      const label = randomUUID();
      const count = () => ["/slow-token", "/slow-check"].map((path) => api.counts[path] ?? 0);
      const before = count();
      for (const tool of ["slow_private", "checked", "slow_private", "checked"])
        (await times(4, () => ask({ tool, label }))).forEach(succeeds);
      assert.deepEqual(count(), [before[0] + 1, before[1] + 1]);
    },
    "requests share one MCP session, and it outlives those that leave": async ({ ask }) => {
      const request = { tool: "session_slow", label: randomUUID() };
      const results = await times(4, () => ask(request));
      for (const end of Object.values(ENDINGS)) {
        const [, during] = await Promise.all([end(ask, request), ask(request)]);
        results.push(during, await ask(request));
      }
      results.forEach(succeeds);
      assert.equal(new Set(results.map(({ data }) => data.id)).size, 1);
      assert.equal(await ask({ ...request, action: "close" }), "closed");
    },
    "requests share a cap on concurrency": async ({ ask }) => {
      const spans = byStart(await times(3, () => ask(SHARED["a slot"])));
      for (const at of [1, 2]) assert.ok(spans[at].start >= spans[at - 1].end, JSON.stringify(spans));
    },
    "a slow call keeps its slot": async ({ ask }) => {
      const order = [];
      const enter = (path) => ask({ tool: "capped", args: { path } }).then(({ ok }) => order.push(ok && path));
      await Promise.all([enter("slower"), sleep(200).then(() => enter("rows"))]);
      assert.deepEqual(order, ["slower", "rows"]);
    },
    "requests share a rate limit": async ({ ask }) => {
      const spans = byStart(await times(3, () => ask({ tool: "paced" })));
      assert.ok(spans[2].start - spans[0].start > 700, JSON.stringify(spans));
    },
    "requests share the interpreter": async ({ call }) => (await times(8, () => call("interpreted"))).forEach(succeeds),
    ...Object.fromEntries(
      Object.entries(SHARED).flatMap(([what, call]) =>
        Object.entries(ENDINGS).map(([how, end]) => [`the request with ${what} ${how}`, survives(end, call)]),
      ),
    ),
    "the last to leave a token fetch is not the request that began it": async ({ ask }) => {
      const request = { tool: "slow_private", label: randomUUID() };
      const first = ask({ ...request, cancelAfterMs: 100 });
      await sleep(40);
      fails(await ask({ ...request, cancelAfterMs: 150 }), "cancelled");
      fails(await first, "cancelled");
      succeeds(await ask(request));
    },
    "a refresh token's successor outlives its request only under waitUntil": async ({ ask }) => {
      const afterLeaving = async (waitUntil) => {
        const request = { tool: "rotating", options: { env: { REFRESH: randomUUID() } } };
        await ask({ ...request, leaveAfterMs: 150, waitUntil });
        return ask(request);
      };
      succeeds(await afterLeaving(true));
      fails(await afterLeaving(false), "http_error", /Put a new one in REFRESH/);
    },
    "one request closes the registry under another": async ({ ask }) => {
      const label = randomUUID();
      await ask({ tool: "slow_private", label, leaveAfterMs: 50 });
      const running = ask({ tool: "capped", args: { path: "stalled" }, label });
      await sleep(200);
      assert.equal(await ask({ action: "close", label }), "closed");
      fails(await running, "cancelled");
    },
  },
};
