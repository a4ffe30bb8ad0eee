import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseAllDocuments, stringify } from "yaml";
import { readProjectFiles } from "../../../dist/compiler/cli/project-files.js";
import { eachChange } from "../../../dist/compiler/diff/changes.js";
import { compareProjects } from "../../../dist/compiler/diff/compare.js";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { OpenRegistry } from "../../../dist/runtime/tooling/index.js";
import { compiled } from "../../support/diff.js";
import { root, sourcesOf, toolFiles } from "../../support/project.js";

const SEED = 16;
const pick = (random, items) => items[random.nextInt(0, items.length - 1)];
const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const randoms = fc
  .noShrink(fc.gen())
  .map((draw) => ({ nextInt: (min, max) => draw(() => fc.noBias(fc.integer({ min, max }))) }));

const SHARED = {
  base_url: "${SHOP_URL:-https://shop.example.com}",
  timeout: 9,
  auth: { type: "bearer", token: "${SHOP_TOKEN}" },
  retry: { attempts: 2 },
};
const id = { id: { type: "integer", required: true, minimum: 1 }, tag: { enum: ["a", "b"], required: true } };
const SHOP = [
  {
    name: "order_get",
    parameters: {
      ...id,
      filter: { properties: { a: { type: "string", required: true }, b: { type: "string", required: true } } },
    },
    execution: {
      url: "/orders/{{id}}",
      params: {
        tag: "{{tag}}",
        x: { $expr: "$args.filter.a" },
        y: { $expr: "$args.id + 1" },
        user: "{{@context.user}}",
        site: "{{@context.site}}",
      },
      headers: { "X-A": "${A_TOKEN}", "X-B": "${B_TOKEN}" },
    },
    output: { transform: '{ "id": id, "total": $number(total) }' },
    check: { url: "/up" },
    overrides: [{ when: { env: "SMALL" }, parameters: { id: { maximum: 5, minimum: 2 }, filter: null } }],
  },
  {
    name: "order_put",
    confirm: true,
    parameters: id,
    execution: {
      method: "PUT",
      url: "https://shop.example.com/o/{{id}}",
      rate_limit: { per_second: 2 },
      body: { tag: "{{tag}}", more: { a: 1, b: [1, 2] } },
    },
  },
];
const OTHERS = [
  {
    name: "started",
    execution: {
      type: "mcp",
      tool: "a",
      args: { a: 1, b: 2 },
      mcp: { argv: ["server"], cwd: "a", env: { A: "1", B: "2" } },
    },
  },
  {
    name: "remote",
    execution: { type: "mcp", tool: "a", mcp: { url: "https://example.com/mcp" }, headers: { a: "1", b: "2" } },
  },
  { name: "order_a", extends: "order_put", args: { tag: "a", id: 1 } },
  {
    name: "both",
    parameters: id,
    execution: {
      type: "steps",
      steps: [{ id: "a", tool: "order_get", args: { id: { $expr: "$args.id" }, tag: { $expr: "$args.tag" } } }],
    },
  },
  {
    name: "rows",
    read_only: false,
    execution: { type: "sql", database: "${DATABASE_URL}", query: "update a set b = 1", max_affected: 3 },
  },
  {
    name: "show",
    execution: { type: "command", argv: ["ls", "-l"], env: { A: "1", B: "${B}" }, sandbox: true, tools: ["rows"] },
  },
  { name: "save", execution: { type: "file", op: "write", path: "a.txt", content: "text" } },
  { name: "one", execution: { type: "expression" }, output: { transform: "1 + 1" } },
];
const LAYOUT = {
  context: { user: { type: "string", claim: "sub" }, site: { type: "string" } },
  toolsets: {
    a: { tools: ["order_*"], config: { "order_get.tag": "a", "order_get.id": 3 }, scopes: ["s"] },
    b: { includes: ["a"], tools: ["*"], aliases: ["c"] },
  },
  platform_toolsets: { x: ["a"], y: ["b"] },
  policy: { web: { rate_limit: 5, blocked_domains: ["example.org"] }, code_execution: { max_time: 9 } },
};

/** The project's documents by path, with the settings named in `inService` stated once for the folder. */
function documentsOf(inService = [], folder = "shop") {
  const split = (isShared) =>
    Object.fromEntries(Object.entries(SHARED).filter(([key]) => inService.includes(key) === isShared));
  const described = (tool) => ({ description: "It does: one thing.", ...tool });
  const [relative, absolute] = SHOP.map((tool) =>
    described({ ...tool, execution: { ...split(false), ...tool.execution } }),
  );
  return {
    [`definitions/${folder}/_service.yaml`]: [{ rate_limit: { per_second: 1 }, ...split(true) }],
    [`definitions/${folder}/orders.yaml`]: [relative, absolute],
    "definitions/others.yaml": OTHERS.map(described),
    "toolsets.yaml": [LAYOUT],
  };
}

