import { rateOf } from "../../../runtime/core/rate.js";
import type { RateLimitPlan } from "../../../runtime/plan/http.js";
import { entryOf, field, numberOf, scalarOf } from "../../source/nodes.js";
import type { Settings, ToolContext } from "../context/tool-context.js";
import { lowerTemplate } from "../template/lowering.js";

/** The limit belongs to the nearest file that states any of it: a service's is shared, and a tool's is its own. */
export function lowerRateLimit(settings: Settings, tool: string, context: ToolContext): RateLimitPlan | undefined {
  const { report } = context;
  const node = field(settings, "rate_limit");
  if (!node) return undefined;
  const [perSecond, perMinute] = [numberOf(field(node, "per_second")), numberOf(field(node, "per_minute"))];
  if (perSecond && perMinute)
    report(
      "conflicting_keys",
      entryOf(node, "per_minute")?.key ?? node,
      'A limit is either "per_second" or "per_minute".',
      "Keep the stricter one.",
    );
  const rate = perSecond ? rateOf(perSecond, 1_000) : perMinute ? rateOf(perMinute, 60_000) : {};
  const owner = settings.limitOwner ?? (node.file === settings.file ? tool : undefined);
  const key = owner !== undefined ? `${owner}:${settings.index}` : node.file.path.replace(/\/[^/]*$/, "/");
  const stated = scalarOf(field(node, "key"));
  const per = stated && lowerTemplate(stated, "local", context).template;
  return { key, per, ...rate, concurrency: numberOf(field(node, "concurrency")) };
}
