// One operation as the definition of a tool.
import { compact, type Fields, sameJson } from "../../runtime/core/json/value.js";
import { Unsupported } from "../importing/errors.js";
import { joinSentences, oneLine, plainProse, shortened, withoutVariables } from "../importing/prose.js";
import { unlessBroken } from "../importing/references.js";
import { withinBudget } from "../importing/schema/budget.js";
import { asFlag, asText, unlessBlank } from "../importing/values.js";
import type { ApiDocument } from "./document.js";
import { Draft } from "./draft.js";
import { type Operation, requestOf } from "./operation.js";
import { type Contract, pagingWithin } from "./paging/earlier.js";
import { paginationOf, pagingOf } from "./paging/paging.js";
import { addParameters, demandedAccept } from "./parameter.js";
import { addBody } from "./request-body.js";
import { failureTest, successOf } from "./response.js";
import type { Service } from "./service.js";

const SENDABLE_METHOD = /^(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/;
const LONGEST_DESCRIPTION = 500;
const ONLY_THE_LIST = 'paging keeps only the list of its reply; remove "pagination" if you need the other fields';
const PAGING_LOST =
  "the document does not support its earlier paging, so it returns the whole reply in place of { items }";

function descriptionOf({ fields, pathItem, key, id }: Operation): string {
  const own = fields.summary || fields.description ? fields : pathItem;
  const [summary = "", details = ""] = [own.summary, own.description].map((text) =>
    plainProse(text, 2 * LONGEST_DESCRIPTION),
  );
  const words = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const prose =
    joinSentences(!words(details).startsWith(words(summary)) && summary, details) ||
    summary ||
    oneLine(/(?![a-z])\p{L}/iu.test(id) ? `${id} (${key})` : key);
  const isUntold = asFlag(fields.deprecated) && !/deprecated/i.test(prose.slice(0, 200));
  return withoutVariables(shortened(joinSentences(isUntold && "Deprecated.", prose), LONGEST_DESCRIPTION));
}

function addKeys(draft: Draft): void {
  for (const key of draft.access.keys) {
    const [name, value] = [asText(key.name), asText(key.value)];
    if (key.in === "query") draft.query.set(name, value);
    else if (key.in !== "cookie") draft.headers.set(name, value);
    else draft.addCookies(`${name}=${value}`);
  }
}

const mapOf = (entries: Map<string, unknown>) => unlessBlank(Object.fromEntries(entries));

export function toolOf(
  operation: Operation,
  { name, toolset, contract }: { name: string; toolset: string | undefined; contract: Contract | undefined },
  service: Service,
  document: ApiDocument,
): { definition: Fields; notes: string[]; warnings: string[]; isPagingHeld: boolean } {
  const { method, path, problem } = operation;
  if (problem) throw problem;
  if (!SENDABLE_METHOD.test(method)) throw new Unsupported(`a tool cannot use the method ${method}`);
  const stated = requestOf(operation, document);
  const reply = successOf(operation, document);
  const fresh = unlessBroken(() => pagingOf(operation, stated, reply, document));
  const paging = contract
    ? unlessBroken(() => pagingWithin(contract, fresh, { request: stated, reply, method }, document))
    : fresh;
  const { parameters, body } = paging?.request ?? stated;
  const errorWhen = unlessBroken(() => failureTest(reply, paging !== undefined, document)) ?? paging?.errorWhen;
  // A read whose reply is not described may well give a file.
  const accept =
    demandedAccept(parameters, document) ??
    (reply.isBlank && method !== "GET" ? service.accept : (reply.accept ?? reply.otherAccept));
  const { baseUrl, access } = service.routeOf(operation);

  const drafted = withinBudget(document.schemas, (converter) => {
    const draft = new Draft(document, converter, access, paging ? ["cursor"] : []);
    addKeys(draft);
    const url = addParameters(path, parameters, draft, service.headers);
    const payload = addBody(body, method, draft);
    if (accept !== service.accept) draft.headers.set("Accept", accept ?? null);
    const request = {
      url,
      params: mapOf(draft.query),
      params_style: mapOf(draft.styles),
      headers: mapOf(draft.headers),
      ...payload,
    };
    const pagination = paging && paginationOf(paging, draft);
    return { parameters: draft.parameters, notes: draft.notes, request, pagination };
  });

  const definition = compact({
    name,
    description: descriptionOf(operation),
    toolset,
    destructive: method === "DELETE" || undefined,
    parameters: unlessBlank(drafted.parameters),
    execution: compact({
      method,
      base_url: baseUrl === service.settings.base_url ? undefined : baseUrl,
      ...drafted.request,
      auth: sameJson(access.auth, service.settings.auth) ? undefined : (access.auth ?? null),
      pagination: drafted.pagination,
    }),
    output: unlessBlank(compact({ format: paging && "json", error_when: errorWhen })),
  });
  const warnings = paging?.leavesOut ? [ONLY_THE_LIST] : [];
  if (contract?.pagination && !paging) warnings.push(PAGING_LOST);
  const notes = [...drafted.notes, ...(access.note ? [access.note] : [])];
  return { definition, notes, warnings, isPagingHeld: paging !== fresh };
}
