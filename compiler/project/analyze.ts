import { byName } from "../../runtime/core/names.js";
import type { ProjectPlan } from "../../runtime/plan/project.js";
import { arrange, type Diagnostic, hasErrors } from "../diagnostics/diagnostic.js";
import { type Report, Reporter } from "../diagnostics/reporter.js";
import { wholeFile } from "../diagnostics/source-file.js";
import { withContextCredentials } from "../link/context-credentials.js";
import { checkDescriptions, checkMentions, indexByName } from "../link/cross-tool-check.js";
import { checkLogins } from "../link/login-check.js";
import { checkReplies } from "../link/replies/reply-check.js";
import { checkSteps } from "../link/step-check.js";
import type { Target } from "../link/targets/names.js";
import { checkTargets } from "../link/targets/target-check.js";
import { checkIncludeCycles, checkOrphans, checkPinConflicts } from "../link/toolset-check.js";
import { lowerDeclaredContext } from "../lower/declared-context.js";
import { withStepHints } from "../lower/hints.js";
import { graphOf, lowerLayout } from "../lower/layout.js";
import type { LoweredTool } from "../lower/tool.js";
import type { Mapping } from "../source/nodes.js";
import { readYaml } from "../source/read-yaml.js";
import { validateDocument } from "../validate/validate.js";
import { type Content, compileFiles, type FileCache, isDefinitionPath, type Sources } from "./definition-tree.js";

export { type FileCache, isDefinitionPath };

export interface Analysis {
  /** Absent if there are errors. */
  project?: ProjectPlan;
  tools?: ReadonlyMap<string, LoweredTool>;
  /** `toolsets.yaml`, with its places. */
  layoutSource?: Mapping;
  diagnostics: Diagnostic[];
  /** With errors: what was lowered all the same, broken tools included. */
  partial?: Required<Pick<Analysis, "project" | "tools">>;
}

export const TOOLSET_FILES = ["toolsets.yaml", "toolsets.yml"];

function readLayoutFile(sources: Sources, report: Report): Mapping | undefined {
  const [path, second] = TOOLSET_FILES.filter((name) => sources[name] !== undefined);
  if (second)
    report(
      "duplicate_file",
      wholeFile(second),
      `The project has both ${path} and ${second}.`,
      `Move everything into ${path}.`,
    );
  const [document, extra] = path ? readYaml(path, sources[path] as Content, report).documents : [];
  if (extra)
    report("invalid_value", extra, `${path} holds one document, and this is a second.`, 'Remove the "---" above it.');
  return document && validateDocument(document, "toolsets", report);
}

/** From sources to the plan that the runtime runs. Pure, apart from filling the cache. */
export function analyze(sources: Sources, cache?: FileCache, targets: readonly Target[] = []): Analysis {
  const reporter = new Reporter();
  const { report } = reporter;
  const root = readLayoutFile(sources, report);
  const layoutIsReadable = reporter.errorCount === 0;
  const declared = lowerDeclaredContext(root, layoutIsReadable, report);
  const files = compileFiles(sources, cache, declared);
  const lowered = files.flatMap(({ tools }) => tools);
  const tools = indexByName(lowered, report);
  const plans = withStepHints(tools).sort(byName);
  const presumed = {
    tools: files.flatMap((file) => file.presumed.tools),
    toolsets: files.flatMap((file) => file.presumed.toolsets),
  };

  const errorsBefore = reporter.errorCount;
  const layout = lowerLayout(root, tools, presumed, declared, report);
  const graph = graphOf(layout, plans);
  checkIncludeCycles(root, graph, report);
  if (layoutIsReadable && reporter.errorCount === errorsBefore) {
    checkPinConflicts(root, graph, report);
    checkOrphans(new Map([...tools].filter(([, tool]) => !tool.broken && !tool.plan.internal)), graph, report);
  }
  if (layoutIsReadable) checkMentions(lowered, new Set([...graph.toolNames, ...presumed.tools]), report);
  checkDescriptions(lowered, report);
  checkSteps(tools, layout, report);
  checkReplies(tools, reporter);
  checkLogins(tools, layout, report);
  checkTargets(targets, tools, { root, graph }, report);

  const diagnostics = arrange([...files.flatMap((file) => file.diagnostics), ...reporter.diagnostics]);
  const compiled = { project: { tools: plans, layout: withContextCredentials(layout, plans) }, tools };
  return hasErrors(diagnostics) ? { diagnostics, partial: compiled } : { ...compiled, layoutSource: root, diagnostics };
}
