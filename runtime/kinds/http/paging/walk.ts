import type { CallContext } from "../../../context/call-context.js";
import type { PreparedCall } from "../../../context/kind.js";
import { traced } from "../../../context/trace.js";
import { ToolFailure } from "../../../core/failure.js";
import { compact, type Json } from "../../../core/json/value.js";
import { LIMITS } from "../../../core/limits.js";
import { evaluateEach } from "../../../jsonata/evaluate.js";
import { Masked, realOf, shownOf } from "../../../jsonata/masked.js";
import { evaluateMasked } from "../../../jsonata/masking.js";
import type { PaginationPlan } from "../../../plan/http.js";
import { signInOf } from "../../../plan/http.js";
import type { HttpPlan } from "../../../plan/project.js";
import { sha256 } from "../../../platform/crypto.js";
import { REDACTED } from "../../../result/redaction.js";
import { evaluateOperand, type RenderInput, sourceOf } from "../../../templates/template.js";
import { Exchange } from "../exchange.js";
import { tokenLineOf } from "../layers/token.js";
import { previewRequest } from "../preview.js";
import { type Bookmark, CursorCodec, START } from "./cursor.js";
import { type Page, Pager, type Previous } from "./pager.js";

const DEFAULT_MAX_ITEMS = 100;
const DEFAULT_MAX_PAGES = 10;
const BAD_CURSOR =
  "is not a next_cursor of this query; pass it unchanged with the same other arguments, or leave it out to start over";

function maxItemsOf({ maxItems = DEFAULT_MAX_ITEMS }: PaginationPlan, input: RenderInput): number {
  if (typeof maxItems === "number") return maxItems;
  const value = Number(evaluateOperand(maxItems, input) ?? DEFAULT_MAX_ITEMS);
  if (!(value >= 1)) input.problems.push({ path: sourceOf(maxItems, input), text: "must be 1 or more" });
  return Math.floor(value);
}

function fingerprintOf(items: unknown[]): number {
  return sha256(JSON.stringify(items))
    .subarray(0, 4)
    .reduce((number, byte) => number * 256 + byte, 0);
}

/** One call's way through the pages. */
class Walk {
  /** An item is `Masked` if it is for a step and an expression has worked on a secret. */
  readonly #items: unknown[] = [];
  /** Where each item came from, so that the result can be cut before any of them. */
  readonly #origins: { page: Bookmark; index: number }[] = [];
  #total: number | undefined;
  #pageNumber = 0;
  #measured = { items: 0, chars: 0 };

  constructor(
    readonly pager: Pager,
    readonly codec: CursorCodec,
    readonly maxItems: number,
  ) {}

  /** A cursor holds no secret, and one that could be forged holds no link that changes the endpoint. */
  mayGoInCursor(at: Json): boolean {
    const { paging, context, links, counts } = this.pager;
    if (at === null || counts) return at === null || typeof at === "number";
    if (context.secrets.occurIn(JSON.stringify(at))) return false;
    return paging.type !== "link" || this.codec.isUnforgeable || links.keepsEndpoint(at);
  }

  /** Takes a page's items from `skip` on. Gives the index of the first that there was no room for. */
  async #take(page: Page, bookmark: Bookmark, skip: number): Promise<number | undefined> {
    const { plan, paging, context } = this.pager;
    const transform = plan.output?.transform;
    const shaped = await evaluateMasked([paging.items, transform], page.subject, context, async (subject, seen) => {
      const raw = (subject === page.subject ? page.items : await this.pager.itemsOf(subject, seen)).slice(skip);
      return transform && raw.length > 0 ? evaluateEach(transform, "transform", raw, subject, seen) : raw;
    });
    const shown = shownOf(shaped);
    for (const [offset, item] of (realOf(shaped) as unknown[]).entries()) {
      if (item === undefined) continue;
      // A page that repeats its token cannot be asked for again, so it is taken whole.
      if (this.#items.length >= this.maxItems && !paging.repeats) return skip + offset;
      const safe = (Array.isArray(shown) ? shown[offset] : undefined) ?? REDACTED;
      this.#items.push(shaped instanceof Masked ? new Masked(safe, item) : item);
      this.#origins.push({ page: bookmark, index: skip + offset });
    }
    return undefined;
  }

  /** Whether another page like the last would leave little of the budget, when a cut could not be resumed from. */
  #mayOutgrowBudget(): boolean {
    const added = JSON.stringify(this.#items.slice(this.#measured.items).map(shownOf)).length;
    this.#measured = { items: this.#items.length, chars: this.#measured.chars + added };
    return this.#measured.chars + 2 * added > (this.pager.context.tool.maxResultChars ?? LIMITS.resultChars);
  }

