// The tools of `add hermes`, under a toolsets.yaml in Hermes Agent's spelling.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { hasBubblewrap, STOCK, workspace } from "./support/local.js";
import { cli, diagnosticsOf, loadModule, root, writeProject } from "./support/project.js";
import { dataOf, expectError, offeredBy } from "./support/runtime.js";
import { startServer } from "./support/server.js";

const SLOW = { timeout: 60_000 };
const TOOLSETS = `
tools:
  sandbox: true
  sandbox_type: "bubblewrap"
  code_execution: { max_time: 20, max_memory: "1GB", allowed_languages: [javascript, bash], network_access: false }
  filesystem: { allowed_paths: ["."], denied_paths: ["private"], allow_delete: false, max_file_size: "9MB" }
  web: { rate_limit: 600, blocked_domains: [], user_agent: "Agent/2" }
toolsets:
  site:
    tools: [fs_read, fs_write, fs_search, code_node, code_shell, process_run, code_python, csv_process, web_search]
    config:
      fs_write.allowed_extensions: [".css"]
      csv_process.allowed_extensions: [".csv"]
      code_shell.allowed_commands: ["echo"]
      process_run.allowed_commands: ["ls"]
  lacking:
    tools: [code_node, json_parse]
    config: { code_node.packages: ["not-installed-here"] }
  office:
    tools: [web_scrape, db_query, vision_analyze, image_generate, voice_tts, email_send]
`;

const definitions = readdirSync(join(root, "definitions"), { recursive: true })
  .filter((path) => /^(?:hermes|database)\W.*\.yaml$/.test(path))
  .map((path) => [`definitions/${path}`, readFileSync(join(root, "definitions", path))]);
let loaded;

async function hermes({ files, ...options } = {}) {
  loaded ??= loadModule({ ...STOCK, ...Object.fromEntries(definitions), "toolsets.yaml": TOOLSETS });
  const folder = workspace(files);
  const registry = (await loaded).createRegistry({ cwd: folder.cwd, env: {}, ...options });
  onTestFinished(() => registry.close());
  return { ...folder, registry, call: (name, args) => registry.call(name, args) };
}

describe("the configuration", () => {
  test("compiles without a warning after init and add hermes", SLOW, async () => {
    const directory = writeProject();
    for (const args of [["init"], ["add", "hermes"]]) await cli([...args, "-C", directory]);
    writeFileSync(join(directory, "toolsets.yaml"), TOOLSETS);
    const { status, stderr } = await cli(["check", "--strict", "-C", directory]);
    expect(status, stderr).toBe(0);
  });

  const tool = (more) => ({ "definitions/t.yaml": { name: "t", description: "A tool.", ...more } });
  const parsing = { type: "file", op: "parse" };
  test.each([
    [{ "toolsets.yaml": { tools: { sandbox: true }, policy: { sandbox: false } } }, "conflicting_keys"],
    [{ "toolsets.yaml": { tools: { sandboxed: true } } }, "unknown_key"],
    [tool({ execution: { ...parsing, path: "a" } }), "missing_key"],
    [tool({ execution: parsing, output: { format: "json" } }), "missing_key"],
    [tool({ execution: { url: "https://a.test" }, output: { save_base64: "a" } }), "missing_key"],
    [
      tool({ execution: { type: "sql", database: "sqlite:a", query: { postgres: "select 1", mysql: "select 1" } } }),
      "missing_key",
    ],
  ])("refuses %j", (files, code) => {
    expect(
      diagnosticsOf({ ...tool({ execution: { url: "https://a.test" } }), ...files }).map((found) => found.code),
    ).toEqual([code]);
  });

  test("limits the files", async () => {
    const { call } = await hermes({
      enabledToolsets: ["site"],
      files: { "private/a.csv": "a\n1\n", "a.txt": "a\n1\n" },
    });
    await dataOf(call("fs_write", { path: "a.css", content: "" }));
    await expectError(call("fs_write", { path: "a.js", content: "" }), "blocked", ".css");
    await expectError(call("csv_process", { path: "private/a.csv" }), "blocked");
    await expectError(call("csv_process", { path: "a.txt" }), "blocked", ".csv");
  });

  test.skipIf(!hasBubblewrap)("limits languages, commands and packages", SLOW, async () => {
    const { call } = await hermes({ enabledToolsets: ["site"] });
    await expectError(call("code_python", { code: "1" }), "unavailable", "language");
    expect((await dataOf(call("code_shell", { code: "echo 'a  b'\n" }))).stdout).toBe("a  b\n");
    for (const code of ["ls", "echo a; ls", "echo a\nls", "echo $(ls)"])
      await expectError(call("code_shell", { code }), "blocked", "only echo");
    await expectError(call("process_run", { command: "echo" }), "blocked", "only ls");
    const script = 'console.log(fs_write({ path: "a.js", content: "" }).code)';
    expect((await dataOf(call("code_node", { code: script }))).stdout).toBe("blocked\n");
    expect(await offeredBy((await hermes({ enabledToolsets: ["lacking"] })).registry)).toEqual(["json_parse"]);
    const free = await hermes();
    expect((await dataOf(free.call("code_shell", { code: "for n in 1 2; do\necho $n\ndone" }))).stdout).toBe("1\n2\n");
  });
});

