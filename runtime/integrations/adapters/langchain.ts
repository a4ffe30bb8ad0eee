// LangChain.js and LangGraph, version 1.
import { type PicturesOption, picturesIf } from "./binary.js";
import { type ApprovalOption, approverFor, mustAsk } from "./framework-approval.js";
import { type Interrupt, turnReviewer } from "./langchain-review.js";
import { contentFor, type TurnCall, turnOf, whyUnfinished } from "./langchain-turn.js";
import type { ToolSource } from "./tool-source.js";
import { unfinishedTurn } from "./unfinished-turn.js";

interface RunConfig {
  signal?: AbortSignal | undefined;
  toolCall?: { id?: string | undefined } | undefined;
  state?: unknown;
}

interface ToolFields {
  name: string;
  description: string;
  schema: { type: "object"; properties: Record<string, object> };
  func(input: unknown, runManager?: unknown, config?: RunConfig): Promise<unknown>;
}

interface Options<Tool, Source extends ToolSource> extends ApprovalOption<Source>, PicturesOption {
  /** The class of that name in `langchain` or `@langchain/core/tools`. */
  DynamicStructuredTool: new (
    fields: ToolFields,
  ) => Tool;
  /** The class of that name in `langchain` or `@langchain/core/messages`. */
  ToolMessage: new (fields: {
    content: string;
    name: string;
    tool_call_id: string;
    status: "error";
  }) => unknown;
  /** `interrupt` of `@langchain/langgraph`. With it and a checkpointer, a `confirm` tool pauses the graph. */
  interrupt?: Interrupt | undefined;
}

/**
 * LangChain validates first: it would refuse what the registry repairs, and show the model a stack trace.
 * So the tool presents its schema to models, and runs as if it took any object.
 */
function leaveValidationToRegistry(tool: { invoke(...args: never[]): unknown }): void {
  const { invoke } = tool;
  tool.invoke = function (...args) {
    return invoke.apply(Object.create(this, { schema: { value: { type: "object" } } }), args);
  };
}

/** The `tools` of `createAgent`, `bindTools` or a `ToolNode`. */
export async function langChainTools<
  Tool extends { invoke(...args: never[]): unknown },
  Source extends ToolSource = ToolSource,
>(registry: Source, options: Options<Tool, Source>): Promise<Tool[]> {
  const { DynamicStructuredTool, ToolMessage, interrupt, approve, context } = options;
  const listed = await registry.tools();
  const review = interrupt && !approve ? turnReviewer(interrupt, (call) => mustAsk(registry, listed, call)) : undefined;
  return listed.map(({ name, description, parameters, confirm, readOnly }) => {
    const run = async (call: TurnCall, config: RunConfig | undefined) => {
      // A resumed task runs from its beginning, so no step and no other write of the turn starts before the answer.
      const decision = confirm || !readOnly ? await review?.(call, config?.state) : undefined;
      return registry.invoke(name, call.args, {
        context,
        signal: config?.signal,
        approve: approve ?? approverFor(decision),
      });
    };
    const tool = new DynamicStructuredTool({
      name,
      description,
      schema: parameters,
      async func(input, _runManager, config) {
        const id = config?.toolCall?.id;
        const call = { id, name, args: input };
        const turn = turnOf(call, config?.state);
        const unfinished = whyUnfinished(turn);
        const result = unfinished ? unfinishedTurn(unfinished) : await run(call, config);
        if (result.ok) return contentFor(turn, result, picturesIf(options));
        return id ? new ToolMessage({ content: result.text, name, tool_call_id: id, status: "error" }) : result.text;
      },
    });
    leaveValidationToRegistry(tool);
    return tool;
  });
}
