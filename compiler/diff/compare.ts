import { type Finding, GROUPS } from "./basis/finding.js";
import { type Compiled, Side } from "./basis/side.js";
import { quote } from "./basis/wording.js";
import { Powers, secretsOf } from "./reach/powers.js";
import type { Comparison } from "./rules/comparison.js";
import { followRenames } from "./rules/tools/renames.js";
import { compareTools } from "./rules/tools/tools.js";
import { compareLayout } from "./rules/toolsets/layout.js";

export const EMPTY_PROJECT: Compiled = { project: { tools: [], layout: {} }, tools: new Map() };

/** Every change from one compiled project to another, by group. It reads nothing but their plans and places. */
export function compareProjects(earlier: Compiled, later: Compiled): Finding[] {
  const [renamed, laterNames] = followRenames(earlier, later);
  const [before, after] = [new Side(renamed), new Side(later)];
  const secrets = secretsOf([before, after]);
  const findings: Finding[] = [];
  const comparison: Comparison = {
    before,
    after,
    powers: { before: new Powers(before, secrets), after: new Powers(after, secrets) },
    add: (finding) => findings.push(finding),
  };
  compareLayout(comparison);
  compareTools(comparison);
  for (const [was, name] of laterNames)
    findings.push({
      group: "other",
      tool: name,
      place: later.tools.get(name)?.place,
      say: ({ tool }) => `${tool} is internal, and was named ${quote(was)}`,
    });
  findings.sort((a, b) => Number("cost" in a) - Number("cost" in b));
  return GROUPS.flatMap((name) => findings.filter(({ group }) => group === name));
}
