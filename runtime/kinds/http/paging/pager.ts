// How each kind of pagination asks for a page, and finds the one after it.

import type { CallContext } from "../../../context/call-context.js";
import { ToolFailure } from "../../../core/failure.js";
import { canonicalJson, type Fields, isRecord, type Json } from "../../../core/json/value.js";
import { evaluateExpression, type Subject } from "../../../jsonata/evaluate.js";
import { checkForApiError } from "../../../jsonata/output.js";
import { resultsOf } from "../../../jsonata/results-binding.js";
import type { PaginationPlan } from "../../../plan/http.js";
import type { HttpPlan } from "../../../plan/project.js";
import { summarizeBody } from "../../../result/error-body.js";
import type { RenderInput } from "../../../templates/template.js";
import type { Exchange } from "../exchange.js";
import { type HttpReply, type HttpRequest, headerOf, type ReadReply } from "../message.js";
import { readReply } from "../reply.js";
import { renderRequest } from "../request.js";
import { LinkForms, nextInLinkHeader } from "./links.js";

export interface Page {
  subject: ReadReply;
  items: unknown[];
  total: number | undefined;
  /** What asks for the page after this one; undefined at the end. */
  next: Json | undefined;
  isShort: boolean;
  /** By a total, by `next` or by a `Link` header. */
  promisesMore: boolean;
}

/** The page before the one that is asked for. */
export type Previous = Pick<Page, "promisesMore" | "isShort">;

const PAST_THE_END: Page = {
  subject: { body: null, size: 0 },
  items: [],
  total: undefined,
  next: undefined,
  isShort: true,
  promisesMore: false,
};

function endsWalk(token: unknown): boolean {
  return (
    token === undefined ||
    token === null ||
    token === false ||
    token === "" ||
    (typeof token === "object" && Object.keys(token).length === 0)
  );
}

export class Pager {
  readonly first: HttpRequest;
  readonly links: LinkForms;
  /** Pages and offsets are counted here; tokens and links come from the server. */
  readonly counts: boolean;
  #longestPage = 0;

  constructor(
    readonly plan: HttpPlan,
    readonly paging: PaginationPlan,
    readonly input: RenderInput,
    readonly context: CallContext,
  ) {
    this.counts = paging.type === "page" || paging.type === "offset";
    this.first = this.#render(null);
    this.links = new LinkForms(plan, this.first, (text) => context.secrets.occurIn(text));
  }

  #position(at: Json): Json | undefined {
    const { type, start } = this.paging;
    return at ?? start ?? (type === "page" ? 1 : type === "offset" ? 0 : undefined);
  }

  #render(at: Json): HttpRequest {
    const { param, size, sizeParam } = this.paging;
    const values: Fields = {};
    const position = this.#position(at);
    if (param && position !== undefined) values[param] = position;
    if (sizeParam && size) values[sizeParam] = size;
    return renderRequest(this.plan, this.input, this.context.secrets, values);
  }

  /** Equal for two ways of asking for the same page. */
  identityOf(at: Json): string {
    if (this.paging.type === "link") return this.links.identityOf(at);
    const position = this.#position(at) ?? null;
    return canonicalJson(typeof position === "number" ? String(position) : position);
  }

  requestFor(at: Json): HttpRequest {
    if (at === null) return this.first;
    const request = this.paging.type === "link" ? { ...this.first, path: this.links.pathOf(at) } : this.#render(at);
    // The server may have moved on from a page whose reply was lost, so asking again could skip it.
    return this.paging.repeats ? { ...request, isRepeatable: false } : request;
  }

  #checkIsPage({ body }: Subject): void {
    // A sign-in page in place of the data must not pass for the end of the list.
    if (typeof body === "string" || (isRecord(body) && "base64" in body && "mime_type" in body)) {
      if (!this.plan.output?.format)
        throw new ToolFailure(
          "invalid_response",
          `The reply is not a page of items: ${typeof body === "string" ? summarizeBody(body) : "it is binary"}`,
        );
    }
  }

  async itemsOf(subject: Subject, context: CallContext): Promise<unknown[]> {
    const { items } = this.paging;
    const found = items
      ? await evaluateExpression(items, "pagination.items", subject, context, true)
      : resultsOf(subject.body);
    return Array.isArray(found) ? found : found === undefined || found === null ? [] : [found];
  }

  async #nextOf(
    at: Json,
    before: number,
    { subject, items, total, isShort }: Omit<Page, "next">,
    reply: HttpReply,
  ): Promise<Json | undefined> {
    const { type, next, size, sizeParam, repeats } = this.paging;
    const token = next
      ? await evaluateExpression(next, "pagination.next", subject, this.context)
      : this.counts || nextInLinkHeader(headerOf(reply, "link"));
    if (repeats && items.length === 0) return undefined;
    // Some servers give the token only once.
    if (repeats && token === undefined) return this.#position(at);
    if (endsWalk(token)) return undefined;
    if (!this.counts) return type === "link" ? this.links.compress(String(token), reply) : (token as Json);
    // A server may cap the size that is asked for, so until a longer page has been seen, a short one proves nothing.
    const mayBeCapped = sizeParam !== undefined && items.length >= this.#longestPage;
    const isLast =
      total === undefined ? isShort && !next && size !== undefined && !mayBeCapped : before + items.length >= total;
    // A server that filters after paging may give an empty page and say that there are more.
    if (isLast || (items.length === 0 && !(next && type === "page"))) return undefined;
    return Number(this.#position(at)) + (type === "page" ? 1 : items.length);
  }

  /** Whether a failure only says that there is no such page, after one that did not promise another. */
  #isPastTheEnd(thrown: unknown, previous: Previous | undefined): boolean {
    if (!previous || !this.counts || previous.promisesMore) return false;
    const status = thrown instanceof ToolFailure ? thrown.status : undefined;
    // After a full page, a 400 is more likely a server's limit on how deep one may page.
    return status === 404 || status === 416 || (status === 400 && previous.isShort);
  }

  async #read(reply: HttpReply, at: Json, before: number): Promise<Page> {
    const { plan, paging, context } = this;
    const subject = await readReply(plan, reply, context);
    context.host.watcher?.read(context, subject);
    if (plan.output) await checkForApiError(plan.output, subject, context);
    // The body of an accepted error is no page, unless the author says where its items are.
    if (reply.status >= 300 && !paging.items) return PAST_THE_END;
    if (reply.status < 300) this.#checkIsPage(subject);
    const items = await this.itemsOf(subject, context);
    const stated = paging.total && (await evaluateExpression(paging.total, "pagination.total", subject, context));
    const total = /^\d+$/.test(String(stated)) ? Number(stated) : undefined;
    const promisesMore = Boolean(total !== undefined || paging.next || nextInLinkHeader(headerOf(reply, "link")));
    const page = { subject, items, total, promisesMore, isShort: items.length < (paging.size ?? this.#longestPage) };
    const next = await this.#nextOf(at, before, page, reply);
    this.#longestPage = Math.max(this.#longestPage, items.length);
    return { ...page, next };
  }

  /** `before` is how many items came before this page. `previous` is absent if this page is known to exist. */
  async fetch(exchange: Exchange, at: Json, before: number, previous: Previous | undefined): Promise<Page> {
    try {
      return await exchange.perform(this.requestFor(at), (reply) => this.#read(reply, at, before));
    } catch (thrown) {
      if (this.#isPastTheEnd(thrown, previous)) return PAST_THE_END;
      throw thrown;
    }
  }
}
