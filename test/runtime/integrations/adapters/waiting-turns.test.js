import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { fileTokenStore, withToolSearch } from "hermes-compile";
import { resumeAnthropicCalls, runAnthropicCalls, startAnthropicCalls } from "hermes-compile/anthropic";
import { compile } from "hermes-compile/compiler";
import { resumeGeminiCalls, runGeminiCalls, startGeminiCalls } from "hermes-compile/gemini";
import * as openai from "hermes-compile/openai";
import { expect, onTestFinished, test, vi } from "vitest";
import { webRealm } from "../../../support/bundle.js";
import { registryOf, root, run, sourcesOf, toolFiles, writeProject } from "../../../support/project.js";
import { codeRegistry } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

const { startChatCalls, resumeChatCalls } = openai;
const stored = (value) => JSON.parse(JSON.stringify(value));
const all = ({ questions }, answer = true) => Object.fromEntries(questions.map(({ id }) => [id, answer]));
const contentsOf = ({ results }) => results.map(({ content }) => JSON.parse(content));
const textOf = (args = {}) => (typeof args === "string" ? args : JSON.stringify(args));

const chat = (...calls) => ({
  role: "assistant",
  tool_calls: calls.map(([name, args], at) => ({ id: `c${at}`, function: { name, arguments: textOf(args) } })),
});
const responses = (...calls) => ({
  output: calls.map(([name, args], at) => ({
    type: "function_call",
    call_id: `c${at}`,
    name,
    arguments: textOf(args),
  })),
});
const anthropic = (...calls) => ({
  content: calls.map(([name, input], at) => ({ type: "tool_use", id: `c${at}`, name, input })),
});
const gemini = (...calls) => ({
  candidates: [{ content: { parts: calls.map(([name, args]) => ({ functionCall: { name, args } })) } }],
});

function mapStore(entries = new Map()) {
  let line = Promise.resolve();
  return {
    entries,
    get: async (key) => entries.get(key),
    set: async (key, value) => entries.set(key, value),
    lock(_, work) {
      const done = line.then(work);
      line = done.catch(() => {});
      return done;
    },
  };
}

const PNG = { mime_type: "image/png", base64: Buffer.from("\x89PNG picture", "latin1").toString("base64") };

/** Each `open()` stands for another process. */
function bank(tokenStore = mapStore()) {
  const log = [];
  const properties = { n: { type: "integer", default: 1 } };
  const tool = (name, more) => ({
    name,
    properties,
    handler({ n }) {
      log.push(`${name} ${n}`);
      return { n };
    },
    ...more,
  });
  const tools = [tool("note"), tool("pay", { confirm: true }), { name: "draw", readOnly: true, handler: () => PNG }];
  return { log, tokenStore, open: () => codeRegistry(tools, { tokenStore }) };
}

const post = (name, more) => ({
  name,
  parameters: { n: { type: "integer", default: 1 } },
  execution: { method: "POST", url: `\${API}/${name}/{{n}}` },
  ...more,
});
const PAY = post("pay", { confirm: true });
const BATCH = {
  name: "batch",
  parameters: { ns: { type: "array", items: { type: "integer" }, default: [2, 3] } },
  execution: {
    type: "steps",
    steps: [
      { id: "first", tool: "note" },
      { id: "each", tool: "pay", for_each: "args.ns", args: { n: "{{item}}" } },
    ],
  },
};

async function project() {
  const [api, tokenStore] = [await startServer(), mapStore()];
  const open = (tools, { env, ...options } = {}, files = {}) =>
    registryOf(tools, { tokenStore, env: { API: api.url, ...env }, ...options }, files);
  return { api, open, sent: () => api.requests.map(({ url }) => url) };
}