  /** Gives the place to resume from, unless the end was reached. */
  async #walk(exchange: Exchange, from: Bookmark): Promise<Bookmark | undefined> {
    const { counts, paging, plan, context } = this.pager;
    const { maxPages = DEFAULT_MAX_PAGES } = paging;
    const visited = new Set([null, from.at].map((at) => this.pager.identityOf(at)));
    let { at } = from;
    let bookmark = { ...from, skip: 0, hops: 0 };
    let previousContent = from.skip === 0 ? from.afterContent : 0;
    // A fingerprint is kept only of a page that gave no total.
    const followsPage = previousContent !== 0 && !paging.next;
    let previous: Previous | undefined = followsPage
      ? { promisesMore: false, isShort: from.afterShort > 0 }
      : undefined;
    let bytesLeft = Math.max(LIMITS.walkBytes, plan.maxResponseBytes ?? 0);
    // Pages below 0 are only passed through, on the way to the one that the cursor means.
    for (let count = -from.hops; ; count++) {
      this.#pageNumber++;
      const fetchPage = () => this.pager.fetch(exchange, at, bookmark.before, previous);
      const page: Page = await (context.host.onTrace
        ? traced(context, { type: "page", number: this.#pageNumber }, fetchPage, ({ items, subject }) => ({
            count: items.length,
            bytes: subject.size,
          }))
        : fetchPage());
      previous = page;
      bytesLeft -= page.subject.size;
      // A server that ignores the page parameter gives the same page for ever.
      const content = counts && page.total === undefined && page.items.length > 0 ? fingerprintOf(page.items) : 0;
      if (content !== 0 && content === previousContent) return undefined;
      previousContent = content;
      this.#total = page.total ?? this.#total;
      const rest = count < 0 ? undefined : await this.#take(page, bookmark, count === 0 ? from.skip : 0);
      if (rest !== undefined) return { ...bookmark, skip: rest };
      if (page.next === undefined || (!paging.repeats && visited.has(this.pager.identityOf(page.next))))
        return undefined;
      at = page.next;
      visited.add(this.pager.identityOf(at));
      const before = counts && paging.total ? bookmark.before + page.items.length : 0;
      const afterShort = counts && page.isShort && !page.promisesMore ? 1 : 0;
      bookmark = this.mayGoInCursor(at)
        ? { at, skip: 0, before, hops: 0, afterShort, afterContent: content }
        : { ...bookmark, hops: bookmark.hops + 1 };
      if (this.#items.length >= this.maxItems || count + 1 >= maxPages || (bytesLeft <= 0 && count >= 0))
        return bookmark;
      if (paging.repeats && this.#mayOutgrowBudget()) return bookmark;
    }
  }

  async run(exchange: Exchange, from: Bookmark): Promise<unknown> {
    const { context } = this.pager;
    const resume = await this.#walk(exchange, from).catch((thrown: unknown) => {
      if (!(thrown instanceof ToolFailure) || this.#pageNumber === 1) throw thrown;
      throw thrown.with({ message: `Page ${this.#pageNumber} failed, so no items are returned: ${thrown.message}` });
    });
    const nextCursor = resume && this.codec.write(resume);
    const cursorAt = (position: number) => {
      const { page = from, index = 0 } = this.#origins[position] ?? {};
      return this.codec.write({ ...page, skip: index });
    };
    const resultOf = (items: unknown[]) => compact({ items, total: this.#total, next_cursor: nextCursor });
    const items = this.#items.map(shownOf);
    if (!this.pager.paging.repeats) context.notes.paged = { items: [...items], nextCursor, cursorAt };
    const isMasked = this.#items.some((item) => item instanceof Masked);
    return isMasked ? new Masked(resultOf(items), resultOf(this.#items.map(realOf))) : resultOf(items);
  }
}

export async function preparePaged(
  plan: HttpPlan,
  paging: PaginationPlan,
  input: RenderInput,
  context: CallContext,
): Promise<PreparedCall> {
  const pager = new Pager(plan, paging, input, context);
  const exchange = new Exchange(plan, input, context);
  const line = tokenLineOf(exchange);
  // A dry run needs no sign-in, so one that cannot be read fails only the run.
  const isUnread = signInOf(plan) && (await line.then(() => false, Boolean));
  const codec = new CursorCodec(plan, paging, pager.first, context, isUnread ? undefined : await line);
  const walk = new Walk(pager, codec, maxItemsOf(paging, input));
  const { cursor } = context.args;
  // With other arguments refused, the seal cannot match, and saying so would mislead.
  const isJudged = typeof cursor === "string" && cursor !== "" && !context.isRefused && input.problems.length === 0;
  const from = isJudged && !isUnread ? walk.codec.read(cursor) : START;
  if (!from || !walk.mayGoInCursor(from.at)) input.problems.push({ path: ["cursor"], text: BAD_CURSOR });
  return {
    preview: () =>
      previewRequest(plan, input, context, (shown) =>
        new Pager(plan, paging, shown, context).requestFor(from?.at ?? null),
      ),
    run: () => (isUnread ? line : walk.run(exchange, from ?? START)),
  };
}
