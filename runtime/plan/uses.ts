import type { ExecutionPlan, HttpPlan } from "./project.js";

/** What a tool made in code runs, as far as other tools are concerned. */
type CodeExecution = { type: "handler" } | { type: "alias"; target: string };
type Execution = ExecutionPlan | CodeExecution;

export interface ToolUses {
  /** It cannot run without these: its steps' tools, its login, or the one that an alias stands for. */
  needs: readonly string[];
  /** Its script may call those of these that are on offer. */
  may: readonly string[];
}

const NONE: ToolUses = { needs: [], may: [] };

const loginOf = ({ login }: { login?: string }) => (login ? { ...NONE, needs: [login] } : NONE);

const USES: { [Plan in Execution as Plan["type"]]: (plan: Plan) => ToolUses } = {
  http: loginOf,
  mcp: loginOf,
  expression: () => NONE,
  steps: ({ steps }) => ({ ...NONE, needs: steps.map(({ tool }) => tool) }),
  command: ({ tools }) => (tools ? { ...NONE, may: tools } : NONE),
  file: () => NONE,
  sql: () => NONE,
  handler: () => NONE,
  alias: ({ target }) => ({ ...NONE, needs: [target] }),
};

/** The HTTP request that an execution makes itself, which holds its credentials. */
export function requestOf(execution: Execution): HttpPlan | undefined {
  return execution.type === "http" ? execution : execution.type === "mcp" ? execution.request : undefined;
}

/** The other tools that an execution calls. An outline is enough. */
export function toolsUsedBy(execution: Execution): ToolUses {
  return USES[execution.type](execution as never);
}