test.each([
  ["Chat", chat, startChatCalls, resumeChatCalls, openai.runChatCalls],
  ["Responses", responses, openai.startResponsesCalls, openai.resumeResponsesCalls, openai.runResponsesCalls],
  ["Anthropic", anthropic, startAnthropicCalls, resumeAnthropicCalls, runAnthropicCalls],
  ["Gemini", gemini, startGeminiCalls, resumeGeminiCalls, runGeminiCalls],
])(
  "%s: a resumed turn gives what an unbroken one does, and runs each call once",
  async (_, turnOf, start, resume, whole) => {
    const turn = turnOf(
      ["note"],
      ["draw"],
      ["pay", { n: "2" }],
      ["draw"],
      ["pay", { n: 3 }],
      ["pay", { n: "x" }],
      ["note", { n: 4 }],
      ["pay"],
    );
    const { log, open } = bank();
    const waiting = stored(await start(open(), turn));
    expect(log).toEqual(["note 1"]);
    expect(waiting.questions).toMatchObject([2, 3, 1].map((n) => ({ tool: "pay", args: { n } })));
    const done = await resume(open(), waiting.state, { ...all(waiting), [waiting.questions[1].id]: false });
    expect(log).toEqual(["note 1", "pay 2", "note 4", "pay 1"]);
    expect(done).toEqual({ results: await whole(bank().open(), turn, { approve: ({ args }) => args.n !== 3 }) });
  },
);

test("a turn with nothing to ask, or one that was cut, gives results at once", async () => {
  const { log, open, tokenStore } = bank();
  expect(contentsOf(await startChatCalls(open(), chat(["note"])))).toEqual([{ n: 1 }]);
  expect(await startChatCalls(open(), chat())).toEqual({ results: [] });
  const cut = await startChatCalls(open(), { message: chat(["note"], ["pay"]), finish_reason: "length" });
  expect(contentsOf(cut).map(({ code }) => code)).toEqual(["unfinished_turn", "unfinished_turn"]);
  expect([log, tokenStore.entries.size]).toEqual([["note 1"], 0]);
});

test("of four processes that resume one state at once, one runs it", async () => {
  const api = await startServer();
  const { files } = compile(sourcesOf(toolFiles([post("note"), PAY])), { output: "registry.mjs" });
  const cwd = writeProject({
    ...files,
    "resume.mjs": `
      import { fileTokenStore } from "hermes-compile";
      import { resumeChatCalls } from "hermes-compile/openai";
      import { createRegistry } from "./registry.mjs";
      const registry = createRegistry({ tokenStore: fileTokenStore(".") });
      const resuming = resumeChatCalls(registry, ...JSON.parse(process.argv[2]));
      console.log(await resuming.then(({ results }) => String(results.length), ({ code }) => code));
      await registry.close();`,
  });
  const env = { API: api.url };
  const registry = await registryOf([post("note"), PAY], { env, tokenStore: fileTokenStore(cwd) });
  const waiting = await startChatCalls(registry, chat(["note"], ["pay"]));
  const args = ["resume.mjs", JSON.stringify([waiting.state, all(waiting)])];
  const ends = await Promise.all([1, 2, 3, 4].map(() => run(process.execPath, args, { cwd, env })));
  expect(ends.map(({ stdout }) => stdout.trim()).sort()).toEqual(["2", ...Array(3).fill("already_resumed")]);
  expect(api.requests.map(({ url }) => url)).toEqual(["/note/1", "/pay/1"]);
});