function shuffled(value, random) {
  if (Array.isArray(value)) return value.map((item) => shuffled(item, random));
  if (!isMap(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [
    random.nextInt(0, 999),
    key,
    key === "body" && value.body_type === "multipart" ? inner : shuffled(inner, random),
  ]);
  return Object.fromEntries(entries.sort(([a], [b]) => a - b).map(([, ...entry]) => entry));
}

function reformatted(documents, random) {
  const files = Object.entries(documents).map(([path, list]) => {
    const style = {
      collectionStyle: pick(random, ["block", "flow"]),
      defaultStringType: pick(random, ["PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE"]),
      indent: pick(random, [2, 4]),
      lineWidth: pick(random, [0, 40]),
    };
    const text = list.map((one) => `# A comment.\n${stringify(shuffled(one, random), style)}`).join("---\n");
    const moved = /_service|^toolsets/.test(path) ? path : path.replace(/[^/]+$/, `moved_${random.nextInt(0, 9)}/$&`);
    return [
      moved.replace(/yaml$/, pick(random, ["yaml", "yml"])),
      pick(random, ["", "\ufeff"]) + text.replaceAll("\n", pick(random, ["\n", "\r\n"])),
    ];
  });
  return compiled(Object.fromEntries(files));
}

const textsOf = (documents) =>
  Object.fromEntries(
    Object.entries(documents).map(([path, list]) => [path, list.map((one) => stringify(one)).join("---\n")]),
  );

test("a reformatted project has no changes", () => {
  const original = compiled(textsOf(documentsOf(["base_url", "auth"])));
  const moves = fc.subarray(["timeout", "retry"]).map((keys) => ["base_url", "auth", ...keys]);
  fc.assert(
    fc.property(randoms, moves, fc.constantFrom("shop", "läden/a"), (random, inService, folder) => {
      expect(eachChange(compareProjects(original, reformatted(documentsOf(inService, folder), random)))).toEqual([]);
    }),
    { seed: SEED, numRuns: 6 },
  );
});

test("nor has the stock library, reformatted", () => {
  const parse = (bytes) =>
    parseAllDocuments(bytes.toString(), { merge: true }).map((document) => ({ ...document.toJS(), tests: undefined }));
  const documents = Object.fromEntries(
    Object.entries(readProjectFiles(root).sources).map(([path, bytes]) => [path, parse(bytes)]),
  );
  const original = compiled(textsOf(documents));
  expect(original.project.tools.length).toBeGreaterThan(20);
  fc.assert(
    fc.property(randoms, (random) => {
      expect(eachChange(compareProjects(original, reformatted(documents, random)))).toEqual([]);
    }),
    { seed: SEED, numRuns: 1 },
  );
});

test("any one edit that changes the plan is told", () => {
  const { "definitions/others.yaml": others, ...shop } = documentsOf(["base_url"]);
  const named = (...names) => ({ "definitions/others.yaml": others.filter(({ name }) => names.includes(name)) });
  // Each part is edited in the smallest project that it compiles in.
  const parts = [
    [shop, {}],
    [named("order_a", "both"), shop],
    [named("rows", "show"), {}],
    ...["started", "remote", "save", "one"].map((name) => [named(name), {}]),
  ];
  // A file for each tool, so that only the edited one is compiled again.
  const filesOf = (edited) =>
    Object.fromEntries(
      Object.entries(edited).flatMap(([path, list]) =>
        list.map((one, index) => [list.length > 1 ? path.replace(".", `${index}.`) : path, JSON.stringify(one)]),
      ),
    );
  const pathsIn = (value, path = []) =>
    typeof value === "object" && value !== null
      ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
      : [];
  const altered = (value) =>
    typeof value === "number" ? value + 1 : typeof value === "boolean" ? !value : `${value}x`;
  let compared = 0;
  for (const [documents, rest] of parts) {
    const cache = new Map();
    const original = analyze(filesOf({ ...rest, ...documents }), cache);
    for (const path of pathsIn(documents).filter(({ length }) => length > 2)) {
      const edited = JSON.parse(JSON.stringify(documents));
      const holder = path.slice(0, -1).reduce((inner, key) => inner[key], edited);
      const value = holder[path.at(-1)];
      if (typeof value === "object") delete holder[path.at(-1)];
      else holder[path.at(-1)] = altered(value);
      const analysis = analyze(filesOf({ ...rest, ...edited }), new Map(cache));
      if (!analysis.project || isDeepStrictEqual(analysis.project, original.project)) continue;
      compared++;
      expect(compareProjects(original, analysis), path.join(".")).not.toEqual([]);
      expect(compareProjects(analysis, original), path.join(".")).not.toEqual([]);
    }
  }
  expect(compared).toBeGreaterThan(80);
});

const TOOLS = {
  get_a: {},
  get_b: {},
  put_a: { method: "PUT" },
  put_b: { method: "PUT" },
  face_a: "put_a",
  steps_a: "put_b",
};
const TOOLSETS = ["s0", "s1", "s2", "s3"];
const PATTERNS = [...Object.keys(TOOLS), "get_*", "*_a", "*"];
const rarely = (arbitrary) => fc.oneof({ weight: 3, arbitrary: fc.constant(undefined) }, arbitrary);
const some = (items) => fc.subarray(items, { maxLength: Math.min(2, items.length) });
const toolsetAt = (index) =>
  fc.record({
    tools: some(PATTERNS),
    includes: some(TOOLSETS.slice(index + 1)),
    exclude: rarely(some(PATTERNS)),
    bundle: rarely(fc.boolean()),
  });
const marks = fc.record({
  toolset: rarely(fc.constantFrom(...TOOLSETS)),
  internal: rarely(fc.boolean()),
  overrides: rarely(fc.boolean().map((hide) => [{ hide }])),
});
const PARTS = {
  ...Object.fromEntries(TOOLSETS.map((name, index) => [name, toolsetAt(index)])),
  ...Object.fromEntries(Object.keys(TOOLS).map((name) => [name, marks])),
  aliased: fc.constantFrom(...TOOLSETS),
  chat: some([...TOOLSETS, "all"]),
  disabled: rarely(some(TOOLSETS)),
  core: some(PATTERNS),
};

function projectOf(parts) {
  const tools = Object.entries(TOOLS).map(([name, how]) => ({
    name,
    ...parts[name],
    ...(name === "face_a"
      ? { extends: how }
      : {
          execution:
            name === "steps_a"
              ? { type: "steps", steps: [{ id: "a", tool: how }] }
              : { url: "https://example.com/", ...how },
        }),
  }));
  const toolsets = Object.fromEntries(
    TOOLSETS.map((name) => [name, { ...parts[name], aliases: name === parts.aliased ? ["alias"] : undefined }]),
  );
  const layout = {
    toolsets,
    platform_toolsets: { chat: parts.chat },
    disabled_toolsets: parts.disabled,
    core_tools: parts.core,
  };
  return analyze(sourcesOf({ ...toolFiles(tools), "toolsets.yaml": layout }));
}

async function listing({ project }, selection) {
  const { registry } = new OpenRegistry(project, { env: {}, onWarning() {}, ...selection });
  const names = (await registry.definitions()).map((definition) => definition.function.name);
  await registry.close();
  return names;
}

test("the tools that a toolset or platform gains and loses are those that a registry lists", async () => {
  let gains = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.record(PARTS),
      fc.record(PARTS),
      fc.subarray(Object.keys(PARTS), { minLength: 1 }),
      async (first, second, changed) => {
        const parts = { ...first, ...Object.fromEntries(changed.map((key) => [key, second[key]])) };
        const [before, after] = [projectOf(first), projectOf(parts)];
        fc.pre(before.project !== undefined && after.project !== undefined);
        const changes = eachChange(compareProjects(before, after));
        const selections = [
          ...TOOLSETS.map((name) => [`Toolset "${name}"`, { enabledToolsets: [name] }]),
          [`Toolset "${first.aliased === parts.aliased ? parts.aliased : "alias"}"`, { enabledToolsets: ["alias"] }],
          ['Platform "chat"', { platform: "chat" }],
        ];
        for (const [subject, selection] of selections) {
          const [was, is] = [await listing(before, selection), await listing(after, selection)];
          const told = (verb) =>
            changes
              .flatMap(({ message, tool, group }) =>
                message.startsWith(`${subject} ${verb} `) ? `${tool} ${group}` : [],
              )
              .sort();
          const gained = is.filter((name) => !was.includes(name));
          expect(told("gained")).toEqual(
            gained.map((name) => `${name} ${name.startsWith("get") ? "other" : "authority"}`),
          );
          expect(told("lost")).toEqual(was.filter((name) => !is.includes(name)).map((name) => `${name} breaking`));
          gains += gained.length;
        }
      },
    ),
    { seed: SEED, numRuns: 50 },
  );
  expect(gains).toBeGreaterThan(100);
});
