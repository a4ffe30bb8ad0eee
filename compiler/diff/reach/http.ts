import { describeBytes } from "../../../runtime/core/quantities.js";
import { type ConfinementPlan, type HttpPlan, isArgumentUrl, signInOf } from "../../../runtime/plan/http.js";
import type { TemplatePart, ValuePlan } from "../../../runtime/plan/project.js";
import { canonicalPlan } from "../basis/canonical.js";
import { quote, theNamed } from "../basis/wording.js";
import { hostsOf, socketsOf } from "./addresses.js";
import { tlsGrants, tlsGuards } from "./connection.js";
import { authGrants, authSlots, comparableAuth } from "./credentials.js";
import {
  argumentsIn,
  type Destination,
  type Grant,
  inputsIn,
  type KindRules,
  type OpenRead,
  type Reach,
  type Slot,
  type Surroundings,
  secretGrants,
  variableGrants,
} from "./grant.js";
import { graphqlOf, mutationIn } from "./graphql.js";
import { namedSlots, slotsWithin } from "./slots.js";
import { urlParts } from "./url-parts.js";

const URL_KEYS = ["origin", "base_url", "url"];
const OVERRIDES_METHOD = /^(?:x-(?:http-)?method(?:-override)?|_method)$/i;
/** These say how to talk, and not who acts or what is done. */
const PLAIN_HEADER = /^(?:accept(?:-.*)?|content-type|user-agent|cache-control|.*-version)$/;
/** Nothing but an API's root stands before the first placeholder. */
const STARTS_AT_ROOT = /^(?:\w+:\/\/[^/]*|\$\{[^}]*\})?(?:\/(?:api|v\d\w*))*\/?\{\{/;

/** What an argument is called, and how the host is given, make no other path. */
function pathPart(part: TemplatePart): string {
  if (typeof part === "string") return part;
  return "put" in part || ("env" in part && part.at !== "path" && part.at !== "query")
    ? "{}"
    : `/${canonicalPlan(part)}`;
}

const keysOfWrite = ["method", "graphql.query", "url", "base_url"];

function mutationGrants(plan: HttpPlan, targets: readonly Destination[], path: string): Grant[] {
  const { tokens = [], variables } = graphqlOf(plan) ?? {};
  const isChosen = (name: string) =>
    variables !== undefined &&
    "map" in variables &&
    variables.map.some(([key, value]) => key === name && argumentsIn(value).length > 0);
  const mutation = mutationIn(tokens, isChosen);
  if (!mutation) return [];
  const { fields, effect } = mutation;
  const action = `send ${fields.length > 0 ? theNamed("GraphQL mutation", fields) : "GraphQL mutations"} to`;
  const detail = { id: canonicalPlan([path, effect]), text: "with other arguments, or at another path" };
  return targets.map((to) => ({ action, to, keys: keysOfWrite, detail, writes: true }));
}

function writeGrants(plan: HttpPlan, targets: readonly Destination[]): Grant[] {
  const { method, headers = [], graphql } = plan;
  const { address, query } = urlParts(plan);
  const path = address
    .map(pathPart)
    .join("")
    .replace(/^[^/]*(?:\/\/[^/]*)?/, "");
  if (graphql) return mutationGrants(plan, targets, path);
  const override = [...headers, ...query].filter(([name]) => OVERRIDES_METHOD.test(name));
  if (["GET", "HEAD", "OPTIONS"].includes(method) && override.length === 0) return [];
  const action = `send ${override.length > 0 ? "requests that override their method" : `${method} requests`} to`;
  const detail = { id: canonicalPlan([path, override]), text: "at another path" };
  return targets.map((to) => ({ action, to, keys: keysOfWrite, detail, writes: true }));
}

function slotsOf(plan: HttpPlan, sendsSecret: boolean): Slot[] {
  const { address, query } = urlParts(plan);
  const body = plan.graphql
    ? slotsWithin(
        graphqlOf(plan)?.variables,
        (path) => (path ? `the GraphQL variable ${quote(path)}` : "the GraphQL variables"),
        ["graphql.variables"],
      )
    : slotsWithin(plan.body, (path) => (path ? `the body field ${quote(path)}` : "the body"), ["body"]);
  const sent = [...namedSlots("query parameter", query, ["params", "url"]), ...body];
  // Beside credentials, a header may say who acts, even in a read.
  const counts = plan.auth || sendsSecret ? "always" : "in a write";
  return [
    ...address.map((value) => ({ place: "its address", value, keys: ["url", "base_url"] })),
    ...sent.map((slot): Slot => ({ ...slot, counts: "in a write" })),
    ...namedSlots("header", plan.headers, ["headers"]).map(
      (slot): Slot => (PLAIN_HEADER.test(slot.field ?? "") ? slot : { ...slot, counts }),
    ),
    ...authSlots(plan.auth),
  ];
}

function openReadsOf({ url, auth }: HttpPlan, sendsSecret: boolean, statedUrl = ""): OpenRead[] {
  if (isArgumentUrl(url)) return [{ text: "any URL", value: url[0], keys: ["url"] }];
  const first = url.find((part) => typeof part === "object" && "put" in part && part.at === "path");
  const isWholePath =
    /"helper":"(?:segments|verbatim)"/.test(canonicalPlan(first) ?? "") && STARTS_AT_ROOT.test(statedUrl);
  return isWholePath && (auth || sendsSecret)
    ? [{ text: "any path of its service, with its credentials", value: first, keys: ["url"] }]
    : [];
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
  const sent = (part: unknown, destinations: readonly Destination[], keys: readonly string[]) =>
    [secretGrants, variableGrants].flatMap((grantsOf) => grantsOf(part, destinations, keys, surroundings));
  const entryGrants = (key: "headers" | "params") =>
    (plan[key] ?? []).flatMap(([name, value]) =>
      sent(value, allowed(confinement?.[key]?.includes(name)), [...URL_KEYS, key]),
    );
  const writing = writeGrants(plan, targets);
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
    ...sent(url, targets, ["url", "base_url"]),
    ...entryGrants("headers"),
    ...entryGrants("params"),
    ...sent(plan.body, allowed(confinement?.body), [...URL_KEYS, "body", "graphql"]),
    ...(auth ? authGrants(auth, allowed(confinement?.auth), surroundings) : []).map((grant) =>
      grant.to && targets.includes(grant.to) ? { ...grant, keys: [...grant.keys, ...URL_KEYS] } : grant,
    ),
    ...(["ca", "cert"] as const).flatMap((part) =>
      tlsGrants(tls, part, allowed(confinement?.connection?.includes(part))),
    ),
    ...writing,
    ...fileGrants(plan, targets),
  ];
  const hostParts = url.filter((part) => typeof part === "object" && "put" in part && /host|whole/.test(part.at ?? ""));
  const guards = tlsGuards(tls);
  if (signInOf(plan)?.issuer) guards.push(['no longer checks the "issuer" of a sign-in', ["auth.issuer"]]);
  const sendsSecret = inputsIn([url, plan.headers, plan.params]).some(surroundings.isSecret);
  return {
    grants,
    guards,
    steering: [hostParts, plan.download?.path],
    aiming: writing.length > 0 ? urlParts(plan).address : undefined,
    slots: () => slotsOf(plan, sendsSecret),
    openReads: openReadsOf(plan, sendsSecret, surroundings.statedUrl),
  };
}

function comparableBody(body: ValuePlan, plan: HttpPlan): unknown {
  if (plan.graphql) return undefined;
  if (!("map" in body)) return body;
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
    body: { keys: ["body"], comparable: comparableBody },
    bodyType: { keys: ["body_type"], show: String },
    graphql: { keys: ["graphql"], comparable: (_: never, plan: HttpPlan) => graphqlOf(plan) },
    readsFiles: null,
    maxResponseBytes: { keys: ["max_response_size"], show: describeBytes },
    auth: { keys: ["auth"], comparable: comparableAuth },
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