test("a resume that is refused runs nothing, and leaves the turn to be resumed", async () => {
  const { log, open, tokenStore } = bank();
  const waiting = await startChatCalls(open(), chat(["pay"], ["pay", { n: 2 }]));
  const other = await startChatCalls(open(), chat(["pay", { n: 999 }]));
  const [{ state }, yes] = [waiting, all(waiting)];
  const refuses = (code, ...args) => expect(resumeChatCalls(open(), ...args)).rejects.toMatchObject({ code });
  for (const sealed of [other.state.sealed, state.sealed.slice(0, -4), "", "%"])
    await refuses("invalid_state", { ...state, sealed }, yes);
  for (const bad of [null, JSON.stringify(state), waiting, { ...state, version: 2 }])
    await refuses("invalid_state", bad, yes);
  await refuses("unknown_turn", { ...state, id: "other" }, yes);
  for (const bad of [undefined, true, {}, all(other), all(waiting, "yes"), { [waiting.questions[0].id]: true }])
    await refuses("invalid_answers", state, bad);
  await expect(resumeAnthropicCalls(open(), state, yes)).rejects.toThrow("is for resumeChatCalls");
  await expect(resumeChatCalls(bank().open(), state, yes)).rejects.toMatchObject({ code: "unknown_turn" });
  await expect(resumeChatCalls(open(), state, yes, { signal: AbortSignal.abort() })).rejects.toThrow("aborted");
  vi.spyOn(tokenStore, "set").mockRejectedValueOnce(new Error("It is down"));
  await refuses("unavailable", state, yes);
  expect(log).toEqual([]);
  waiting.questions[0].args.n = 5;
  await resumeChatCalls(open(), state, yes);
  expect(log).toEqual(["pay 1", "pay 2"]);
});

test("only the context that stopped a turn can resume it, however that context is given", async () => {
  const { open, sent } = await project();
  const pay = { ...PAY, execution: { method: "POST", url: "${API}/{{@context.user}}" } };
  const registry = await open(pay, {}, { "toolsets.yaml": { context: { user: { type: "string" } } } });
  const ada = { context: { user: "ada" } };
  const waiting = await startChatCalls(withToolSearch(registry.select(ada)), chat(["tool_call", { name: "pay" }]));
  expect(waiting.questions).toEqual([{ id: expect.any(String), callId: "c0", tool: "pay", args: { n: 1 } }]);
  const resume = (options) => resumeChatCalls(withToolSearch(registry), waiting.state, all(waiting), options);
  for (const options of [undefined, { context: { user: "bob" } }])
    await expect(resume(options)).rejects.toMatchObject({ code: "wrong_context" });
  await resume(ada);
  expect(sent()).toEqual(["/ada"]);
});

test("a registry that cannot run the turn's calls leaves the turn to one that can", async () => {
  const { open, sent } = await project();
  const [registry, closed] = [await open([PAY, post("note")]), await open(PAY)];
  await closed.close();
  const unable = [await open(post("note")), await open(PAY, { env: { API: undefined } }), closed];
  const asItIs = (view) => view;
  for (const [present, other, call] of [
    [withToolSearch, asItIs, ["tool_call", { name: "pay" }]],
    [asItIs, withToolSearch, ["pay"]],
  ]) {
    const waiting = await startChatCalls(present(registry), chat(call));
    const resume = (on) => resumeChatCalls(on, waiting.state, all(waiting));
    await expect(resume(other(registry))).rejects.toMatchObject({ code: "wrong_registry" });
    for (const each of [...unable, registry.select({ disabledTools: ["pay"] })])
      await expect(resume(present(each))).rejects.toMatchObject({ code: "unavailable" });
    await resume(present(registry));
  }
  expect(sent()).toEqual(["/pay/1", "/pay/1"]);

  const waiting = await startChatCalls(registry, chat(["pay"], ["note"]));
  const refused = await resumeChatCalls(unable[0], waiting.state, all(waiting, false));
  expect([contentsOf(refused)[0].code, sent().at(-1)]).toEqual(["not_approved", "/note/1"]);
});

test("steps and loops are asked about once, before the first step", async () => {
  const { open, sent } = await project();
  const tools = [post("note"), PAY, BATCH];
  const waiting = await startChatCalls(await open(tools), chat(["batch"], ["batch", { ns: [9] }]));
  expect(waiting.questions).toMatchObject([{ tool: "batch", args: { ns: [2, 3] } }, { args: { ns: [9] } }]);
  expect(sent()).toEqual([]);
  await resumeChatCalls(await open(tools), waiting.state, { ...all(waiting), [waiting.questions[1].id]: false });
  expect(sent()).toEqual(["/note/1", "/pay/2", "/pay/3"]);
});

