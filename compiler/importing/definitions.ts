// What every importer gives: the text of a service and its tools, each of which is known to compile.
import { counted } from "../../runtime/core/quantities.js";
import type { ToolPlan } from "../../runtime/plan/project.js";
import { compileFiles, type FileCache } from "../project/definition-tree.js";
import { DanglingReference, ImportError, Unsupported } from "./errors.js";
import type { Filters } from "./filter.js";
import { printYaml } from "./print-yaml.js";
import type { Listed } from "./record.js";
import type { Route } from "./route.js";
import type { Tags } from "./toolsets.js";
import type { Variable } from "./variables.js";

/** What an earlier import left of a tool. */
export interface EarlierFile {
  /** Absent if the user deleted the file. */
  text: string | undefined;
  /** The fingerprint of what was written. */
  written: string | undefined;
  /** The record says that it was left unpaged. */
  isUnpaged: boolean;
}

export interface DefinitionOptions extends Filters {
  name: string;
  auth?: string | undefined;
  skipBroken?: boolean | undefined;
  /** Tool names by operation key, from an earlier import. A document's are imported whatever the filters say. */
  earlier: ReadonlyMap<string, string>;
  earlierFileOf?: ((tool: string) => EarlierFile) | undefined;
  /** The tools that match the filters are paged as in a first import. */
  repage?: boolean | undefined;
  onProgress?: ((done: number, total: number) => void) | undefined;
}

export interface ImportedTool {
  key: string;
  text: string;
  plan: ToolPlan;
  toolsets: string[];
  notes: string[];
  /** A first import would page it otherwise. */
  isPagingHeld: boolean;
  isPaged: boolean;
}

export interface Skipped {
  key: string;
  reason: string;
}

/** What messages call the thing that is imported, and one of its parts. */
export interface Terms {
  source: string;
  part: string;
}

export const DOCUMENT_TERMS: Terms = { source: "document", part: "operation" };

export interface Definitions extends Tags {
  terms: Terms;
  /** What an MCP server said of each tool, by its name there. */
  listed?: Map<string, Listed>;
  /** The keys whose files and record are to stay as they are. */
  untouched?: ReadonlySet<string>;
  /** The key of every operation in the document. */
  keys: Set<string>;
  /** Absent if the service that is there is to stay as it is. */
  serviceText: string | undefined;
  /** The document's server, if it is a demo. */
  demo: string | undefined;
  tools: ImportedTool[];
  skipped: Skipped[];
  variables: (Variable & { required: boolean })[];
}

const clauseOf = ({ message }: { message: string }) => message.replace(/\.$/, "");

function refusal(headline: string, skipped: Skipped[], advice = ""): ImportError {
  const lines = skipped.slice(0, 10).map(({ key, reason }) => `  ${key}: ${reason}`);
  const rest = skipped.length > lines.length ? [`  and ${skipped.length - lines.length} more`] : [];
  return new ImportError([headline, ...lines, ...rest, `Nothing was written.${advice}`].join("\n"));
}

export function variablesIn(text: string, all: Variable[]): Definitions["variables"] {
  const isRead = (ending: string) => text.includes(`\${${ending}`);
  return all
    .map((variable) => ({ ...variable, required: isRead(`${variable.name}}`) }))
    .filter(({ name, required }) => required || isRead(`${name}:-`));
}

/** The text of `_service.yaml`, and the variables that it or a tool reads. */
export function serviceFile(
  settings: object,
  heading: string,
  tools: ImportedTool[],
  all: Variable[],
): Pick<Definitions, "serviceText" | "variables"> {
  const text = printYaml(settings);
  const explained = variablesIn(text, all).map(
    ({ name, about, required }) => `${name}${required ? "" : " (optional)"}: ${about}`,
  );
  return {
    serviceText: printYaml(settings, [heading, ...explained]),
    variables: variablesIn([text, ...tools.map((tool) => tool.text)].join(""), all),
  };
}

/** Compiles a tool under its service. */
export function planOf(service: string, tool: string, cache: FileCache): { plan: ToolPlan; warnings: string[] } {
  const files = compileFiles({ "definitions/_service.yaml": service, "definitions/tool.yaml": tool }, cache);
  const diagnostics = files.flatMap((file) => file.diagnostics);
  const error = diagnostics.find(({ severity }) => severity === "error");
  if (error) throw new Unsupported(`its tool would not compile: ${clauseOf(error)}`);
  return { plan: files.at(-1)?.tools[0]?.plan as ToolPlan, warnings: diagnostics.map(clauseOf) };
}

/** An operation that cannot become a tool is skipped, unless that leaves none. */
export function importEach<Selected extends Route>(
  selected: Selected[],
  options: DefinitionOptions,
  importOne: (operation: Selected) => ImportedTool,
  { part } = DOCUMENT_TERMS,
): Pick<Definitions, "tools" | "skipped"> {
  const [tools, skipped, dangling]: [ImportedTool[], Skipped[], Skipped[]] = [[], [], []];
  for (const [index, operation] of selected.entries()) {
    options.onProgress?.(index, selected.length);
    try {
      tools.push(importOne(operation));
    } catch (thrown) {
      // A value that contains itself through a YAML alias overflows the stack.
      if (!(thrown instanceof Unsupported || thrown instanceof RangeError)) throw thrown;
      const entry = {
        key: operation.key,
        reason: thrown.name === "RangeError" ? "it is nested too deeply" : thrown.message,
      };
      skipped.push(entry);
      if (thrown instanceof DanglingReference) dangling.push(entry);
    }
  }
  if (tools.length === 0) throw refusal(`No ${part} can be imported:`, skipped);
  if (dangling.length > 0 && !options.skipBroken)
    throw refusal(
      `A dangling reference breaks ${counted(dangling.length, "operation")}:`,
      dangling,
      " Correct the document, or import the rest with --skip-broken.",
    );
  return { tools, skipped };
}
