// What a policy keeps a tool from doing, as far as the plans tell.
import type { Policy } from "../../../../runtime/core/api.js";
import { getOwn } from "../../../../runtime/core/json/value.js";
import { localSettings } from "../../../../runtime/local/settings.js";
import type { ExecutionPlan, ToolPlan, ValuePlan } from "../../../../runtime/plan/project.js";
import { requestOf } from "../../../../runtime/plan/uses.js";
import { unenforceable } from "../../../../runtime/processes/sandbox-policy.js";
import { without } from "../../basis/sets.js";
import { quote, quoteValue } from "../../basis/wording.js";
import { hostsOf, valueText } from "../../reach/addresses.js";
import type { Comparison } from "../comparison.js";
import { isUnderHost, isUnderPath, policyPlace } from "./policy.js";

type Obstacle = [predicate: string, key: string];

function webObstacles(execution: ExecutionPlan, { web }: Policy): Obstacle[] {
  const request = requestOf(execution);
  return (request ? hostsOf(request.url) : [])
    .filter(({ id }) => {
      const host = id.replace(/^host |:\d+$/g, "").replace(/^.*\}\}/, "");
      return web?.blocked_domains?.some((domain) => isUnderHost(host, domain));
    })
    .map(({ text }) => [`can no longer reach ${text}, which the policy blocks`, "web.blocked_domains"]);
}

/** As much of a path as is fixed. Where nothing is, a call starts from the working directory. */
const folderOf = (path: ValuePlan | undefined) =>
  (path ? valueText(path).replace(/[^/]*(?:\{\{|\$\{).*/s, "") : "") || ".";

function fileObstacles(execution: ExecutionPlan, policy: Policy): Obstacle[] {
  const fields = execution.type === "file" ? new Map(execution.fields) : undefined;
  const path = execution.type === "http" ? execution.download?.path : fields?.get("path");
  if (!path && (execution.type !== "file" || execution.op === "parse")) return [];
  const { allowedPaths, deniedPaths, allowDelete } = localSettings(policy, ".");
  const folder = folderOf(path);
  const isUnder = (outer: string) => isUnderPath(folder, outer);
  const refusal = `can no longer use files at ${quoteValue(folder)}, which the policy refuses`;
  if (deniedPaths.some(isUnder)) return [[refusal, "filesystem.denied_paths"]];
  if (!allowedPaths.some(isUnder)) return [[refusal, "filesystem.allowed_paths"]];
  const deletes = execution.type === "file" && execution.op === "delete";
  return deletes && !allowDelete
    ? [["can no longer delete files, as the policy forbids it", "filesystem.allow_delete"]]
    : [];
}

function sandboxObstacles(execution: ExecutionPlan, { parameters, pinned }: ToolPlan, policy: Policy): Obstacle[] {
  const { sandboxesAll, sandboxType, image, languages, network } = localSettings(policy, ".");
  if (!("argv" in execution && execution.argv) || !(execution.sandbox || sandboxesAll)) return [];
  const obstacles: Obstacle[] = unenforceable(policy).map((setting) => [
    `can no longer run, as the sandbox cannot enforce ${quote(setting)}`,
    "sandbox_type",
  ]);
  const isDocker = sandboxType === "docker";
  if (isDocker && !image) obstacles.push(['can no longer run, as Docker has no "sandbox_image"', "sandbox_type"]);
  if (!network && (isDocker || sandboxType === "bubblewrap"))
    obstacles.push(["can no longer reach the network from its sandbox", "code_execution.network_access"]);
  if (execution.type !== "command") return obstacles;
  if (isDocker && execution.tools)
    obstacles.push(["can no longer call tools from its script, as it runs in Docker", "sandbox_type"]);
  const taken = getOwn(pinned?.args, "language") ?? getOwn(parameters.properties, "language")?.enum ?? [];
  for (const language of languages ? without([taken].flat().map(String), languages) : [])
    obstacles.push([
      `can no longer run the language ${quote(language)}, as the policy leaves it out`,
      "code_execution.allowed_languages",
    ]);
  return obstacles;
}

const obstaclesOf = (tool: ToolPlan, policy: Policy = {}) =>
  new Map(
    tool.executions.flatMap((execution) => [
      ...webObstacles(execution, policy),
      ...fileObstacles(execution, policy),
      ...sandboxObstacles(execution, tool, policy),
    ]),
  );

/** Each tool is tried under both policies, so that only the policy is blamed. */
export function compareObstacles(comparison: Comparison): void {
  const { before, after, add } = comparison;
  if (JSON.stringify(before.layout.policy) === JSON.stringify(after.layout.policy)) return;
  for (const [name, plan] of after.plans) {
    if (!before.plans.has(name) || !(plan.internal || after.canOffer(name))) continue;
    const known = obstaclesOf(plan, before.layout.policy);
    for (const [predicate, key] of obstaclesOf(plan, after.layout.policy))
      if (!known.has(predicate))
        add({
          group: "breaking",
          tool: name,
          place: policyPlace(comparison, key.split("."), []),
          say: ({ tool }) => `${tool} ${predicate}`,
        });
  }
}
