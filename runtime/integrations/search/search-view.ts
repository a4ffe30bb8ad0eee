import { parseArguments, Unreadable } from "../../arguments/parse.js";
import type { Arguments, CallOptions, ContextValues, InvokeResult, Registry, ToolInfo } from "../../core/api.js";
import { LIMITS } from "../../core/limits.js";
import { openRegistry } from "../../registry/registry.js";
import { markAsOver } from "../../registry/scope-behind.js";
import { fitError } from "../../result/budget.js";
import { searchTools, summarizeTools } from "./search-tools.js";
import { ToolIndex } from "./tool-index.js";

/** Any registry, whatever its tools' types. */
type Searchable = Omit<Registry, "call" | "select"> & {
  select(...options: Parameters<Registry["select"]>): Searchable;
};

function standIn(tool: ToolInfo, behind: readonly ToolInfo[]): ToolInfo {
  if (tool.name === "tool_search") return { ...tool, description: tool.description + summarizeTools(behind) };
  if (tool.name !== "tool_call") return tool;
  return {
    ...tool,
    readOnly: behind.every(({ readOnly }) => readOnly),
    destructive: behind.some(({ destructive }) => destructive),
    confirm: behind.some(({ confirm }) => confirm),
  };
}

function searchView(registry: Searchable, index: ToolIndex): Registry {
  // It has no variables and makes no requests: it validates, budgets and words errors as for any other tool.
  const front = openRegistry({ env: {} });
  const own = searchTools(registry, index);
  for (const tool of own) front.register(tool);
  const isOwn = (name: string) => own.some((tool) => tool.name === name);

  const tools = async () => {
    const behind = await registry.tools();
    return behind.length === 0 ? [] : (await front.tools()).map((tool) => standIn(tool, behind));
  };
  const invoke = async (name: string, args?: unknown, options?: CallOptions): Promise<InvokeResult> => {
    if (name === "tool_call") {
      const envelope = parseArguments(args);
      // The inner arguments are the inner tool's to judge, with their numbers as they were sent.
      const checked = await front.invoke(
        name,
        envelope instanceof Unreadable ? args : { ...envelope, arguments: undefined },
        options,
      );
      return checked.ok
        ? registry.invoke(
            (checked.data as { name: string }).name,
            (envelope as { arguments?: unknown }).arguments,
            options,
          )
        : checked;
    }
    if (isOwn(name) || !(await registry.explain(name)).offered) return front.invoke(name, args, options);
    const error = {
      code: "unknown_tool",
      message: `Unknown tool: ${name}. Call it through tool_call, with {"name": "${name}", "arguments": {...}}.`,
      retryable: false,
    };
    return { ok: false, error, text: fitError(error, LIMITS.resultChars) };
  };
  const call = async (name: string, args?: unknown, options?: CallOptions) => {
    const { text: _, ...result } = await invoke(name, args, options);
    return result;
  };
  const view: Registry = {
    tools,
    definitions: async () =>
      (await tools()).map(({ name, description, parameters }) => ({
        type: "function",
        function: { name, description, parameters },
      })),
    invoke,
    call: call as Registry["call"],
    dispatch: async (name, args, options) => (await invoke(name, args, options)).text,
    explain: (name) => (isOwn(name) ? front : registry).explain(name),
    select: (options) => searchView(registry.select(options), index),
    register: (tool) => registry.register(tool),
    deregister: (name) => registry.deregister(name),
    alias: (tool, alias) => registry.alias(tool, alias),
    use: (middleware) => registry.use(middleware),
    get generation() {
      return registry.generation;
    },
    close: async () => {},
  };
  return markAsOver(view, registry);
}

/**
 * A view that offers `tool_search`, `tool_describe` and `tool_call` in place of every schema. What they find and run
 * is what the registry offers, with its validation, middleware and approvals.
 */
export function withToolSearch<Args, Results, Context = ContextValues>(
  registry: Registry<Args, Results, Context>,
): Registry<Record<string, Arguments>, Record<never, never>, Context> {
  return searchView(registry as Searchable, new ToolIndex()) as never;
}
