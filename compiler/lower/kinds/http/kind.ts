import type { HttpPlan } from "../../../../runtime/plan/http.js";
import { field, isDamaged, textOf } from "../../../source/nodes.js";
import type { Draft, Kind, NamedExpression, StrayKey } from "../../context/kind.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { confinementOf } from "./confinement.js";
import { lowerHttp } from "./request.js";

/** An execution with no `type` is HTTP, so its author may have meant another kind. */
function checkIsHttp(settings: Settings, stray: StrayKey | undefined, { report }: ToolContext): void {
  if (isDamaged(settings)) return;
  if (stray) {
    const { key, owner } = stray;
    const hint =
      key.spelling === "path"
        ? 'For an HTTP path, write "url".'
        : key.spelling === "query" && field(settings, "url")
          ? 'For the query of a URL, write "params".'
          : `State "type: ${owner}"${field(settings, "url") ? ", or remove it" : ""}.`;
    report("conflicting_keys", key, `"${key.spelling}" applies only to type ${owner}.`, hint);
  } else if (!field(settings, "url") && !field(settings, "base_url")) {
    report(
      "missing_key",
      settings.key,
      'This execution has no "url".',
      'Add one, or state "type: expression" for a tool that does no I/O.',
    );
  }
}

function lower(settings: Settings, context: ToolContext, stray: StrayKey | undefined): Draft<HttpPlan> {
  checkIsHttp(settings, stray, context);
  const { plan, url } = lowerHttp(settings, textOf(field(context.tool, "name")) ?? "", context);
  return { plan, finish: (secrets) => ({ confinement: confinementOf(plan, url, settings, secrets) }) };
}

export const http: Kind<HttpPlan> = {
  keys: [],
  inherits: (setting, execution) =>
    setting !== "database" && setting !== "mcp" && (setting !== "pagination" || execution.entries.has(setting)),
  lower,
  credentials: ({ auth, headers, params, tls, socket, url }) => ({ auth, headers, params, tls, socket, url }),
  hints: ({ method, download }) => [
    { readOnly: ["GET", "HEAD", "OPTIONS"].includes(method), destructive: method === "DELETE" },
    // As a file tool's write, it replaces what is there.
    ...(download ? [{ destructive: true }] : []),
  ],
  toolsetSettings: () => [],
  isPaged: ({ pagination }) => pagination !== undefined,
  runsModelCode: () => false,
  outline: ({ readsFiles, download, login }) => ({ login, ...(readsFiles || download ? { needs: ["files"] } : {}) }),
  parts: ({ output, stream, download }) => [
    "httpKind",
    ...(output?.format ? [] : (["xmlReader", "detectedHtmlReader"] as const)),
    ...(stream ? (["httpStreams"] as const) : []),
    ...(download ? (["httpDownloads"] as const) : []),
  ],
  expressions: ({ pagination, retry, download }) => [
    ["save_base64", download?.base64],
    ...(["items", "next", "total"] as const).map((key): NamedExpression => [`pagination.${key}`, pagination?.[key]]),
    ["retry.when", retry?.when],
    ["retry.after", retry?.after],
  ],
};
