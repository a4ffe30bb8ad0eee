import { join } from "node:path";
import { compile } from "hermes-compile/compiler";
import { expect, test } from "vitest";
import { bundleOf } from "../../support/bundle.js";
import { run, sourcesOf, toolFiles, writeProject } from "../../support/project.js";
import { echoTool } from "../../support/runtime.js";

const json = { name: "json", execution: { url: "${API}/x" }, output: { format: "json" } };
const PARTS = [
  ["HTML", { ...json, name: "page", output: { format: "html" } }, "blankReplacement", ["node", "web"]],
  ["XML", { ...json, name: "feed", output: { format: "xml" } }, "XmlDocument", ["node", "web"]],
  [
    "JSONata",
    echoTool("hex", { output: { transform: "$formatBase(255, 16)" } }),
    "Attempted to invoke a non-function",
    ["node", "web"],
  ],
  ["commands", { name: "program", execution: { type: "command", argv: ["true"] } }, "--unshare-", ["node"]],
];

test.each(["node", "web"])("a bundle for %s holds a kind or a reader only if a tool uses it", async (platform) => {
  const parts = PARTS.filter(([, , , platforms]) => platforms.includes(platform));
  const alone = await bundleOf(json, platform);
  const all = await bundleOf([json, ...parts.map(([, tool]) => tool)], platform);
  const found = (bundle) => parts.filter(([, , mark]) => bundle.includes(mark)).map(([name]) => name);
  expect(found(alone)).toEqual([]);
  expect(found(all)).toEqual(parts.map(([name]) => name));
});

test.each([
  ["states no revision", "export function loadProject() {}"],
  ["states a lower one", "export const PLAN_REVISION = 1;"],
])("a module refuses a runtime that %s", async (_, runtime) => {
  const directory = writeProject({
    ...compile(sourcesOf(toolFiles(json)), { output: "registry.mjs" }).files,
    "node_modules/hermes-compile/package.json": '{ "exports": { "./codegen/v1": "./v1.mjs" } }',
    "node_modules/hermes-compile/v1.mjs": runtime,
  });
  const { status, stderr } = await run(process.execPath, [join(directory, "registry.mjs")]);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^Error: These tools were built by a newer hermes-compile .* Update hermes-compile/m);
});