describe("csv_process and json_parse", () => {
  const text = "name,n,day,a.b\nx,9,2024-01-31 10:00,1\ny, 10,2024-02-01,2\nx,,,3\nz,-.5,2023-12-01,4\n";
  const csv = async (args) => (await hermes()).call("csv_process", { text, ...args });
  const json = async (value, args) => (await hermes()).call("json_parse", { text: JSON.stringify(value), ...args });

  test.each([
    [{ column: "n", op: "gt", value: "9" }, "2"],
    [{ column: "n", op: "lt", value: 0 }, "4"],
    [{ column: "n", value: 10 }, "2"],
    [{ column: "n", op: "ne", value: 10 }, "134"],
    [{ column: "n", op: "empty" }, "3"],
    [{ column: "day", op: "lte", value: "2024-01-31" }, "14"],
    [{ column: "name", op: "contains", value: "x" }, "13"],
    [{ column: "name", value: '" or true or "' }, ""],
  ])("filters by %j", async (condition, kept) => {
    const { rows } = await dataOf(csv({ where: [condition], columns: ["a.b"] }));
    expect(rows).toEqual([...kept].map((id) => ({ "a.b": id })));
  });

  test.each([
    [{ columns: ["nme"] }, 'no column "nme". The first row has: name, n, day, a.b'],
    [{ group_by: ["constructor"] }, 'no column "constructor"'],
    [{ sum: ["$sum(n)"] }, 'no column "$sum(n)"'],
    [{ where: [{ column: "name", value: "q" }], sum: ["m"] }, 'no column "m"'],
    [{ where: [{ column: "N", value: 1 }] }, 'no column "N"'],
    [{ sum: ["n"] }, '"n" is empty in row 3'],
    [{ text: 'n\n1\n"1,200"\n', sum: ["n"] }, 'has "1,200" in row 2'],
    [{ text: "n\n0x10\n", sum: ["n"] }, 'has "0x10" in row 1'],
    [{ text: "n\n9007199254740993\n", sum: ["n"] }, "too large"],
    [{ where: [{ column: "name", op: "gt", value: 1 }] }, 'has "x" in row 1'],
    [{ where: [{ column: "n", op: "gt", value: "1,000" }] }, "is neither"],
    [{ where: [{ column: "n" }] }, "needs a value"],
  ])("names what is wrong with %j", (args, cause) => expectError(csv(args), "transform_error", cause));

  test("sums what is left, and nothing as zero", async () => {
    const sum = async (condition) => (await dataOf(csv({ where: [condition], sum: ["n"] }))).rows;
    expect(await sum({ column: "n", op: "not_empty" })).toEqual([{ count: 3, sum: { n: 18.5 } }]);
    expect(await sum({ column: "name", value: "q" })).toEqual([{ count: 0, sum: { n: 0 } }]);
  });

  test("adds 20,000 amounts exactly, and gives rows in parts", SLOW, async () => {
    const many = `k,n\n${"a,0.07\nb,19.99\n".repeat(10_000)}`;
    const { rows } = await dataOf(csv({ text: many, group_by: ["k"], sum: ["n"] }));
    expect(rows.map(({ sum }) => sum.n)).toEqual([700, 199_900]);
    const part = await dataOf(csv({ text: many, offset: 1, limit: 1 }));
    expect(part).toEqual({ total_rows: 20_000, next_offset: 2, rows: [{ k: "b", n: "19.99" }] });
  });

  test.each([[null], [0], ["a"], [{}], [[1]], [[[1]]], [[[1, 2], [3]]], [{ a: [{ b: 1 }] }]])(
    "keeps the shape of %j",
    async (value) => {
      expect(await dataOf(json(value))).toEqual({ value });
      expect(await dataOf(json({ a: [0, value] }, { at: "a.1" }))).toEqual({ value });
      expect(await dataOf(json([value, 0], { at: "0" }))).toEqual({ value });
      expect((await dataOf(json([{ value, b: 1 }], { columns: ["value"] }))).rows).toEqual([{ value }]);
      expect((await dataOf(json([{ value }, { value }], { group_by: ["value"] }))).rows).toEqual([
        { group: { value }, count: 2 },
      ]);
    },
  );

  test("keeps groups apart that look alike", async () => {
    const keys = [1, "1", 1234567890123456, 1234567890123457, "", null];
    const { rows } = await dataOf(
      json(
        keys.map((k) => ({ k })),
        { group_by: ["k"] },
      ),
    );
    expect(rows.map(({ group }) => group.k)).toEqual(keys);
  });

  test("takes a file however it was saved, or a text, and not both", async () => {
    const { call } = await hermes({ files: { "a.json": Buffer.from('\ufeff{"a": "é"}', "utf16le") } });
    expect(await dataOf(call("json_parse", { path: "a.json", at: "a" }))).toEqual({ value: "é" });
    await expectError(call("json_parse", { path: "a.json", text: "1" }), "invalid_arguments", "path", "not both");
    await expectError(call("json_parse", { text: '{"a": 1,}' }), "invalid_response", "position 8");
  });
});

