import { suggest } from "../../../../runtime/core/names.js";
import type { ArrayStyle, HttpPlan, RetryPlan } from "../../../../runtime/plan/http.js";
import type { EntryPlan } from "../../../../runtime/plan/project.js";
import { entriesOf, field, flagOf, isDamaged, type Node, numberOf, scalarOf, textOf } from "../../../source/nodes.js";
import type { Settings } from "../../context/tool-context.js";
import { isOwn, type ToolContext, unlessEmpty } from "../../context/tool-context.js";
import { bytesOf, millisecondsOf } from "../../literals/quantities.js";
import { lowerExpression } from "../../values/expression.js";
import { lowerOutput } from "../../values/output.js";
import { lowerRateLimit } from "../../values/rate-limit.js";
import { lowerEntries } from "../../values/value-tree.js";
import { lowerAuth } from "./auth.js";
import { lowerBody } from "./body.js";
import { lowerConnection } from "./connection.js";
import { lowerFlowing } from "./flowing.js";
import { lowerHeaders } from "./headers.js";
import { lowerPagination } from "./pagination.js";
import { type LoweredUrl, lowerUrl } from "./url.js";

function lowerRetry(node: Node | undefined, context: ToolContext): RetryPlan | undefined {
  if (node?.kind !== "map") return flagOf(node) === false ? { attempts: 1 } : undefined;
  const header = field(node, "idempotency_key");
  if (header && flagOf(header) !== undefined)
    context.report(
      "invalid_value",
      header,
      '"idempotency_key" is the name of a header.',
      "Write the one that the API reads, such as Idempotency-Key, or remove this.",
    );
  const expression = (name: string) => {
    const scalar = scalarOf(field(node, name));
    return scalar && lowerExpression(scalar, "reply", context).plan;
  };
  return {
    attempts: numberOf(field(node, "attempts")),
    backoffMs: millisecondsOf(field(node, "backoff")),
    idempotencyHeader: textOf(header)?.toLowerCase(),
    when: expression("when"),
    after: expression("after"),
  };
}

/** The url's own pairs come first, and take the place of a service's. */
function lowerParams(settings: Settings, { params = [] }: LoweredUrl, context: ToolContext): EntryPlan[] {
  const inUrl = new Set(params.map(([name]) => name));
  const stated = entriesOf(field(settings, "params")).filter(
    ({ key }) => isOwn(key, settings) || !inUrl.has(key.spelling),
  );
  return [...params, ...lowerEntries(stated, { position: "query", asText: true }, context)];
}

function lowerStyles(settings: Settings, url: LoweredUrl, { report }: ToolContext): HttpPlan["paramStyles"] {
  const styles = entriesOf(field(settings, "params_style"));
  const body = /^(?:form|multipart)$/.test(textOf(field(settings, "body_type")) ?? "")
    ? field(settings, "body")
    : undefined;
  const keys = [...entriesOf(field(settings, "params")), ...entriesOf(body)]
    .map(({ key }) => key.spelling)
    .concat(url.params?.map(([name]) => name) ?? []);
  const keysAreKnown =
    url.template.length > 0 && !isDamaged(settings) && (!body || (body.kind === "map" && !field(body, "$expr")));
  for (const { key } of styles) {
    if (keysAreKnown && !keys.includes(key.spelling))
      report("unknown_key", key, `"${key.spelling}" is not a key of "params" or of a form.`, () =>
        suggest(key.spelling, keys, "keys"),
      );
  }
  return styles.length > 0
    ? Object.fromEntries(styles.map(({ key, value }) => [key.spelling, textOf(value) as ArrayStyle]))
    : undefined;
}

export function lowerHttp(settings: Settings, tool: string, context: ToolContext): { plan: HttpPlan; url: LoweredUrl } {
  const method = textOf(field(settings, "method")) ?? (field(settings, "graphql") ? "POST" : "GET");
  const url = lowerUrl(scalarOf(field(settings, "url")), settings, context);
  const pages = field(settings, "pagination") !== undefined && flagOf(field(settings, "pagination")) !== false;
  const plan: HttpPlan = {
    type: "http",
    method,
    url: url.template,
    params: unlessEmpty(lowerParams(settings, url, context)),
    paramStyles: lowerStyles(settings, url, context),
    headers: unlessEmpty(lowerHeaders(field(settings, "headers"), context)),
    ...lowerBody(settings, method, context),
    auth: lowerAuth(field(settings, "auth"), context),
    ...lowerConnection(settings, url, context),
    retry: lowerRetry(field(settings, "retry"), context),
    rateLimit: lowerRateLimit(settings, tool, context),
    maxResponseBytes: bytesOf(field(settings, "max_response_size")),
    output: lowerOutput(field(settings, "output"), "reply", context, pages || field(settings, "stream") !== undefined),
  };
  Object.assign(plan, lowerFlowing(settings, plan, pages, context));
  if (plan.auth?.type === "session") plan.login = plan.auth.tool;
  return { plan: pages ? { ...plan, pagination: lowerPagination(settings, plan, context) } : plan, url };
}
