// What is known of a step's tool and of those behind it. Only the registry knows this of tools in code.
import type { Catalog } from "../../catalog/catalog.js";
import { aliasOf } from "../../catalog/tool.js";
import { toolsUsedBy } from "../../plan/uses.js";

function toolsBehind(name: string, catalog: Catalog): string[] {
  const reached = new Set([name]);
  // The login of a tool is no part of its work.
  for (const next of reached)
    for (const execution of catalog.get(next)?.executions ?? [])
      if (execution.type !== "http" && execution.type !== "mcp")
        for (const needed of toolsUsedBy(execution).needs) reached.add(needed);
  // An alias does nothing itself, and has no hints.
  return [...reached].filter((each) => !aliasOf(catalog.get(each)));
}

export const onlyReads = (name: string, catalog: Catalog) =>
  toolsBehind(name, catalog).every((each) => catalog.get(each)?.readOnly);

export const callsOthers = (name: string, catalog: Catalog) => toolsBehind(name, catalog).length > 1;

/** Only sure of tools that have been called, as the others may still be outlines. */
export const executionsBehind = (name: string, catalog: Catalog) =>
  toolsBehind(name, catalog).flatMap((each) => catalog.get(each)?.executions ?? []);

export const mayWait = (name: string, catalog: Catalog) =>
  executionsBehind(name, catalog).some(
    (execution) => execution.type === "steps" && execution.steps.some(({ until }) => until),
  );