const OTHER_DEFAULT = { parameters: { n: { type: "integer", default: 7 } } };
const pinOf = (name) => ({
  "toolsets.yaml": {
    toolsets: { s: { description: "S.", tools: ["note", "pay", "batch"], config: { [`${name}.n`]: 7 } } },
  },
});

test.each([
  ["a default", "pay", [post("note"), { ...PAY, ...OTHER_DEFAULT }]],
  ["a default, with confirm gone", "pay", [post("note"), post("pay", OTHER_DEFAULT)]],
  ["a URL", "pay", [post("note"), { ...PAY, execution: { method: "DELETE", url: "${API}/all" } }]],
  ["a pin", "pay", [post("note"), PAY], { enabledToolsets: ["s"] }, pinOf("pay")],
  ["a step's default", "batch", [post("note", OTHER_DEFAULT), PAY]],
  ["a step's pin", "batch", [post("note"), PAY], { enabledToolsets: ["s"] }, pinOf("note")],
])("a yes does not hold after a change of %s", async (_, name, tools, options, files) => {
  const { open, sent } = await project();
  const waiting = await startChatCalls(await open([post("note"), PAY, BATCH]), chat([name]));
  const done = await resumeChatCalls(await open([...tools, BATCH], options, files), waiting.state, all(waiting));
  expect(contentsOf(done)).toMatchObject([{ code: "not_approved", error: expect.stringContaining("changed after") }]);
  expect(sent()).toEqual([]);
});

test("a yes survives a rotated secret and a new description, and nothing given out holds the secret", async () => {
  const { api, open } = await project();
  const parameters = { n: { type: "integer", format: "int64" }, memo: { type: "string" } };
  const pay = { ...PAY, parameters, execution: { ...PAY.execution, auth: { type: "bearer", token: "${API_TOKEN}" } } };
  const before = await open(pay, { env: { API_TOKEN: "first-secret-value" } });
  const waiting = await startAnthropicCalls(
    before,
    anthropic(["pay", { n: 9007199254740993n, memo: "first-secret-value" }], ["pay", '{"n":9007199254740995}']),
  );
  expect(waiting.questions.map(({ args }) => args.n)).toEqual(["9007199254740993", "9007199254740995"]);
  expect(JSON.stringify(waiting)).not.toContain("first-secret-value");
  const after = await open({ ...pay, description: "Pays." }, { env: { API_TOKEN: "second-secret-value" } });
  await resumeAnthropicCalls(after, stored(waiting.state), all(waiting));
  expect(api.requests).toMatchObject([
    { url: "/pay/9007199254740993", headers: { authorization: "Bearer second-secret-value" } },
    { url: "/pay/9007199254740995" },
  ]);
});

test("an alias is shown as the call that it makes, and a need that middleware brings stops the turn again", async () => {
  const { log, open } = bank();
  const registry = open();
  registry.alias("pay", { name: "pay_five", args: { n: 5 } });
  registry.use((call, next) => next(call.args.n === 100 ? { ...call, tool: "pay" } : call));
  const first = await startChatCalls(registry, chat(["pay_five"], ["note", { n: 100 }], ["pay"]));
  expect(first.questions).toMatchObject([{ tool: "pay", args: { n: 5 } }, { callId: "c2" }]);
  const second = await resumeChatCalls(registry, first.state, all(first));
  expect(second.questions).toMatchObject([{ callId: "c1", tool: "pay", args: { n: 100 } }]);
  expect(contentsOf(await resumeChatCalls(registry, second.state, all(second)))).toEqual([
    { n: 5 },
    { n: 100 },
    { n: 1 },
  ]);
  expect(log).toEqual(["pay 5", "pay 100", "pay 1"]);
});

