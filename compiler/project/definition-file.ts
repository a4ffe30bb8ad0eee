import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { Reporter } from "../diagnostics/reporter.js";
import type { Presumed } from "../lower/layout.js";
import { type LoweredTool, lowerTool } from "../lower/tool.js";
import type { Mapping } from "../source/nodes.js";
import { readYaml } from "../source/read-yaml.js";
import { validateDocument } from "../validate/validate.js";

export interface DefinitionFile {
  tools: LoweredTool[];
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
): DefinitionFile {
  const reporter = new Reporter();
  const { report, diagnostics } = reporter;
  const { file, documents, complete } = readYaml(path, content, report);
  const readingErrors = reporter.errorCount;
  const tools = documents.flatMap((document) => {
    const errorsBefore = reporter.errorCount;
    const node = validateDocument(document, "tool", report);
    return node
      ? lowerTool(
          { node, written: document, service },
          report,
          () => readingErrors > 0 || reporter.errorCount > errorsBefore,
        )
      : [];
  });
  const text = complete && reporter.errorCount === 0 ? "" : file.text;
  return { tools, presumed: { tools: valuesOf("name", text), toolsets: valuesOf("toolset", text) }, diagnostics };
}
