import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { Reporter } from "../diagnostics/reporter.js";
import type { DeclaredContext } from "../lower/context/tool-context.js";
import type { Presumed } from "../lower/layout.js";
import { withServiceKeys } from "../lower/service.js";
import { type LoweredTool, lowerTool } from "../lower/tool.js";
import type { ToolSource } from "../lower/tool-source.js";
import { entryOf, field, type Mapping } from "../source/nodes.js";
import { readYaml } from "../source/read-yaml.js";
import { validateDocument } from "../validate/validate.js";

/** A tool that extends another, and so cannot be lowered until every file is read. */
export interface PendingFace {
  source: ToolSource;
  hasErrors: boolean;
}

export interface DefinitionFile {
  tools: LoweredTool[];
  faces?: PendingFace[];
  presumed: Presumed;
  diagnostics: Diagnostic[];
}

export function valuesOf(key: string, text: string): string[] {
  return [...text.matchAll(new RegExp(String.raw`^${key}: *["']?([\w-]+)`, "gm"))].map(([, value = ""]) => value);
}

/** All that can be done with one file alone. */
export function compileDefinitionFile(
  path: string,
  content: string | Uint8Array,
  service: Mapping | undefined,
  declared?: DeclaredContext,
): DefinitionFile {
  const reporter = new Reporter();
  const { report, diagnostics } = reporter;
  const { file, documents, complete } = readYaml(path, content, report);
  const readingErrors = reporter.errorCount;
  const faces: PendingFace[] = [];
  const tools = documents.flatMap((written) => {
    const errorsBefore = reporter.errorCount;
    const hasErrors = () => readingErrors > 0 || reporter.errorCount > errorsBefore;
    const node = validateDocument(written, "tool", report);
    if (!node) return [];
    if (field(node, "extends") || (field(written, "extends") && hasErrors())) {
      faces.push({ source: { node, written, service }, hasErrors: hasErrors() });
      return [];
    }
    const args = entryOf(node, "args")?.key;
    if (args)
      report(
        "unknown_key",
        args,
        '"args" pins the arguments of the tool that "extends" names, and this tool extends none.',
        'Its own arguments go under "parameters".',
      );
    return lowerTool({ node: withServiceKeys(node, written, service), written, service }, report, hasErrors, declared);
  });
  const text = complete && reporter.errorCount === 0 ? "" : file.text;
  return {
    tools,
    faces,
    presumed: { tools: valuesOf("name", text), toolsets: valuesOf("toolset", text) },
    diagnostics,
  };
}