describe("against a server", () => {
  const PNG = Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.alloc(2 ** 20, 0xfb)]);

  async function office(replies, options) {
    const { url, requests } = await startServer(replies);
    const env = {
      OPENAI_BASE_URL: url,
      OPENAI_API_KEY: "key-0123456789",
      RESEND_BASE_URL: url,
      RESEND_API_KEY: "re_0123456789",
      EMAIL_FROM: "a@example.com",
    };
    return { ...(await hermes({ env, enabledToolsets: ["office"], ...options })), requests };
  }

  test("a picture is saved, and sent back byte for byte", async () => {
    const base64 = PNG.toString("base64");
    const { call, at, requests } = await office([
      { json: { data: [{ b64_json: base64 }] } },
      { json: { choices: [{ message: { content: "A dot" }, finish_reason: "length" }] } },
    ]);
    const saved = await dataOf(call("image_generate", { prompt: "A dot", path: "art/a.png" }));
    expect(saved).toEqual({ path: "art/a.png", bytes: PNG.length });
    expect(readFileSync(at("art/a.png")).equals(PNG)).toBe(true);
    expect(await dataOf(call("vision_analyze", { path: "art/a.png" }))).toEqual({ answer: "A dot", truncated: true });
    expect(requests[1].body.includes(`"data:image/png;base64,${base64}"`)).toBe(true);
    expect(requests[1].headers).toMatchObject({ authorization: "Bearer key-0123456789", "user-agent": "Agent/2" });
  });

  test.each([
    [{ json: { data: [{ b64_json: "no base64!" }] } }, "invalid_response"],
    [{ json: { data: [] } }, "invalid_response"],
    [{ status: 400, json: { error: { message: "Refused" } } }, "http_error"],
  ])("the older picture stays after %j", async (reply, code) => {
    const { call, read, at } = await office(reply, { files: { "art/a.png": "old" } });
    await expectError(call("image_generate", { prompt: "A dot", path: "art/a.png" }), code);
    expect([read("art/a.png"), readdirSync(at("art"))]).toEqual(["old", ["a.png"]]);
  });

  test("nothing is sent for a denied path", async () => {
    const { call, requests } = await office(undefined, { files: { "private/a.png": PNG } });
    await expectError(call("vision_analyze", { path: "private/a.png" }), "blocked");
    await expectError(call("image_generate", { prompt: "A", path: "private/a.png" }), "blocked");
    await expectError(call("voice_tts", { text: "A", path: "private/a.mp3" }), "blocked");
    expect(requests).toEqual([]);
  });

  test("sound is saved, and a message is not", async () => {
    const sound = Buffer.from([0xff, 0xfb, 0, 1]);
    const { call, at } = await office([
      { headers: { "content-type": "audio/mpeg" }, body: sound },
      { json: { error: "Busy" } },
    ]);
    await dataOf(call("voice_tts", { text: "Hello", path: "a.mp3" }));
    expect(readFileSync(at("a.mp3"))).toEqual(sound);
    await expectError(call("voice_tts", { text: "Hello", path: "b.mp3" }), "api_error", "Busy");
    expect(existsSync(at("b.mp3"))).toBe(false);
  });

  test.each([true, false])("mail is sent only if approved: %s", async (answer) => {
    const { call, requests } = await office({ json: { id: "e1" } }, { approve: () => answer });
    const { ok } = await call("email_send", { to: "b@example.com", subject: "Hi", body: "Text" });
    const mail = { from: "a@example.com", to: ["b@example.com"], subject: "Hi", text: "Text" };
    expect([ok, requests.map(({ body }) => JSON.parse(body))]).toEqual([answer, answer ? [mail] : []]);
  });
});
