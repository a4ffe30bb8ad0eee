import type { Secrets } from "../../context/secrets.js";
import { decodePair } from "../../core/escapes.js";
import { ToolFailure } from "../../core/failure.js";
import { type Fields, getOwn, isRecord } from "../../core/json/value.js";
import { isWellFormed, NOT_UNICODE } from "../../core/unicode.js";
import { ByVariables, isFixed } from "../../plan/by-variables.js";
import type { ConfinementPlan } from "../../plan/http.js";
import { isArgumentUrl } from "../../plan/http.js";
import type { HttpPlan } from "../../plan/project.js";
import { type RenderInput, type TextRule, variablesOnly } from "../../templates/template.js";
import { blameFor, renderDocument, renderValue } from "../../templates/value-tree.js";
import { applyStaticAuth, basicAuthorization } from "./auth/static-auth.js";
import { encodeBody } from "./body.js";
import { pagingHeaders, renderHeaders } from "./headers.js";
import type { HttpRequest } from "./message.js";
import { appendPairs, joinPath } from "./query.js";
import { renderUrl } from "./url.js";

const unicodeRule: TextRule = (text) => (isWellFormed(text) ? undefined : NOT_UNICODE);

function renderQuery(
  plan: HttpPlan,
  input: RenderInput,
  pairs: string[],
  withheld: readonly string[] | undefined,
): void {
  for (const [key, valuePlan] of plan.params ?? []) {
    const value = withheld?.includes(key) ? undefined : renderValue(valuePlan, input, unicodeRule);
    try {
      if (value !== undefined) appendPairs(pairs, key, value, getOwn(plan.paramStyles, key));
    } catch {
      input.problems.push({ path: blameFor(valuePlan, input), text: NOT_UNICODE });
    }
  }
}

/** A copy of `value` with one field set, at any depth. */
function withField(value: unknown, [key, ...deeper]: string[], field: unknown): unknown {
  if (key === undefined) return field;
  const fields = isRecord(value) ? value : {};
  return { ...fields, [key]: withField(getOwn(fields, key), deeper, field) };
}

function addBody(request: HttpRequest, plan: HttpPlan, input: RenderInput, paging: Fields | undefined): void {
  const isDocument = plan.bodyType === "text" || (plan.body !== undefined && "file" in plan.body);
  const label = isDocument ? request.headers["content-type"] : undefined;
  let value = plan.body && renderDocument(plan.body, input, label, plan.bodyType ? unicodeRule : undefined);
  for (const [path, field] of paging ? Object.entries(paging) : []) value = withField(value, path.split("."), field);
  if (value === undefined) return;
  try {
    const { content, contentType } = encodeBody(value, plan);
    request.body = content;
    // A multipart type is useless without its boundary, which only the encoder knows.
    if (plan.bodyType === "multipart") request.headers["content-type"] = contentType;
    else request.headers["content-type"] ??= contentType;
  } catch (thrown) {
    if (thrown instanceof URIError)
      input.problems.push({ path: plan.body ? blameFor(plan.body, input) : [], text: NOT_UNICODE });
    else if (input.problems.length === 0) throw thrown;
  }
}

/** The credentials to hold back, if the request is not for the origin that they belong to. */
function withheldFrom(origin: string, { confinement, url }: HttpPlan, input: RenderInput): ConfinementPlan | undefined {
  const isHome = confinement?.home && renderUrl(confinement.home, input)?.origin === origin;
  return isHome ? undefined : (confinement ?? (isArgumentUrl(url) ? {} : undefined));
}

interface Credentials {
  headers: Record<string, string>;
  /** For the query. */
  pairs: string[];
  basic: string | undefined;
}

const basicValueIn = ({ authorization = "" }: Record<string, string>) => /^basic +(.+)/i.exec(authorization)?.[1];

/** The headers, with whatever `auth` adds. */
function renderCredentials(plan: HttpPlan, input: RenderInput, withheld?: ConfinementPlan): Credentials {
  const headers = renderHeaders(
    plan.headers?.filter(([name]) => !withheld?.headers?.includes(name)),
    input,
  );
  const pairs: string[] = [];
  if (plan.auth && !withheld?.auth) applyStaticAuth(plan.auth, headers, pairs, input);
  return { headers, pairs, basic: basicValueIn(headers) };
}

const credentialsByPlan = new WeakMap<HttpPlan, ByVariables<Credentials> | null>();

/** Most tools' headers take no argument, and need not be checked again at each call. */
function fixedCredentials(plan: HttpPlan): ByVariables<Credentials> | null {
  let known = credentialsByPlan.get(plan);
  if (known === undefined) {
    const parts = [plan.headers, plan.auth];
    known = isFixed(parts) ? new ByVariables(parts, (env) => renderCredentials(plan, variablesOnly(env))) : null;
    credentialsByPlan.set(plan, known);
  }
  return known;
}

/**
 * The request that the arguments make. It must not be sent if it added to `input.problems`.
 * `paging` holds the values that choose a page.
 */
export function renderRequest(plan: HttpPlan, input: RenderInput, secrets: Secrets, paging?: Fields): HttpRequest {
  const { origin = "", path = "", query = [], credentials } = renderUrl(plan.url, input) ?? {};
  const withheld = origin ? withheldFrom(origin, plan, input) : undefined;
  if (withheld?.body)
    throw new ToolFailure(
      "blocked",
      `Nothing was sent to ${origin}: the body holds a secret, which a host from an argument never gets.`,
    );

  let pairs = query;
  renderQuery(plan, input, pairs, withheld?.params);
  if (paging && !plan.pagination?.inBody && !plan.pagination?.inHeader) {
    pairs = pairs.flatMap((pair) => pair.split("&")).filter((pair) => !Object.hasOwn(paging, decodePair(pair)[0]));
    for (const [key, value] of Object.entries(paging)) appendPairs(pairs, key, value);
  }
  const sent =
    (withheld ? undefined : fixedCredentials(plan)?.get(input.env)) ?? renderCredentials(plan, input, withheld);
  const headers = { ...sent.headers };
  if (paging && plan.pagination?.inHeader) Object.assign(headers, pagingHeaders(paging));
  if (sent.pairs.length > 0) pairs = pairs.concat(sent.pairs);
  secrets.add(sent.basic);
  if (credentials && !headers.authorization) {
    headers.authorization = basicAuthorization(credentials);
    secrets.add(basicValueIn(headers));
  }

  const untrusted = withheld !== undefined && isArgumentUrl(plan.url);
  const request: HttpRequest = {
    method: plan.method,
    origin,
    path: joinPath(path, pairs),
    headers,
    foreign: withheld?.auth,
    untrusted,
  };
  addBody(request, plan, input, plan.pagination?.inBody ? paging : undefined);
  return request;
}
