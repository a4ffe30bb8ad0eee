// No model and no program knows an internal tool by name, so one that is renamed is still the same tool.
import { isRecord } from "../../../../runtime/core/json/value.js";
import type { ToolPlan } from "../../../../runtime/plan/project.js";
import { canonicalPlan } from "../../basis/canonical.js";
import type { Compiled } from "../../basis/side.js";

/** The fields of a plan that hold names of tools. */
const NAMING = /^(?:tool|login|tools|notTools|bases|exclude|coreTools)$/;
const DATA = /^(?:const|literal|lowered|parameters|pinned|outputSchema|context)$/;

function renamed<Part>(part: Part, names: ReadonlyMap<string, string>, key = ""): Part {
  if (typeof part === "string") return (NAMING.test(key) ? (names.get(part) ?? part) : part) as Part;
  if (DATA.test(key)) return part;
  if (Array.isArray(part))
    return part.map((item) =>
      key === "config" ? item.with(0, renamed(item[0], names, "tool")) : renamed(item, names, key),
    ) as Part;
  if (!isRecord(part)) return part;
  // The `tool` of an MCP execution is the other server's.
  const isForeign = (field: string) => field === "tool" && part.type === "mcp";
  return Object.fromEntries(
    Object.entries(part).map(([field, inner]) => [field, isForeign(field) ? inner : renamed(inner, names, field)]),
  ) as Part;
}

/** A rate limit's key may be the tool's name. */
const workOf = ({ executions, pinned }: ToolPlan) =>
  canonicalPlan([executions.map((execution) => ({ ...execution, rateLimit: undefined })), pinned?.args]);

/** The earlier project with its internal tools under their later names, and the later name for each earlier one. */
export function followRenames(earlier: Compiled, later: Compiled): [Compiled, ReadonlyMap<string, string>] {
  const onlyIn = (side: Compiled, other: Compiled) =>
    side.project.tools.filter(({ name, internal }) => internal && !other.tools.has(name));
  const [gone, come] = [
    onlyIn(earlier, later),
    new Map(onlyIn(later, earlier).map((plan) => [workOf(plan), plan.name])),
  ];
  const names = new Map<string, string>();
  // One may use another, so it is known only once that is.
  for (let known = -1; known < names.size; ) {
    known = names.size;
    for (const plan of gone.filter(({ name }) => !names.has(name))) {
      const work = workOf(renamed(plan, names));
      const name = come.get(work);
      if (name && come.delete(work)) names.set(plan.name, name);
    }
  }
  if (names.size === 0) return [earlier, names];
  const nameOf = (name: string) => names.get(name) ?? name;
  const project = {
    tools: earlier.project.tools.map((plan) => ({ ...renamed(plan, names), name: nameOf(plan.name) })),
    layout: renamed(earlier.project.layout, names),
  };
  return [
    { ...earlier, project, tools: new Map([...earlier.tools].map(([name, tool]) => [nameOf(name), tool])) },
    names,
  ];
}
