import { describeBytes } from "../../../runtime/core/quantities.js";
import type { HttpPlan } from "../../../runtime/plan/http.js";
import type { McpPlan } from "../../../runtime/plan/mcp.js";
import type { ToolPlan, ValuePlan } from "../../../runtime/plan/project.js";
import { canonicalPlan } from "../basis/canonical.js";
import { quote, quoteValue } from "../basis/wording.js";
import { hostsOf, valueText } from "./addresses.js";
import {
  callOf,
  type Destination,
  type KindRules,
  type Reach,
  type Slot,
  type Surroundings,
  secretGrants,
} from "./grant.js";
import { http } from "./http.js";
import { launchGrants } from "./local.js";
import { argumentOf, slotsWithin } from "./slots.js";

/** A package or a script, which tells the servers of one launcher apart. Any other word may be a credential. */
const NAMES_SERVER = /^(?=[\w@./:-]+$)(?:@|.*(?:mcp|server|\.(?:[cm]?[jt]s|py|jar)$))/i;

type ServerReach = Reach & { servers: Destination[] };

function started(plan: McpPlan, argv: ValuePlan[], surroundings: Surroundings): ServerReach {
  const name = argv
    .map(valueText)
    .filter((word, index) => index === 0 || NAMES_SERVER.test(word))
    .join(" ");
  const server = { id: `server ${name}`, text: `the MCP server ${quoteValue(name)}` };
  const lacking = plan.sandbox || surroundings.sandboxesAll ? undefined : "outside the sandbox";
  return { servers: [server], grants: launchGrants({ ...plan, argv }, { ...server, lacking }, ["mcp"], surroundings) };
}

function remote(request: HttpPlan, surroundings: Surroundings): ServerReach {
  // Every message is a POST, so the method says nothing.
  const { grants, guards, slots } = http.reach({ ...request, method: "GET" }, surroundings);
  const servers = hostsOf(request.url).map(({ id, text }) => ({ id, text: `the MCP server at ${text}` }));
  const detail = { id: canonicalPlan(request.url), text: "under another address" };
  return {
    servers,
    guards,
    slots,
    grants: [
      ...servers.map((to) => ({ action: "use", to, keys: ["mcp", "base_url"], detail, isOpaque: true })),
      ...grants.map((grant) => ({ ...grant, keys: ["mcp", ...grant.keys] })),
    ],
  };
}

const asTheyAre = ({ parameters, pinned }: ToolPlan): ValuePlan => ({
  map: Object.keys((pinned?.parameters ?? parameters).properties).map((name) => [name, { value: { arg: [name] } }]),
});

export const mcp: KindRules<McpPlan> = {
  reach(plan, surroundings) {
    const { request, argv = [], tool, args } = plan;
    const { servers, grants, guards, slots } = request
      ? remote(request, surroundings)
      : started(plan, argv, surroundings);
    const writes = !surroundings.tool.readOnly;
    const calls = servers.map((to) => ({
      action: `call ${quote(tool)} of`,
      to,
      keys: ["tool", "mcp"],
      writes,
      isMinor: true,
    }));
    return {
      grants: [...grants, ...calls, ...secretGrants(args, servers, ["args"], surroundings)],
      guards,
      slots: () => [
        ...(slots?.() ?? []),
        ...slotsWithin(args ?? asTheyAre(surroundings.tool), argumentOf(tool), ["args"]).map(
          (slot): Slot => ({ ...slot, counts: "in a write" }),
        ),
      ],
      calls: [callOf(tool, args)],
    };
  },
  settings: {
    tool: { keys: ["tool"], show: quote },
    args: "args",
    protocol: { keys: ["mcp.protocol"], show: quote },
    argv: "mcp.argv",
    cwd: "mcp.cwd",
    variables: "mcp.env",
    sandbox: { keys: ["mcp.sandbox"], show: String },
    request: { fields: { ...http.settings, type: null, method: null, url: { keys: ["mcp.url", "base_url"] } } },
    login: null,
    rateLimit: "rate_limit",
    maxResponseBytes: { keys: ["max_response_size"], show: describeBytes },
  },
};
