// The shared calls. They run here and reach a runtime only through `call`, so a runner needs no test code.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { BYTES } from "./api.mjs";

export const gives = (result, data) => assert.deepEqual(result, { ok: true, data });

export function fails(result, code, words = /./) {
  assert.equal(result.error?.code, code, JSON.stringify(result));
  assert.match(result.error.message, words);
}

export const LOWERED = [
  { id: 2, name: "CD" },
  { id: 3, name: "EF" },
];
const INTERPRETED = ["0a-b1.00", "1c-d2.50", "2e-f3.00"];

/** A thread that was only abandoned would go on using a core. */
async function assertIdle({ cpuMs }) {
  await sleep(500);
  const before = await cpuMs();
  await sleep(1000);
  const used = (await cpuMs()) - before;
  assert.ok(used < 200, `It used ${used} ms of CPU in the second after.`);
}

const stopsRunaway = (tool, words) => async (session) => {
  fails(await session.call(tool), "transform_error", words);
  await assertIdle(session);
  gives(await session.call("interpreted"), INTERPRETED);
};

const refusesHost = (urlOf) => async (session) => {
  const url = urlOf(session.api);
  if (!url) return "skipped: /etc/hosts has no second name for loopback";
  fails(await session.call("visit", { url: `${url}/guarded` }), "blocked", /loopback/);
  assert.equal(session.api.counts["/guarded"], undefined);
};

async function refusesCut(call, encoding) {
  const { error } = await call("packed", { path: "cut", encoding });
  assert.match(`${error?.code}`, /invalid_response|network_error/, encoding);
}

/** Groups of checks. A runner names the groups that its platform lacks. */
export const CHECKS = {
  http: {
    "a lowered transform": async ({ call }) => gives(await call("lowered"), LOWERED),
    "an interpreted transform": async ({ call }) => gives(await call("interpreted"), INTERPRETED),
    "a body": async ({ call }) => gives(await call("send", { note: "é" }), { body: '{"note":"é"}', hasKey: false }),
    "a wrong argument": async ({ call }) => fails(await call("send", {}), "invalid_arguments", /note/),
    "paging by link": async ({ call }) => gives(await call("linked"), { items: [1, 2, 3] }),
    "paging that goes on from a cursor": async ({ call }) => {
      const { data } = await call("cursored");
      assert.deepEqual(data?.items, [1, 2, 3]);
      gives(await call("cursored", { cursor: data.next_cursor }), { items: [4] });
    },
    "OAuth, with a token that is replaced after a 401 and then kept": async ({ call, api }) => {
      gives(await call("private"), "in");
      gives(await call("private"), "in");
      assert.equal(api.counts["/token"], 2);
    },
    "a redirect": async ({ call }) => gives(await call("moved"), { body: "", hasKey: true }),
    "a redirect to another origin loses the secret": async ({ call }) =>
      gives(await call("moved_away"), { body: "", hasKey: false }),
    "a read is retried after a 503": async ({ call }) => gives(await call("flaky"), 3),
    "a read is retried after a broken connection": async ({ call }) => gives(await call("broken"), 2),
    "a write is not retried": async ({ call, api }) => {
      fails(await call("flaky_write"), "http_error", /503/);
      assert.equal(api.counts["/flaky-write"], 1);
    },
    "a timeout": async ({ call }) => fails(await call("stalled"), "timeout"),
    "gzip and Latin-1": async ({ call }) => gives(await call("compressed"), "café"),
    "a redirect to an address that is not ASCII": async ({ call }) => {
      gives(await call("moved_to", { word: "café", encoding: "utf8" }), "/where?caf%C3%A9");
      gives(await call("moved_to", { word: "日本", encoding: "utf8" }), "/where?%E6%97%A5%E6%9C%AC");
    },
    "each content encoding": async ({ call }) => {
      for (const encoding of ["br", "deflate", "x-gzip", "GZIP", "identity"])
        gives(await call("packed", { path: "packed", encoding }), "café");
    },
    "a reply that inflates past the limit": async ({ call }) => {
      for (const encoding of ["gzip", "deflate"])
        fails(await call("packed", { path: "bomb", encoding }), "response_too_large");
    },
    "a compressed reply that is cut short": async ({ call }) => {
      for (const encoding of ["gzip", "deflate"]) await refusesCut(call, encoding);
    },
    "an error's body": async ({ call }) => fails(await call("refused"), "http_error", /No such shelf/),
    "a binary reply": async ({ call }) => assert.equal((await call("bytes")).data?.base64, BYTES.toString("base64")),
    "a binary body": async ({ call }) =>
      gives(await call("send_bytes", { data: BYTES.toString("base64") }), BYTES.toString("base64")),
    XML: async ({ call }) => gives(await call("feed"), { feed: { book: [{ "@id": "1", "#text": "Dune" }, "Emma"] } }),
    HTML: async ({ call }) => gives(await call("page"), "# Guide\n\nStart **here**."),
  },
  brotli: { "a Brotli reply that is cut short": ({ call }) => refusesCut(call, "br") },
  tls: {
    "a trusted certificate": async ({ call }) => gives(await call("trusted"), "reached"),
    "an unknown certificate is refused": async ({ call }) => fails(await call("untrusted"), "network_error", /cert/i),
  },
  guard: {
    "the guard refuses a loopback address": refusesHost(({ url }) => url),
  },
  lookups: {
    "the guard refuses a name as it dials": refusesHost(({ aliasUrl }) => aliasUrl),
    "the guard refuses a name as it dials with TLS": refusesHost(({ aliasUrl }) => aliasUrl?.replace("http", "https")),
  },
  local: {
    "a file is written and found": async ({ call }) => {
      gives(await call("save", { name: "plan", note: "Rest." }), { path: "notes/plan", bytes: 5 });
      gives(await call("find", { pattern: "R.st" }), { matches: [{ path: "notes/plan", line: 1, text: "Rest." }] });
    },
    "a file stays in its folder": async ({ call }) => fails(await call("save", { name: "../x", note: "x" }), "blocked"),
    "a search that backtracks is stopped": async ({ call }) => {
      await call("save", { name: "long", note: `${"a".repeat(30)}!\n`.repeat(1000) });
      fails(await call("find", { pattern: "^(a|aa)+\\1$" }), "invalid_arguments", /simpler/);
    },
    "a sandboxed script calls a tool, and sees no file outside": async ({ call }) => {
      const code = `echo 'lowered {}' >&3; head -n 1 <&3; test -e '${fileURLToPath(import.meta.url)}'`;
      gives(await call("confined", { code }), { exit_code: 1, stdout: `${JSON.stringify(LOWERED)}\n`, stderr: "" });
    },
    "a command": async ({ call }) =>
      gives(await call("shout", { note: "hey" }), { exit_code: 0, stdout: "HEY", stderr: "" }),
    "a command's timeout": async ({ call }) => fails(await call("linger"), "timeout"),
  },
  limits: {
    "an endless transform is stopped": stopsRunaway("endless", /limit of/),
    "endless recursion is stopped": stopsRunaway("recursing", /limit of/),
    "an argument that makes its pattern backtrack is refused": async ({ call }) =>
      fails(await call("patterned", { word: `${"a".repeat(60)}!` }), "invalid_arguments", /word/),
    "a regex that backtracks is stopped": stopsRunaway("backtracking", /limit of/),
    "a transform that doubles a string is stopped": stopsRunaway("doubling", /more memory/),
    "a transform that hoards memory is stopped": stopsRunaway("hoarding", /more memory/),
    "garbage does not count as memory": async ({ call }) => gives(await call("littering"), 60),
  },
};
