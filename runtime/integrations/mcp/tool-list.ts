import type { Tool } from "@modelcontextprotocol/server";
import type { JsonSchema, ToolInfo } from "../../core/api.js";
import { cloneJson, isRecord } from "../../core/json/value.js";
import { subschemas } from "../adapters/subschemas.js";
import { hintsBehind, isSearchListing, toolBehind } from "../search/called-tool.js";
import type { ServedRegistry } from "./api.js";
import { allowingCut } from "./cut-structure.js";
import { outputCheckFor } from "./output-schema.js";

/** Older clients refuse the whole list over a property whose schema is `true` or `false`. */
function withObjectProperties(schema: JsonSchema): JsonSchema {
  if (!isRecord(schema.properties)) return schema;
  const entries = Object.entries(schema.properties).map(([name, property]) => [
    name,
    property === true ? {} : property === false ? { not: {} } : property,
  ]);
  return { ...schema, properties: Object.fromEntries(entries) };
}

/** Older clients check results by draft 7, where `items` is also about those that `prefixItems` describes. */
function withOpenTuples(schema: JsonSchema): JsonSchema {
  const copy = cloneJson(schema);
  for (const [inner] of subschemas(copy)) if (inner.prefixItems) delete inner.items;
  return copy;
}

export function describeTool(tool: ToolInfo, isModern: boolean): Tool {
  const { name, description, parameters, readOnly, destructive, outputSchema } = tool;
  return {
    name,
    description,
    inputSchema: withObjectProperties(parameters) as Tool["inputSchema"],
    ...(outputSchema &&
      outputCheckFor(outputSchema) && {
        outputSchema: withObjectProperties(allowingCut(isModern ? outputSchema : withOpenTuples(outputSchema))),
      }),
    // Left out, destructiveHint would mean true.
    annotations: { readOnlyHint: readOnly, destructiveHint: destructive, ...(readOnly && { idempotentHint: true }) },
  };
}

/** Remembers each registry's last listing, so that a call need not pay for one, or wait for other tools' probes. */
export class Listings {
  readonly #last = new WeakMap<
    ServedRegistry,
    { generation: number; tools: ToolInfo[]; byName: Map<string, ToolInfo> }
  >();

  async list(registry: ServedRegistry): Promise<ToolInfo[]> {
    const { generation } = registry;
    const tools = await registry.tools();
    this.#last.set(registry, { generation, tools, byName: new Map(tools.map((tool) => [tool.name, tool])) });
    return tools;
  }

  async find(registry: ServedRegistry, name: string): Promise<ToolInfo | undefined> {
    const last = this.#last.get(registry);
    const known = last?.generation === registry.generation ? last.byName.get(name) : undefined;
    return known ?? (await this.list(registry)).find((tool) => tool.name === name);
  }

  /** From a new listing, as the environment decides which steps a tool takes. In doubt, it does. */
  async needsApproval(registry: ServedRegistry, name: string): Promise<boolean> {
    const tools = await this.list(registry);
    const listed = tools.find((tool) => tool.name === name);
    return (listed ?? (isSearchListing(tools) ? await hintsBehind(registry, name) : undefined))?.confirm ?? true;
  }

  /** The name to tell people, to whom `tool_call` would say nothing. It goes by the listing that `find` made. */
  calledName(registry: ServedRegistry, name: string, args: unknown): string {
    return toolBehind(this.#last.get(registry)?.tools ?? [], name, args) ?? name;
  }
}
