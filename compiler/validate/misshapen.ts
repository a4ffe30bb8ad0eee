// Layouts that other tools use. Checked key by key, each would give a heap of errors and no advice.
import type { Report } from "../diagnostics/reporter.js";
import { entryOf, field, type Mapping, textOf } from "../source/nodes.js";

/** Reports a file that lists its tools under one key. Nothing else in it can be judged. */
export function reportWrappedTools(root: Mapping, report: Report): boolean {
  const wrapper = entryOf(root, "tools") ?? entryOf(root, "tool");
  if (!wrapper || wrapper.value.kind === "scalar" || field(root, "name") || field(root, "execution")) return false;
  report(
    "unknown_key",
    wrapper.key,
    `Unknown key "${wrapper.key.spelling}": each document is one tool.`,
    'Start with "name:" at the top level, and put a line with "---" between tools.',
  );
  return true;
}

/** Reports a service in a file whose name makes it a tool. */
export function reportMisnamedService(root: Mapping, report: Report): boolean {
  const setting = entryOf(root, "base_url") ?? entryOf(root, "auth");
  if (!setting || field(root, "name") || field(root, "execution")) return false;
  report(
    "unknown_key",
    setting.key,
    `"${setting.key.spelling}" is a setting of a service, but this file is read as a tool.`,
    "Put these settings in a file named _service.yaml.",
  );
  return true;
}

/** Reports `parameters` written as one JSON Schema, as model providers take it, and removes it. */
export function dropWrappedParameters(root: Mapping, report: Report): void {
  const parameters = field(root, "parameters");
  const properties = entryOf(parameters, "properties");
  if (!properties || textOf(field(parameters, "type")) !== "object") return;
  report(
    "invalid_value",
    properties.key,
    '"parameters" holds the parameters themselves, not a schema around them.',
    'Move these entries straight under "parameters", drop "type: object", and mark each required one with "required: true".',
  );
  root.entries.delete("parameters");
  root.damaged = true;
}
