import { describe, expect, test } from "vitest";
import { startServer } from "../../../support/server.js";
import { PATH, sending, startWorkbench, toolText } from "./support.js";

const REPLY = { json: { total: 1, items: [{ id: 7, "due-date": "soon" }] } };

describe("trying a tool", () => {
  test("a write waits for a confirmation, and inspecting sends nothing, not even a check", async () => {
    const api = await startServer(REPLY);
    const { ask } = await startWorkbench();
    const draft = sending(toolText(api.url, `  method: POST\ncheck: { url: "${api.url}/health" }\n`));
    expect((await ask("inspect", draft)).tool).toMatchObject({
      writes: true,
      preview: { request: { method: "POST" } },
    });
    expect(await ask("send", draft)).toMatchObject({ question: expect.stringContaining("changes") });
    expect(api.requests).toEqual([]);
    expect((await ask("send", { ...draft, confirmed: true })).call.result.ok).toBe(true);
  });

  test("the form's text becomes typed arguments in the test, which then fills the form", async () => {
    const api = await startServer(REPLY);
    const { ask } = await startWorkbench();
    const parameters =
      "parameters: { n: { type: integer }, tags: { type: array, items: { type: string } }, on: { type: boolean } }\n";
    const draft = sending(toolText(api.url, `  params: { n: "{{n}}", tag: "{{tags}}", on: "{{on}}" }\n${parameters}`));
    const { call } = await ask("send", { ...draft, values: { n: "3", tags: '["a","b"]', on: "" } });
    expect(api.requests[0].url).toBe("/?n=3&tag=a&tag=b");
    const { text } = await ask("addTest", { ...draft, call: call.id });
    const { tool } = await ask("inspect", { ...draft, text });
    expect(tool.parameters).toMatchObject([{ example: "3" }, { example: '["a","b"]' }, { choices: ["true", "false"] }]);
  });

  test("a paged tool's picks are those of one item", async () => {
    const api = await startServer([REPLY, { json: { items: [] } }]);
    const { ask } = await startWorkbench();
    const draft = sending(
      toolText(api.url, "  pagination: { type: page, param: page, items: items }\noutput:\n  transform: id # why\n"),
    );
    const { call } = await ask("send", draft);
    expect(call.reply).toMatchObject({ isItem: true, value: REPLY.json.items });
    const { text } = await ask("pick", { ...draft, call: call.id, fields: [[null, "due-date"]] });
    expect(text).toContain("# why");
    const { result } = await ask("inspect", { ...draft, text, call: call.id });
    expect(JSON.parse(result.text).items).toEqual([{ "due-date": "soon" }]);
  });

  test("a transform that matches nothing is said to, and is not saved as a test", async () => {
    const api = await startServer(REPLY);
    const { ask } = await startWorkbench();
    const draft = sending(toolText(api.url, "output: { transform: totl }\n"));
    const { call } = await ask("send", draft);
    expect(call.result.note).toContain('Did you mean "total"');
    await expect(ask("addTest", { ...draft, call: call.id })).rejects.toThrow("seems broken");
  });

  test("a test that an edit outdates is reported and updated, unless the transform misses the reply", async () => {
    const { ask } = await startWorkbench();
    const tests = "tests:\n  - { name: old, response: { body: { total: 1, next: 2 } }, expect: 1 } # why\n";
    const draft = (transform) => ({
      path: PATH,
      text: toolText("https://api.example.com", `output:\n  transform: ${transform}\n${tests}`),
    });
    expect(await ask("test", draft("next"))).toMatchObject({ count: 1, failures: [{ name: "old" }] });
    expect((await ask("updateTests", draft("next"))).text).toContain("expect: 2 } # why");
    await expect(ask("updateTests", draft("totl"))).rejects.toThrow("No test was updated");
  });

  test("a failed call keeps its own error as the file is edited", async () => {
    const api = await startServer({ reset: true });
    const { ask } = await startWorkbench();
    const draft = sending(toolText(api.url, "  retry: { attempts: 1 }\n"));
    const { call } = await ask("send", draft);
    expect(call.result.ok).toBe(false);
    expect((await ask("inspect", { ...draft, call: call.id })).result).toEqual(call.result);
  });
});

describe("a broken file", () => {
  const other = (name, rest) => `name: ${name}\ndescription: Another.\n${rest}\n`;

  test.each([
    ["a tool", { "definitions/b.yaml": "name: [" }],
    [
      "a service",
      { "definitions/s/_service.yaml": "oops: 1", "definitions/s/b.yaml": other("b", "execution: { url: /b }") },
    ],
    ["a base", { "definitions/b.yaml": other("b", "execution: 3"), "definitions/c.yaml": other("c", "extends: b") }],
    [
      "a step's tool, which a toolset names",
      {
        "definitions/b.yaml": other("b", "execution: 3"),
        "definitions/c.yaml": other("c", "execution: { type: steps, steps: [{ id: b, tool: b }] }"),
        "toolsets.yaml": "toolsets: { all_of_them: { tools: [b, c, t] } }",
      },
    ],
    ["toolsets.yaml", { "toolsets.yaml": "toolsets: [" }],
  ])("that is %s leaves the other tools usable", async (kind, files) => {
    const api = await startServer(REPLY);
    const draft = sending(toolText(api.url));
    const { ask, overview } = await startWorkbench({ ...files, [PATH]: draft.text });
    const listed = await overview();
    expect(listed.files.flatMap(({ problems }) => problems)).toContainEqual(
      expect.objectContaining({ severity: "error" }),
    );
    expect(listed.tools.filter(({ offered }) => offered)).toMatchObject([{ name: "t" }]);
    // Without its policy, even a read is asked about.
    expect("question" in (await ask("send", draft))).toBe(kind === "toolsets.yaml");
    const { call } = await ask("send", { ...draft, confirmed: true });
    const { text } = await ask("pick", { ...draft, call: call.id, fields: [["total"]] });
    expect((await ask("addTest", { ...draft, text, call: call.id })).text).toMatch(/^# Kept\.[\s\S]*expect:/);
  });
});

describe("completion", () => {
  const tests = `tests:\n  - { name: a, response: { body: ${JSON.stringify(REPLY.json)} }, expect: 1 }\n`;
  const start = "name: t\ndescription: A tool.\nparameters: { state: { type: string } }\n";
  const saved = `${start}execution: { url: "https://api.example.com/?s={{state}}" }\noutput: { transform: total }\n${tests}`;

  test.each([
    ["out", "output", "out"],
    ["execution:\n  me", "method", "me"],
    ["execution:\n  method: P", "POST", "P"],
    ["execution:\n  - url: a\n    auth:\n      type: be", "bearer", "be"],
    ['execution:\n  auth: { token: "${A}", ty', "type", "ty"],
    ["tests:\n  - name: a\n    response:\n      sta", "status", "sta"],
    ['execution:\n  url: "https://api.example.com/{{st', "state", "st"],
    ["output:\n  transform: $args.", "state", ""],
    ["output: { transform: to", "total", "to"],
    ['output:\n  transform: \'items.{ "a": `due', "`due-date`", "`due"],
    ['output:\n  transform: "items.{ \\"a\\": i', "id", "i"],
    ['output:\n  transform: |\n    items.{\n      "a": i', "id", "i"],
  ])("%j offers %s", async (typed, label, replaced) => {
    const { ask } = await startWorkbench({ [PATH]: saved });
    const text = start + typed;
    const { from, options } = await ask("complete", { path: PATH, text, offset: text.length });
    expect(options).toContainEqual(expect.objectContaining({ label }));
    expect(text.slice(from)).toBe(replaced);
  });
});
