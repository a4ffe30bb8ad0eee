// Real processes under a low `ulimit -n`. The servers run in the test's own process.
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { compile } from "hermes-compile/compiler";
import { describe, expect, test } from "vitest";
import { root, run, sourcesOf, toolFiles, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const TOOLS = [
  { name: "get", execution: { url: "${API}/x", timeout: "100s", retry: false } },
  { name: "post", execution: { url: "${API}/x", timeout: "100s", retry: false, method: "POST" } },
  { name: "page", execution: { url: "${API}/page" }, output: { format: "html" } },
  { name: "open", parameters: { url: { type: "string", required: true } }, execution: { url: "{{url}}" } },
  { name: "limited", execution: { url: "${API}/x", rate_limit: { concurrency: 1 } } },
  { name: "checked", check: { url: "${API}/x" }, execution: { url: "${API}/x" } },
  { name: "interpreted", execution: { type: "expression" }, output: { transform: "$eval('1 + 1')" } },
  { name: "chain", execution: { type: "steps", steps: [{ id: "a", tool: "get" }] } },
  { name: "read", execution: { type: "file", op: "read", path: "note.txt" } },
  { name: "echo", execution: { type: "command", argv: ["echo", "hello"] } },
];

function projectWith(program) {
  const { files, diagnostics } = compile(sourcesOf(toolFiles(TOOLS)), { output: "registry.mjs" });
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return writeProject({
    ...files,
    "note.txt": "A note.",
    "main.mjs": `import { createRegistry } from "./registry.mjs";\n${program}`,
  });
}

async function runWithFiles(limit, cwd, env) {
  const line = `ulimit -n ${limit} && exec "$0" main.mjs`;
  const { status, stdout, stderr } = await run("sh", ["-c", line, process.execPath], { cwd, env });
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout);
}

const TALLY = `
  const tally = (results) =>
    results.reduce((counts, { error }) => ({ ...counts, [error?.message ?? "ok"]: (counts[error?.message ?? "ok"] ?? 0) + 1 }), {});`;

/** Uses every part that loads on first use. The guard refuses loopback, and Redis hangs up. */
const EVERY_PART = `
  import { telemetry, withToolSearch } from "hermes-compile";
  const registry = createRegistry({ redis: process.env.REDIS });
  const traced = createRegistry();
  traced.use(telemetry());
  const searching = withToolSearch(createRegistry());
  const brief = ({ error }) => (error ? \`\${error.code}: \${error.message}\` : "ok");
  const useEveryPart = async () =>
    (await Promise.all([
      ...["get", "page", "interpreted", "chain", "read", "echo", "checked"].map((name) => registry.call(name)),
      traced.call("get"),
      searching.call("tool_search", { query: "note" }),
      registry.call("open", { url: process.env.API }),
      registry.call("limited"),
    ])).map(brief);`;
const ALL_WORK = [
  ...Array(9).fill("ok"),
  expect.stringMatching(/^blocked: .* loopback/),
  expect.stringMatching(/^unavailable: .*Redis at .*(?:Connection is closed|ECONNRESET|EPIPE)/),
];

async function serversForEveryPart() {
  const api = await startServer(({ path }) => (path === "/page" ? { body: "<h1>Hello</h1>" } : { json: 1 }));
  const redis = await startServer();
  redis.server.on("connection", (socket) => socket.destroy());
  return { API: api.url, REDIS: redis.url.replace("http", "redis") };
}

describe.skipIf(process.platform === "win32")("with few open files allowed", () => {
  test.each(["directly", "through a proxy"])("5,000 calls at once all succeed %s", async (way) => {
    const api = await startServer({ json: 1 });
    const directory = projectWith(`${TALLY}
      const registry = createRegistry();
      const calls = Array.from({ length: 5000 }, (_, index) => registry.call(index % 2 ? "get" : "post"));
      console.log(JSON.stringify(tally(await Promise.all(calls))));`);
    const env = way === "directly" ? { API: api.url } : { API: "http://api.test", HTTP_PROXY: api.url };
    expect(await runWithFiles(1024, directory, env)).toEqual({ ok: 5000 });
    expect([api.requests.length, api.connections]).toEqual([5000, 256]);
  });

  test("calls to 1,500 origins all succeed, and their idle connections make way", async () => {
    const proxy = await startServer({ json: 1 });
    proxy.server.keepAliveTimeout = 600_000;
    const directory = projectWith(`${TALLY}
      const registry = createRegistry({ env: { HTTP_PROXY: process.env.HTTP_PROXY }, policy: { web: { allow_private_hosts: true } } });
      const calls = Array.from({ length: 1500 }, (_, index) => registry.call("open", { url: \`http://h\${index}.test/\` }));
      console.log(JSON.stringify(tally(await Promise.all(calls))));`);
    expect(await runWithFiles(1024, directory, { HTTP_PROXY: proxy.url })).toEqual({ ok: 1500 });
  });

  // With `late`, the descriptors run out only after the loads have begun.
  test.each([
    ["none is free", { spare: 0 }],
    ["one is free", { spare: 1 }],
    ["nine are free", { spare: 9 }],
    ["they run out while the validator loads", { spare: 0, late: true }],
    ["they run out while the executors load", { spare: 0, late: true, warm: true }],
  ])("every part loads on a later call, if at first %s", async (_, { spare, late, warm }) => {
    const directory = projectWith(`${EVERY_PART}
      import { closeSync, openSync } from "node:fs";
      if (${warm}) await registry.call("open", {});
      const early = ${late} && useEveryPart();
      if (early) for (let turn = 0; turn < 100; turn++) await null;
      const held = [];
      try {
        for (;;) held.push(openSync("main.mjs"));
      } catch {}
      for (const file of held.splice(0, ${spare})) closeSync(file);
      const first = await (early || useEveryPart());
      for (const file of held) closeSync(file);
      console.log(JSON.stringify([first, await useEveryPart()]));`);
    const [first, later] = await runWithFiles(256, directory, await serversForEveryPart());
    expect(first.join("\n")).toContain("EMFILE");
    expect(later).toEqual(ALL_WORK);
  });

  test("every part loads on a later call, if at first its files were missing", async () => {
    const directory = projectWith(`${EVERY_PART}
      import { renameSync } from "node:fs";
      await registry.call("open", {});
      await registry.explain("checked");
      const built = "node_modules/hermes-compile/dist";
      renameSync(built, "away");
      const first = await useEveryPart();
      renameSync("away", built);
      console.log(JSON.stringify([first, await useEveryPart()]));`);
    const copy = join(directory, "node_modules/hermes-compile");
    mkdirSync(copy, { recursive: true });
    for (const path of ["package.json", "dist/bundle"]) cpSync(join(root, path), join(copy, path), { recursive: true });
    symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
    const [first, later] = await runWithFiles(256, directory, await serversForEveryPart());
    expect(first[4]).toMatch(/^unavailable: A part of hermes-compile could not be loaded/);
    expect(later).toEqual(ALL_WORK);
  });
});
