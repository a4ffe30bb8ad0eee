import type { Face, Offer } from "../catalog/offer.js";
import { type AliasExecution, type Execution, lineageOf, type Tool } from "../catalog/tool.js";
import type { ToolsetConfig } from "../catalog/toolset-config.js";
import type { Arguments, Reason } from "../core/api.js";
import { withPlainNumbers } from "../core/json/exact-numbers.js";
import { cloneJson, type Fields, getOwn, sameJson, setOwn } from "../core/json/value.js";
import { pinConflictReason } from "./reasons.js";

const NOTHING: Readonly<Fields> = Object.freeze({});

/** Sorts the tool's `config` into pins and settings. */
export function makeOffer(tool: Tool, execution: Execution, face: Face, config: ToolsetConfig): Offer | Reason {
  const { description, parameters } = face;
  const offer = {
    tool,
    original: tool,
    execution,
    confirm: tool.confirm === true,
    description,
    parameters,
    pins: NOTHING,
    config: NOTHING,
  };
  if (!tool.bases && !config.settings.has(tool.name)) return offer;
  const names = lineageOf(tool);
  const conflict = config.conflicts.find((candidate) => names.includes(candidate.tool));
  if (conflict) return pinConflictReason(conflict.message);
  const pins: Arguments = cloneJson(tool.pinned?.args ?? {});
  const others: Fields = {};
  let templates = tool.pinned?.templates;
  for (const name of names) {
    for (const [key, { value, toolset, template }] of config.settings.get(name) ?? []) {
      const isParameter =
        Object.hasOwn(pins, key) ||
        Object.hasOwn(tool.parameters.properties, key) ||
        Object.hasOwn(parameters.properties, key) ||
        tool.dropped?.includes(key);
      const into = isParameter ? pins : others;
      if (template && !Object.hasOwn(into, key)) templates = { ...templates, [key]: template };
      if (!Object.hasOwn(into, key)) setOwn(into, key, cloneJson(value));
      else if (isParameter && !sameJson(pins[key], value))
        return pinConflictReason(`${tool.name} and toolset "${toolset}" pin ${name}.${key} differently.`);
    }
  }
  return { ...offer, pins, config: others, templates };
}

/** Adds what an alias pins, and what its original has pinned already. */
export function throughAlias(offer: Offer, alias: AliasExecution, target: Offer): Offer | Reason {
  const pins: Arguments = { ...target.pins };
  for (const [key, value] of [...Object.entries(alias.args), ...Object.entries(offer.pins)]) {
    const earlier = getOwn(pins, key);
    if (earlier !== undefined && !sameJson(earlier, withPlainNumbers(value))) {
      return pinConflictReason(`Alias ${offer.tool.name} and a toolset pin ${alias.target}.${key} differently.`);
    }
    setOwn(pins, key, value);
  }
  const execution = { ...alias, pinnedByTarget: Object.keys(target.pins) };
  const templates = (target.templates || offer.templates) && { ...target.templates, ...offer.templates };
  return { ...offer, execution, original: target.original, confirm: target.confirm, pins, templates };
}
