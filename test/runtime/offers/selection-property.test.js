import fc from "fast-check";
import { expect, test } from "vitest";
import { loadModule, toolFiles } from "../../support/project.js";
import { echoTool, offeredBy } from "../../support/runtime.js";

const TOOLS = ["a_1", "a_2", "b_1", "b_2", "c_1", "c_2"];
const TOOLSETS = ["s0", "hermes-s1", "s2", "s3", "s4"];
const few = (names, maxLength = 2) => fc.subarray(names, { maxLength: Math.min(maxLength, names.length) });
const patterns = [...TOOLS, "a_*", "*_2"];

// A toolset includes only earlier ones, so there is no cycle.
const toolsetAt = (index) =>
  fc.record(
    {
      tools: fc.subarray(patterns, { minLength: 1, maxLength: 3 }),
      includes: few(TOOLSETS.slice(0, index)),
      exclude: few(patterns, 1),
      bundle: fc.constant(true),
      enable_when_env: fc.constantFrom("ON", "OFF"),
    },
    { requiredKeys: ["tools", "includes"], noNullPrototype: true },
  );
const layouts = fc.record({
  toolsets: fc.record(Object.fromEntries(TOOLSETS.map((name, index) => [name, toolsetAt(index)]))),
  core_tools: few(TOOLS),
  disabled_toolsets: fc.oneof(fc.constant([]), few(TOOLSETS, 1)),
});
const selections = fc.record(
  { enabledToolsets: few([...TOOLSETS, "all"], 3), disabledToolsets: few(TOOLSETS, 1), disabledTools: few(TOOLS, 1) },
  { requiredKeys: [] },
);

function model({ toolsets, core_tools }, { enabledToolsets, disabledToolsets = [], disabledTools = [] }, forced) {
  const matches = (list, tool) => list.some((pattern) => new RegExp(`^${pattern.replace("*", ".*")}$`).test(tool));
  const holds = (name, tool) => {
    const { tools, includes, exclude = [] } = toolsets[name];
    return (matches(tools, tool) || includes.some((inner) => holds(inner, tool))) && !matches(exclude, tool);
  };
  const spares = (name, tool) => (toolsets[name].bundle || name.startsWith("hermes-")) && core_tools.includes(tool);
  const enabled = enabledToolsets?.includes("all") ? TOOLSETS : enabledToolsets;
  return TOOLS.filter(
    (tool) => !enabled || (enabled.length > 0 && [...enabled, ...forced].some((name) => holds(name, tool))),
  )
    .filter((tool) => !disabledToolsets.some((name) => holds(name, tool) && !spares(name, tool)))
    .filter((tool) => !disabledTools.includes(tool));
}

test("selection matches a plain set model", async () => {
  const files = toolFiles(TOOLS.map((name) => echoTool(name)));
  const uses = fc.array(fc.tuple(selections, selections), { minLength: 8, maxLength: 8 });
  const property = fc.asyncProperty(layouts, uses, async (layout, pairs) => {
    const { createRegistry } = await loadModule({ ...files, "toolsets.yaml": JSON.stringify(layout) });
    const forced = TOOLSETS.filter((name) => layout.toolsets[name].enable_when_env === "ON");
    for (const [selection, narrower] of pairs) {
      const registry = createRegistry({ ...selection, env: { ON: "1" }, onWarning() {} });
      const disabledToolsets = [...layout.disabled_toolsets, ...(selection.disabledToolsets ?? [])];
      const want = model(layout, { ...selection, disabledToolsets }, forced);
      expect(await offeredBy(registry)).toEqual(want);
      for (const tool of TOOLS) expect((await registry.explain(tool)).offered).toBe(want.includes(tool));
      const inView = model(layout, narrower, []).filter((tool) => want.includes(tool));
      expect(await offeredBy(registry.select(narrower))).toEqual(inView);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});