test("a call that middleware has made write already is refused, as it would write again", async () => {
  const { log, open } = bank();
  const registry = open();
  registry.use(async (call, next) => (await next({ ...call, tool: "note" })) && next(call));
  expect(contentsOf(await startChatCalls(registry, chat(["pay"])))).toMatchObject([{ code: "not_approved" }]);
  expect(log).toEqual(["note 1"]);
});

test("the results of what ran are not lost to expiry, a failing store or a cancellation", async () => {
  const { log, open, tokenStore } = bank();
  const turn = chat(["note"], ["pay"], ["note"]);
  const ending = (code) => [{ n: 1 }, { code }, { code }];
  const waiting = await startChatCalls(open(), turn, { expiresInMs: 60_000 });
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => vi.useRealTimers());
  expect(contentsOf(await resumeChatCalls(open(), waiting.state, all(waiting)))).toMatchObject(ending("not_approved"));

  vi.spyOn(tokenStore, "set").mockRejectedValueOnce(new Error("It is down"));
  expect(contentsOf(await startChatCalls(open(), turn))).toMatchObject(ending("unavailable"));

  const [registry, stop] = [open(), new AbortController()];
  registry.use((call, next) => next(call).finally(() => call.tool === "pay" && stop.abort()));
  expect(contentsOf(await startChatCalls(registry, turn, stop))).toMatchObject(ending("cancelled"));
  expect(log).toEqual(["note 1", "note 1", "note 1"]);
});

test("a turn that could not wait is refused before its first call", async () => {
  const { log, open } = bank(null);
  const turn = chat(["note"], ["pay"]);
  await expect(startChatCalls(open(), turn)).rejects.toThrow("Give createRegistry a tokenStore");
  const { tools, invoke } = open();
  await expect(startChatCalls({ tools, invoke: (...call) => invoke(...call) }, turn)).rejects.toThrow("use middleware");
  await expect(startChatCalls(open(), turn, { expiresInMs: "1h" })).rejects.toThrow("expiresInMs");
  expect(log).toEqual([]);
});

test("the web build resumes a turn that Node stopped", async () => {
  const { api, open, sent } = await project();
  const tokenStore = mapStore();
  const waiting = await startChatCalls(await open(PAY, { tokenStore }), chat(["pay"]));
  const { files } = compile(sourcesOf(toolFiles(PAY)), { output: "registry.mjs" });
  const main = 'export * from "./registry.mjs"; export { resumeChatCalls } from "hermes-compile/openai";';
  const { outputFiles } = await build({
    absWorkingDir: writeProject({ ...files, "main.mjs": main }),
    entryPoints: ["main.mjs"],
    bundle: true,
    write: false,
    format: "iife",
    globalName: "web",
    platform: "neutral",
    conditions: ["workerd"],
    mainFields: ["module", "main"],
  });
  const realm = webRealm();
  runInNewContext(outputFiles[0].text, realm);
  const registry = realm.web.createRegistry({ tokenStore, env: { API: api.url } });
  onTestFinished(() => registry.close());
  expect(contentsOf(await realm.web.resumeChatCalls(registry, waiting.state, all(waiting)))).toEqual([{}]);
  expect(sent()).toEqual(["/pay/1"]);
});

test("a state and a ticket of version 1 still resume", async () => {
  const { waiting, entries, stoppedAt } = JSON.parse(
    readFileSync(join(root, "test/fixtures/frozen/turn-v1.json"), "utf8"),
  );
  vi.setSystemTime(stoppedAt);
  onTestFinished(() => vi.useRealTimers());
  const { log, open } = bank(mapStore(new Map(Object.entries(entries))));
  expect(contentsOf(await resumeChatCalls(open(), waiting.state, all(waiting)))).toEqual([
    { n: 1 },
    { n: 2 },
    { n: 3 },
  ]);
  expect(log).toEqual(["pay 2", "note 3"]);
});
