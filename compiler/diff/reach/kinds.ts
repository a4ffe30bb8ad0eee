// The one place where `diff` tells kinds of execution apart. A plan type with no row here is a type error.
import type { ExecutionPlan } from "../../../runtime/plan/project.js";
import { quote } from "../basis/wording.js";
import { callOf, type KindRules, secretGrants } from "./grant.js";
import { http } from "./http.js";
import { command, file } from "./local.js";
import { mcp } from "./mcp.js";
import { sql } from "./sql.js";

const KINDS: { [Plan in ExecutionPlan as Plan["type"]]: KindRules<Plan> } = {
  http,
  sql,
  command,
  file,
  mcp,
  expression: { reach: () => ({ grants: [] }), settings: {} },
  // What the steps' tools may do is added for every kind that uses others.
  steps: {
    reach: ({ steps }, surroundings) => ({
      grants: steps.flatMap(({ tool, args }) =>
        secretGrants(args, [{ id: `tool ${tool}`, text: `the tool ${quote(tool)}` }], ["steps"], surroundings),
      ),
      calls: steps.map(({ tool, args }) => callOf(tool, args)),
    }),
    settings: { steps: { keys: ["steps", "parallel"] }, covers: null },
  },
};

export const rulesOf = ({ type }: ExecutionPlan) => KINDS[type] as KindRules<ExecutionPlan>;
