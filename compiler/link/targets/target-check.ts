// One schema that a provider rejects fails the whole request, so it is looked for at build time.
import type { ToolsetGraph } from "../../../runtime/catalog/toolset-graph.js";
import type { Report } from "../../diagnostics/reporter.js";
import type { LoweredTool } from "../../lower/tool.js";
import { alternativesOf } from "../../lower/tool-source.js";
import { lowerOutputSchema } from "../../lower/values/output.js";
import { entryOf, field, itemsOf, type Mapping, scalarOf } from "../../source/nodes.js";
import type { Target } from "./names.js";
import { outputFindings } from "./output-rules.js";
import { parameterFindings } from "./parameter-rules.js";
import { placeAt, placeInParameters } from "./places.js";
import { checkToolCounts } from "./tool-counts.js";
import { variantsOf } from "./variants.js";

const LONGEST_AZURE_DESCRIPTION = 1024;

function checkParameters(target: Target, { plan, source }: LoweredTool, report: Report): void {
  const overrides = itemsOf(field(source.node, "overrides"));
  // Most findings recur in every variant.
  const reported = new Set<string>();
  for (const { parameters, applied } of variantsOf(plan)) {
    const entries = applied.flatMap((index) => overrides[index] ?? []);
    for (const { code, path, message, hint } of parameterFindings(target, plan.name, parameters)) {
      const place = placeInParameters(source.node, entries, path);
      const key = `${place.start} ${message}`;
      if (!reported.has(key)) report(code, place, message, hint);
      reported.add(key);
    }
  }
}

function checkDescriptionLengths({ source }: LoweredTool, report: Report): void {
  for (const holder of [source.node, ...itemsOf(field(source.node, "overrides"))]) {
    const text = scalarOf(field(holder, "description"));
    const length = text?.spelling.trim().length ?? 0;
    if (text && length > LONGEST_AZURE_DESCRIPTION)
      report(
        "target_may_reject",
        text,
        `This description has ${length} characters, and some OpenAI deployments, such as Azure's, may take only ${LONGEST_AZURE_DESCRIPTION}.`,
        "Shorten it, or move detail into the parameters' descriptions.",
      );
  }
}

function checkOutput({ plan, source, place }: LoweredTool, report: Report): void {
  if (!plan.outputSchema) return;
  const outputs = alternativesOf(source).map((settings) => field(settings, "output"));
  const findings = outputs.flatMap((output, index) => {
    const written = entryOf(output, "schema");
    const schema = lowerOutputSchema([output], report);
    if (!written || !schema) return [];
    const found = outputFindings(schema, plan.executions[index]);
    return found.map((finding) => ({ ...finding, at: placeAt(written.value, finding.path, written.key) }));
  });
  for (const { code, at, message, hint } of findings) report(code, at, message, hint);
  if (findings.length > 0 || outputs.length === 1) return;
  // The alternatives' schemas are sent as one union, in which a reference to a part of one of them leads nowhere.
  for (const { code, message, hint } of outputFindings(plan.outputSchema, undefined))
    report(code, place, message, hint);
}

export function checkTargets(
  targets: readonly Target[],
  tools: ReadonlyMap<string, LoweredTool>,
  layout: { root: Mapping | undefined; graph: ToolsetGraph },
  report: Report,
): void {
  for (const target of new Set(targets)) {
    const offered = [...tools.values()].filter(({ plan }) => !plan.internal);
    checkToolCounts(target, offered, layout, report);
    for (const tool of offered.filter(({ broken }) => !broken)) {
      if (target === "mcp") checkOutput(tool, report);
      else checkParameters(target, tool, report);
      if (target === "openai") checkDescriptionLengths(tool, report);
    }
  }
}
