import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import { compile } from "hermes-compile/compiler";
import jsonata from "jsonata";
import { expect, test } from "vitest";
import { resultSchema } from "../../../dist/compiler/emit/result-type.js";
import { documents, expressions } from "../../support/jsonata-arbitraries.js";
import { sourcesOf, toolFiles, writeProject } from "../../support/project.js";
import { typeCheck } from "../../support/typescript.js";

const url = "${API}/x";
const ROW = '{ "id": id, "label": "#" & id, "tags": [tags], "size": $number(size) }';
const TOOLS = [
  { name: "one", toolset: "shop", execution: { url }, output: { transform: ROW } },
  { name: "some", execution: { url }, output: { transform: `rows.${ROW}`, list: false } },
  { name: "many", execution: { url }, output: { transform: `rows.${ROW}`, list: true } },
  { name: "paged", execution: { url, pagination: { type: "link" } }, output: { transform: ROW } },
  { name: "streamed", execution: { url, stream: { for: "1s" } }, output: { format: "sse" } },
  { name: "saved", execution: { url }, output: { save_to: "a.pdf" } },
  { name: "queried", execution: { type: "sql", database: "${DB}", query: "select 1" } },
  { name: "sampled", execution: { url }, output: { transform: "a" }, tests: [{ response: { body: { a: 1 } } }] },
];

test.each(["registry.ts", "registry.js"])(
  "%s has the types that definitions prove, and casts still compile",
  async (output) => {
    const use = `
    import type { Registry, RegistryOptions } from "hermes-compile";
    import { createRegistry, type ToolResults as R, type ToolsetName } from "./registry.js";
    type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
    type Row = { id?: unknown; label: string; tags: unknown[]; size?: number };
    export const proofs: true[] = [] as unknown as [
      Same<R["one"], Row>,
      Same<R["some"], Row | Row[] | null>,
      Same<R["many"], Row[]>,
      Same<R["paged"], { items: Row[]; total?: number; next_cursor?: string }>,
      Same<R["streamed"], { items: unknown[]; complete: boolean }>,
      Same<R["saved"], { path: string; bytes: number; mime_type: string }>,
      Same<R["queried"], { rows: Record<string, unknown>[]; truncated?: boolean }>,
      Same<Extract<keyof R, "sampled">, never>,
      Same<ToolsetName, "shop">,
    ];
    interface Own { id: number; tags: string[] }
    interface Wider extends Own { label: string; size: number; more?: string }
    declare const r: R;
    export const casts = [
      r.one as Own, r.one as Wider, r.one as Record<string, unknown>, r.one as { id: string | null },
      r.some as Own, r.some as Own[], r.many as Own[], r.many as Record<string, unknown>[],
      r.paged as { items: Own[] }, r.paged as { items: Own[]; next_cursor: string },
    ];
    declare const names: string[];
    declare const options: RegistryOptions;
    createRegistry({ enabledToolsets: names, disabledToolsets: ["shop", "from_code"] });
    export const make: (options: RegistryOptions) => unknown = createRegistry;
    export const loose: Pick<Registry, "dispatch" | "definitions"> = createRegistry(options);`;
    const { files } = compile(sourcesOf(toolFiles(TOOLS)), { output });
    const directory = writeProject({ ...files, "package.json": '{ "type": "module" }', "use.ts": use });
    expect(await typeCheck(directory, ["use.ts"], { declaration: true })).toEqual({ status: 0, output: "" });
  },
);

test("whatever JSONata gives fits the inferred type", async () => {
  const ajv = new Ajv2020({ strict: false, validateSchema: false, ownProperties: true });
  const frames = [
    "X",
    '{ "k": X }',
    "[X]",
    "[X, [Y]]",
    '(X).{ "k": Y }',
    '(X)[].{ "k": Y }',
    "[(X).(Y)]",
    "(X).(Y)^($)",
    "(X).$string(Y)[0]",
  ];
  let typed = 0;
  const fits = async (frame, x, y, document, list) => {
    const source = frame.replace(/[XY]/g, (slot) => (slot === "X" ? x : y));
    let value;
    try {
      value = await jsonata(source).evaluate(structuredClone(document));
      JSON.stringify(value, (_, part) =>
        typeof part === "function" || part === Infinity || Number.isNaN(part) ? fc.pre(false) : part,
      );
    } catch {
      return;
    }
    const schema = resultSchema({
      executions: [{ type: "expression", output: { transform: { jsonata: source }, list } }],
    });
    if (!schema) return;
    typed++;
    const isBare = list && (!Array.isArray(value) || "cons" in value);
    const result = JSON.parse(
      JSON.stringify(value === undefined || value === null ? (list ? [] : null) : isBare ? [value] : value),
    );
    expect(ajv.validate(schema, result), `${source} gave ${JSON.stringify(result)}`).toBe(true);
  };
  const cases = fc.asyncProperty(fc.constantFrom(...frames), expressions, expressions, documents, fc.boolean(), fits);
  await fc.assert(cases, { seed: 14, numRuns: 1_500 });
  expect(typed).toBeGreaterThan(300);
});
