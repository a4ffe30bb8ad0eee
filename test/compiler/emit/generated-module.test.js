import { join } from "node:path";
import { compile } from "hermes-compile/compiler";
import { describe, expect, test, vi } from "vitest";
import { loadModule, root, sourcesOf, toolFiles, writeProject } from "../../support/project.js";
import { typeCheck } from "../../support/typescript.js";

const HOSTILE = "` \\` \\u0060 \\x */ // @ts-expect-error\n/// <reference path='x' />\u2028\"' </script> \\";
const echo = { execution: { type: "expression" }, output: { transform: "$" } };
const search = {
  name: "search",
  description: "Search the catalogue.",
  parameters: {
    query: { type: "string", required: true, description: "Words to look for" },
    state: { type: "string", enum: ["open", "closed"], default: "open" },
    tags: { type: "array", items: { type: "string" }, nullable: true },
    range: { type: "object", properties: { from: { type: "integer", required: true } } },
  },
  execution: { type: "expression" },
  output: { transform: "$", schema: { type: "object", properties: { query: { type: "string", required: true } } } },
};
const hostile = {
  ...echo,
  name: "constructor",
  description: `${HOSTILE} $\${process.exit(1)}`,
  parameters: {
    toString: { type: "string", enum: [HOSTILE, "${a}"], default: HOSTILE, description: HOSTILE },
    data: { type: "object", properties: { ["__proto__"]: { type: "string" }, [HOSTILE]: { type: "integer" } } },
  },
};
const PROJECT = {
  ...toolFiles([search, hostile, { ...echo, name: "then" }, { ...echo, name: "new" }]),
  "toolsets.yaml": {
    toolsets: { "2-web": { description: HOSTILE, tools: ["then", "search"] }, valueOf: { tools: ["*"] } },
    external_tools: ["in_code"],
  },
};
const emit = (files, output = "registry.ts") => compile(sourcesOf(files), { output }).files;
const text = (files) => emit(files)["registry.ts"];

test("the bytes depend on neither the order of files nor the environment", () => {
  const files = { ...PROJECT, ...toolFiles({ description: "In ${REGION:-eu}.", execution: { url: "${REGION}/x" } }) };
  const first = text(files);
  vi.stubEnv("REGION", "https://example.test");
  const second = text(Object.fromEntries(Object.entries(files).reverse()));
  vi.unstubAllEnvs();
  expect(second).toBe(first);
  expect(first).not.toContain(root);
  expect(new Set(first.match(/(?<=^import .* from ).*/gm))).toEqual(new Set(['"hermes-compile/codegen/v1";']));
});

test("a change to one tool changes only its lines", () => {
  const before = text(PROJECT).split("\n");
  const after = text({ ...PROJECT, ...toolFiles({ ...search, description: "Find things." }) }).split("\n");
  expect(after).toHaveLength(before.length);
  expect(after.filter((line, index) => line !== before[index]).map((line) => line.trim())).toEqual([
    "/** Find things. */",
    expect.stringContaining('"description": "Find things.",'),
  ]);
});

test("hostile text and names stay data", async () => {
  const { schemas, toolsets, createRegistry } = await loadModule(PROJECT);
  const { description, parameters } = schemas.constructor;
  expect(description).toBe(`${HOSTILE} \${process.exit(1)}`);
  expect(parameters.properties.toString.enum).toEqual([HOSTILE, "${a}"]);
  expect(Object.keys(parameters.properties.data.properties)).toEqual(["__proto__", HOSTILE]);
  expect(toolsets["2-web"]).toEqual(["search", "then"]);
  const registry = createRegistry({ env: {}, onWarning: () => {} });
  expect(await registry.call("constructor", {})).toEqual({ ok: true, data: { toString: HOSTILE } });
  expect(await registry.call("then", {})).toEqual({ ok: true, data: {} });
  await registry.close();
});

describe("tsc --strict", () => {
  const usage = (module) => `
    import { createRegistry, schemas, toolsets, type ToolArgs, type ToolName } from "./${module}";
    const registry = createRegistry({ enabledToolsets: ["2-web"] });
    export const names: ToolName[] = toolsets["2-web"];
    export const description: string = schemas.search.description;
    const args: ToolArgs["search"] = { query: "a", state: "closed", tags: null, range: { from: 1 } };
    const result = await registry.call("search", args);
    export const query: string = result.ok ? result.data.query : result.error.code;
    await registry.call("then");
    await registry.call("constructor", {});
    await registry.call("in_code", { anything: 1 });
    await registry.dispatch("any name", "{}");
    ${[
      'call("serch", args)',
      'call("search")',
      'call("search", {})',
      'call("search", { query: 1 })',
      'call("search", { query: "a", state: "merged" })',
      'call("search", { query: "a", tags: [1] })',
      'call("search", { query: "a", range: {} })',
      'call("search", { query: "a", colour: "red" })',
      'call("then", { a: 1 })',
    ]
      .map((call) => `// @ts-expect-error\nawait registry.${call};`)
      .join("\n")}`;
  const nodeTypes = { lib: ["es2022"], types: ["node"], typeRoots: [join(root, "node_modules/@types")] };
  const pedantic = { noUnusedLocals: true, exactOptionalPropertyTypes: true, verbatimModuleSyntax: true };

  test.each([
    ["registry.ts", "without Node's types", pedantic],
    ["registry.ts", "with Node's types", { ...nodeTypes, skipLibCheck: true }],
    ["registry.js", "without Node's types", {}],
    ["registry.mjs", "without Node's types", {}],
  ])("accepts %s %s, and rejects wrong calls", async (output, _, options) => {
    const directory = writeProject({
      ...emit(PROJECT, output),
      "package.json": '{ "type": "module" }',
      "use.ts": usage(output.replace(".ts", ".js")),
    });
    expect(await typeCheck(directory, ["use.ts"], options)).toEqual({ status: 0, output: "" });
  });

  test("accepts a project without tools", async () => {
    expect(await typeCheck(writeProject(emit({}, "a.mts")), ["a.mts"], pedantic)).toEqual({ status: 0, output: "" });
  });
});
