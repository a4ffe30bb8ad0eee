// A tool that `extends` another, written out in full: the other's definition with this one's merged over it.
import type { Report } from "../diagnostics/reporter.js";
import {
  type Entry,
  entriesOf,
  entryOf,
  field,
  flagOf,
  isDamaged,
  isNull,
  itemsOf,
  type Mapping,
  type Node,
  namesOf,
  scalarOf,
  textOf,
} from "../source/nodes.js";
import { keysOfExecution } from "../validate/meta-schemas.js";
import type { Settings } from "./context/tool-context.js";
import { statedKind } from "./kinds/table.js";
import { parameterEntries } from "./parameters.js";
import { joinLists, mergeSettings, mergeToolKeys, picked, settingsOf, without } from "./service.js";
import { alternativesOf, type ToolSource } from "./tool-source.js";

/** After a change to one of these, the base's `output.schema` describes another result. */
const RESHAPING_OUTPUT = ["transform", "list", "format", "save_to", "save_base64", "accept_status"];
const RESHAPING_EXECUTION = ["url", "graphql", "pagination", "stream", "steps", "argv", "op"];
/** After a change to one of these, the base's word that it only reads is about another action. */
const ACTING = ["type", "method", "graphql", "steps", "argv", "op"];

const states = (node: Node | undefined, keys: readonly string[]) => keys.some((key) => field(node, key));
const nameOf = ({ node }: ToolSource) => textOf(field(node, "name")) ?? "";

function withEntry<Map extends Mapping>(node: Map, entry: Entry | undefined): Map {
  return entry ? { ...node, entries: new Map(node.entries).set(entry.key.spelling, entry) } : node;
}

/** The schema holds keys against a stated `type`, and a face need not state one. */
function checkKeysApply(execution: Mapping, inherited: Settings, report: Report): void {
  const type = textOf(field(inherited, "type")) ?? "http";
  const allowed = keysOfExecution(type);
  for (const { key } of entriesOf(execution)) {
    if (allowed && !allowed.includes(key.spelling))
      report(
        "conflicting_keys",
        key,
        `"${key.spelling}" does not apply to type ${type}, which the extended tool has.`,
        `Remove it. This type takes: ${allowed.join(", ")}.`,
      );
  }
}

/** The base's alternatives or, where the face has a list or another type, its own under the base's service. */
function startingSettings(own: ToolSource, base: ToolSource): { settings: Settings[]; isReplaced: boolean } {
  const inherited = alternativesOf(base);
  const execution = field(own.node, "execution");
  const isReplaced =
    execution?.kind === "list" ||
    (execution?.kind === "map" &&
      execution.entries.has("type") &&
      inherited.some((settings) => statedKind(settings) !== statedKind(execution)));
  if (!isReplaced) return { settings: inherited, isReplaced };
  const output = entryOf(base.node, "output");
  const tool = withEntry(without(own.node, ["output"]), output);
  const written = own.written.kind === "map" ? without(own.written, ["output"]) : own.written;
  return { settings: settingsOf(tool, written, base.service), isReplaced };
}

function mergeAlternatives(own: ToolSource, base: ToolSource, report: Report): Settings[] {
  const { settings, isReplaced } = startingSettings(own, base);
  const writtenOutput = own.written.kind === "map" ? picked(own.written, ["output"]) : undefined;
  return settings.map((inherited, index) => {
    const at = (node: Node) => itemsOf(field(node, "execution"))[isReplaced ? index : 0];
    const [execution, written] = [at(own.node), at(own.written)];
    let merged: Mapping = withEntry(without(inherited, ["toolset"]), entryOf(own.service, "toolset"));
    const output = entryOf(merged, "output");
    const isReshaped =
      isReplaced ||
      states(written, RESHAPING_EXECUTION) ||
      [own.written, written].some((holder) => states(field(holder, "output"), RESHAPING_OUTPUT));
    if (isReshaped && output?.value.kind === "map")
      merged = withEntry(merged, { ...output, value: without(output.value, ["schema"]) });
    if (field(execution, "pagination") && field(merged, "pagination")?.kind !== "map")
      merged = withEntry(merged, entryOf(base.service, "pagination"));
    merged = mergeSettings(merged, picked(own.node, ["output"]), writtenOutput);
    if (execution?.kind === "map") {
      if (!field(execution, "type")) checkKeysApply(execution, inherited, report);
      merged = mergeSettings(merged, execution, written);
    }
    const hasOwnLimit = field(inherited, "rate_limit")?.file === inherited.file;
    const isRedirected = isReplaced || field(execution, "url") !== undefined;
    return {
      ...inherited,
      entries: merged.entries,
      damaged: merged.damaged,
      // At an address of the face's own, the base's credentials are as foreign as a service's.
      ownDefinitions: [own.written, ...(isRedirected ? [] : (inherited.ownDefinitions ?? [base.written]))],
      homeUrl: inherited.homeUrl ?? (isRedirected && !isReplaced ? scalarOf(field(inherited, "url")) : undefined),
      limitOwner: field(execution, "rate_limit")
        ? nameOf(own)
        : (inherited.limitOwner ?? (hasOwnLimit ? nameOf(base) : undefined)),
    };
  });
}

