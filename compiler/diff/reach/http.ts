import { describeBytes } from "../../../runtime/core/quantities.js";
import { type ConfinementPlan, type HttpPlan, isArgumentUrl, signInOf } from "../../../runtime/plan/http.js";
import type { TemplatePart, ValuePlan } from "../../../runtime/plan/project.js";
import { canonicalPlan } from "../basis/canonical.js";
import { hostsOf, socketsOf } from "./addresses.js";
import { tlsGrants, tlsGuards } from "./connection.js";
import { authGrants } from "./credentials.js";
import { type Destination, type Grant, type KindRules, type Reach, type Surroundings, secretGrants } from "./grant.js";

const URL_KEYS = ["origin", "base_url", "url"];
const OVERRIDES_METHOD = /^(?:x-(?:http-)?method(?:-override)?|_method)$/i;
/** Strings and comments, in which a word such as `mutation` means nothing. */
const GRAPHQL_TEXT = /"""(?:\\"""|[\s\S])*?"""|"(?:[^"\\\n]|\\.)*"|#.*/g;

function graphqlQueryOf({ graphql, body }: HttpPlan): string | undefined {
  const query = graphql && body && "map" in body ? body.map[0]?.[1] : undefined;
  return query && "const" in query ? String(query.const) : undefined;
}

/** What an argument is called, and how the host is given, make no other path. */
function pathPart(part: TemplatePart): string {
  if (typeof part === "string") return part;
  return "put" in part || ("env" in part && part.at !== "path" && part.at !== "query")
    ? "{}"
    : `/${canonicalPlan(part)}`;
}

function writeGrants(plan: HttpPlan, targets: readonly Destination[]): Grant[] {
  const { method, url, headers = [], params = [] } = plan;
  const query = graphqlQueryOf(plan);
  const override = [...headers, ...params].filter(([name]) => OVERRIDES_METHOD.test(name));
  const writes =
    query === undefined
      ? !["GET", "HEAD", "OPTIONS"].includes(method) || override.length > 0
      : /(?:^|\})[\s,]*mutation\b/.test(query.replace(GRAPHQL_TEXT, ""));
  if (!writes) return [];
  const action = `send ${query !== undefined ? "GraphQL mutations" : override.length > 0 ? "requests that override their method" : `${method} requests`} to`;
  const path = url
    .map(pathPart)
    .join("")
    .replace(/^[^/]*(?:\/\/[^/]*)?/, "");
  const detail = {
    id: canonicalPlan([path, query?.trim(), override]),
    text: query === undefined ? "at another path" : "other than before",
  };
  return targets.map((to) => ({ action, to, keys: ["method", "graphql", "url", "base_url"], detail, writes }));
}

function fileGrants({ download, readsFiles, expressions }: HttpPlan, targets: readonly Destination[]): Grant[] {
  const uploads = readsFiles ? targets.map((to) => ({ action: "upload local files to", to, keys: ["body"] })) : [];
  if (!download) return uploads;
  const detail = { id: canonicalPlan(download.path, "", expressions), text: "at another path" };
  return [...uploads, { action: "save replies as files", keys: ["output.save_to"], detail, writes: true }];
}

function reach(plan: HttpPlan, surroundings: Surroundings): Reach {
  const { url, socket, tls, auth, confinement } = plan;
  const hosts = hostsOf(url);
  const sockets = socket ? socketsOf(socket) : [];
  const isSocketConfined = confinement?.connection?.includes("socket");
  // Nothing leaves the machine through a socket, whatever the url says. One from a variable may be unset.
  const isAlwaysSocket = socket?.every((part) => typeof part === "string") && !isSocketConfined;
  const targets = isAlwaysSocket ? sockets : [...hosts, ...(isSocketConfined ? [] : sockets)];
  const home = confinement?.home ? hostsOf(confinement.home) : [];
  const allowed = (isConfined: boolean | undefined) => (isConfined ? home : targets);
  const entryGrants = (key: "headers" | "params") =>
    (plan[key] ?? []).flatMap(([name, value]) =>
      secretGrants(value, allowed(confinement?.[key]?.includes(name)), [...URL_KEYS, key], surroundings),
    );
  const virtualHost = plan.headers?.find(([name]) => name === "host");
  const grants: Grant[] = [
    ...[...new Set([...targets, ...sockets])].map((to) => ({
      action: "reach",
      tellsLack: true,
      to,
      keys: sockets.includes(to) ? ["socket"] : URL_KEYS,
    })),
    ...(virtualHost ? targets : []).map((to) => ({
      action: 'name its own "Host" to',
      to,
      keys: ["headers"],
      detail: { id: canonicalPlan(virtualHost), text: "other than before" },
    })),
    ...secretGrants(url, targets, ["url", "base_url"], surroundings),
    ...entryGrants("headers"),
    ...entryGrants("params"),
    ...secretGrants(plan.body, allowed(confinement?.body), [...URL_KEYS, "body", "graphql"], surroundings),
    ...(auth ? authGrants(auth, allowed(confinement?.auth), surroundings) : []).map((grant) =>
      grant.to && targets.includes(grant.to) ? { ...grant, keys: [...grant.keys, ...URL_KEYS] } : grant,
    ),
    ...(["ca", "cert"] as const).flatMap((part) =>
      tlsGrants(tls, part, allowed(confinement?.connection?.includes(part))),
    ),
    ...writeGrants(plan, targets),
    ...fileGrants(plan, targets),
  ];
  const hostParts = url.filter((part) => typeof part === "object" && "put" in part && /host|whole/.test(part.at ?? ""));
  const guards = tlsGuards(tls);
  if (signInOf(plan)?.issuer) guards.push(['no longer checks the "issuer" of a sign-in', ["auth.issuer"]]);
  return { grants, guards, steering: [hostParts, plan.download?.path] };
}

function comparableBody(body: ValuePlan, plan: HttpPlan): unknown {
  if (!("map" in body)) return body;
  const query = graphqlQueryOf(plan);
  if (query !== undefined) return [query.trim(), body.map.slice(1)];
  // A server may act on the parts of a form as they arrive, so their order counts.
  return plan.bodyType === "multipart" ? body.map : body;
}

/** Credentials that are confined to the very host of the request are as if they were not. */
function comparableConfinement(confinement: ConfinementPlan, { url }: HttpPlan): unknown {
  const isHome =
    confinement.home && !isArgumentUrl(url) && canonicalPlan(hostsOf(confinement.home)) === canonicalPlan(hostsOf(url));
  return isHome ? undefined : confinement;
}

export const http: KindRules<HttpPlan> = {
  reach,
  settings: {
    method: { keys: ["method"], show: String },
    url: { keys: ["url", "base_url"] },
    params: { keys: ["params", "url"] },
    paramStyles: "params_style",
    headers: "headers",
    body: { keys: ["body", "graphql"], comparable: comparableBody },
    bodyType: { keys: ["body_type"], show: String },
    graphql: "graphql",
    readsFiles: null,
    maxResponseBytes: { keys: ["max_response_size"], show: describeBytes },
    auth: "auth",
    login: null,
    tls: "tls",
    socket: "socket",
    toolOrigin: null,
    confinement: { keys: ["base_url"], comparable: comparableConfinement },
    retry: "retry",
    rateLimit: "rate_limit",
    pagination: "pagination",
    stream: "stream",
    download: { keys: ["output.save_to", "output.save_base64"] },
  },
};