/** A dropped parameter keeps its entry, as the base's templates still name it. */
function mergeParameters(own: ToolSource, base: ToolSource, report: Report) {
  const entries = parameterEntries(base.node, report).entries;
  const dropped = new Map(base.face?.dropped);
  const added: Entry[] = [];
  const stated = parameterEntries(own.node, report);
  for (const [name, entry] of stated.entries) {
    const { key, value } = entry;
    const earlier = entries.get(name)?.value;
    dropped.delete(name);
    if (!earlier) added.push(entry);
    if (value.kind !== "map") dropped.set(name, key);
    else {
      const keywords = earlier?.kind === "map" ? [...earlier.entries, ...value.entries] : value.entries;
      entries.set(name, { key, value: { ...value, entries: new Map(keywords) } });
    }
  }
  const value: Mapping = { ...own.node, entries, damaged: stated.uncertain };
  return { value, dropped, added };
}

/** The base's entries come first, without what would undo the face: another description, or hiding for its sake. */
function mergeOverrides(own: ToolSource, base: ToolSource): Node[] {
  const inherited = isNull(field(own.written, "overrides")) ? [] : itemsOf(field(base.node, "overrides"));
  const fitted = inherited.map((override) => {
    if (override.kind !== "map") return override;
    const yields = namesOf(field(field(override, "when"), "tools"))?.includes(nameOf(own));
    return without(override, [...(field(own.node, "description") ? ["description"] : []), ...(yields ? ["hide"] : [])]);
  });
  return [...fitted, ...itemsOf(field(own.node, "overrides"))];
}

/** Whatever asks for approval wins. The face's own service counts unless the base has answered it already. */
function confirmOf(own: ToolSource, base: ToolSource, report: Report): Entry | undefined {
  const [inherited, stated] = [entryOf(base.node, "confirm"), entryOf(own.written, "confirm")];
  if (!flagOf(inherited?.value)) {
    const isAnswered = stated || field(own.service, "confirm") === field(base.service, "confirm");
    return entryOf(isAnswered ? own.node : own.service, "confirm");
  }
  if (stated && !flagOf(stated.value))
    report(
      "confirm_kept",
      stated.key,
      `${nameOf(base)} needs approval, so this tool does too.`,
      'Remove "confirm" here: a tool cannot take it away from the one that it extends.',
    );
  return inherited;
}

function unfitHints({ node }: ToolSource): string[] {
  const acts = itemsOf(field(node, "execution")).some((execution) => states(execution, ACTING));
  return [
    ...(acts || flagOf(field(node, "destructive")) ? ["read_only"] : []),
    ...(flagOf(field(node, "read_only")) ? ["destructive"] : []),
  ];
}

export function faceSource(own: ToolSource, base: ToolSource, report: Report): ToolSource {
  const key = entryOf(own.node, "extends")?.key as Entry["key"];
  const entry = (spelling: string, value: Node): Entry => ({ key: { ...key, spelling }, value });
  const kept = without(base.node, ["name", "toolset", "internal", "tests", "args", ...unfitHints(own)]);
  const { value: parameters, dropped, added } = mergeParameters(own, base, report);
  const pins = new Map(base.face?.pins);
  for (const pin of entriesOf(field(own.node, "args"))) {
    const name = pin.key.spelling;
    if (!(isNull(pin.value) && pins.delete(name))) pins.set(name, pin);
  }
  for (const name of pins.keys()) dropped.delete(name);

  let node = mergeToolKeys(kept, without(own.node, ["parameters", "execution"]), own.written);
  const secrets = [base.node, own.service, own.node].map((holder) => field(holder, "secrets")).reduce(joinLists);
  node = withEntry(node, secrets && entry("secrets", secrets));
  node = withEntry(node, entry("parameters", parameters));
  node = withEntry(node, entry("overrides", { ...own.node, kind: "list", items: mergeOverrides(own, base) }));
  node = withEntry(node, confirmOf(own, base, report));
  return {
    node: { ...node, damaged: isDamaged(own.node) },
    written: own.written,
    service: base.service,
    face: {
      bases: [nameOf(base), ...(base.face?.bases ?? [])],
      settings: mergeAlternatives(own, base, report),
      pins,
      dropped,
      added,
    },
  };
}
