// OpenAPI cannot say how a list is paged, so that is read from how a request and its reply fit together.
// A wrong guess loses or repeats items without a word. In doubt a tool is not paged, and keeps all its parameters.
import { compact, type Fields, getOwn } from "../../../runtime/core/json/value.js";
import { asNumber, asRecord, asText } from "../../importing/values.js";
import type { ApiDocument } from "../document.js";
import type { Draft } from "../draft.js";
import type { Operation, Request } from "../operation.js";
import type { Reply } from "../response.js";
import { counterOf, unitOf } from "./counter.js";
import { countsOnRequest, flagOf, provenTotal, totalOf } from "./ending.js";
import { type Input, inputsOf, sizeOf, withoutInput } from "./inputs.js";
import { hasOwnBase, isOpaqueLink, NEXT_IN_HEADER, nextAddressOf, nextRelationOf, positionIn } from "./link.js";
import { type Field, itemsOf, type Page, pageOf } from "./page.js";
import {
  allWords,
  BACKWARD,
  hasAny,
  hasOnly,
  isMoment,
  isOfType,
  OPAQUE,
  PAGE,
  single,
  vocabulary,
  wordsOf,
} from "./slot.js";
import { isAfter, isTokenName, lastItemOf, tokenOf } from "./token.js";

export interface Paging {
  pagination: Fields;
  /** The request without the inputs that the pager sets, or that would upset it. */
  request: Request;
  size: Input | undefined;
  /** The server pages in this way only if it is given a size. */
  needsSize: boolean;
  /** JSONata for a failure that would otherwise pass for an empty list. */
  errorWhen: string | undefined;
  /** The reply holds more than a list, and the result will not. */
  leavesOut: boolean;
}

interface Way {
  pagination: Fields;
  input?: Input;
}

const READING = vocabulary(
  "list search query get describe find scroll scan filter lookup retrieve fetch browse history",
);
const WRITING = vocabulary(
  "create add update set put delete remove send start run execute submit cancel import export move copy mark claim " +
    "receive pull pop purge clear save generate sync",
);
const BACKWARD_PHRASE = vocabulary("id", BACKWARD, OPAQUE, PAGE);
const SWITCH_PHRASE = vocabulary("use enable type mode method style", OPAQUE, PAGE);
const USUAL_SIZE = 50;

const isState = ({ words }: Field) => words.includes("state") || words.includes("status");

/** Each page is another request, so a POST is paged only if its name says that it reads, and nothing that it writes. */
function isRead({ method, id, path, fields }: Operation): boolean {
  if (method !== "POST") return method === "GET";
  const ending =
    path
      .replace(/\/$/, "")
      .split(/[/.:#]/)
      .at(-1) ?? "";
  const [name, route] = [wordsOf(id.replace(/.*[./]/, "")), wordsOf(ending)];
  const verbs = [name[0], route[0], wordsOf(asText(fields.summary))[0]].map(asText);
  return hasAny([...verbs, ...name, ...route], READING) && !hasAny([...verbs, name.at(-1) ?? ""], WRITING);
}

/** An input such as `usemarker` chooses the way of paging, so a token may not come unless it is set. */
const isSwitch = (input: Input) =>
  hasOnly(input.words, SWITCH_PHRASE) &&
  (hasAny(input.words, OPAQUE) || hasAny(input.words, PAGE)) &&
  !/^page,(?:type|style)$/.test(`${input.words}`) &&
  (isOfType(input, "boolean") || input.level.values !== undefined);

function wayOf(
  operation: Operation,
  inputs: Input[],
  page: Page,
  reply: Reply,
  document: ApiDocument,
): Way | undefined {
  const [flag, total] = [flagOf(page), totalOf(page)];
  const mayHandOver = !inputs.some(isSwitch);
  const byHandover = (handover: ReturnType<typeof tokenOf>): Way | undefined => {
    if (!handover) return undefined;
    const { input, next } = handover;
    const start = input.isRequired ? input.level.keywords.default : undefined;
    const canStart = !input.isRequired || typeof start === "string" || Number.isInteger(start);
    return canStart ? { input, pagination: { type: "cursor", next, start } } : undefined;
  };
  const token = mayHandOver ? byHandover(tokenOf(inputs, page, flag)) : undefined;
  // A first request cannot be made without its token, so this operation only continues another's list.
  if (token || inputs.some((input) => input.isRequired && isTokenName(input))) return token;

  const address = nextAddressOf(page) ?? nextRelationOf(page, ({ level }) => itemsOf(level, document.schemas));
  const isPosition = (input: Input) => isTokenName(input) || /page|offset|since|after|before/.test(`${input.words}`);
  const isLinked = reply.headers.has("link") && inputs.some(isPosition);
  const counted = (link?: string) =>
    counterOf(inputs, page, { flag, total, link }, asText(operation.fields.description));
  if (operation.method === "GET" && (address || isLinked)) {
    const byLink = { pagination: { type: "link", next: address } };
    if (isOpaqueLink(page)) return byLink;
    // A link may leave out the caller's size and filters, so it is followed only where no position can be sent instead.
    const link = address ?? NEXT_IN_HEADER;
    const tokens = inputs.filter((input) => isTokenName(input) || (isAfter(input) && !isMoment(input)));
    const input = mayHandOver && !inputs.some(unitOf) ? single(tokens) : undefined;
    if (input && isTokenName(input)) return byHandover({ input, next: positionIn(link, input) });
    return (tokens.length === 0 && counted(link)) || (address && hasOwnBase(page) ? undefined : byLink);
  }
  if (page.extras.some(({ types }) => types.includes("array"))) return undefined;
  return (mayHandOver && byHandover(lastItemOf(inputs, page, flag))) || counted();
}

/** The values that a paged result would lose. One that repeats an argument is no loss, nor is the position itself. */
function lostAnswersOf({ answers }: Page, { parameters }: Request, inputs: Input[], { pagination }: Way): Field[] {
  const names = [...parameters, ...inputs].map(({ name }) => `${wordsOf(asText(name))}`);
  const read = asText(pagination.next).split(/[\s()]/);
  return answers.filter(({ words, path }) => !names.includes(`${words}`) && !read.includes(path));
}

/** The inputs that choose a page too. Sent along with each of the pager's requests, they would shift its pages. */
function rivalsOf({ input: own }: Way, inputs: Input[]): Input[] {
  if (!own) return inputs.filter(isTokenName);
  const isBackward = (input: Input) =>
    hasOnly(input.words, BACKWARD_PHRASE) &&
    hasAny(input.words, BACKWARD) &&
    !isMoment(input) &&
    (own.words.includes("after") || hasAny(allWords(input), OPAQUE) || /cursor|paginat/i.test(input.about));
  return inputs.filter(
    (input) =>
      `${allWords(input)}` === `${allWords(own)}` ||
      isTokenName(input) ||
      isSwitch(input) ||
      isBackward(input) ||
      unitOf(input),
  );
}

export function pagingOf(
  operation: Operation,
  request: Request,
  reply: Reply,
  document: ApiDocument,
): Paging | undefined {
  if (!isRead(operation) || !reply.isJson) return undefined;
  const subject = wordsOf(`${operation.id} ${operation.path.replace(/\{.*?\}/g, "")}`);
  const page = pageOf(reply, subject, document.schemas);
  const inputs = page ? inputsOf(request, operation.method, document) : [];
  const way = page && !page.isThing && wayOf(operation, inputs, page, reply, document);
  if (!page || !way) return undefined;
  const { input, pagination } = way;
  const { type, next, start } = pagination;
  // Paging keeps only the list. A token is sure enough a sign of a page to outweigh one other value, with a warning.
  const lost = lostAnswersOf(page, request, inputs, way);
  if (lost.length > (input && isTokenName(input) ? 1 : 0) || lost.some(isState)) return undefined;
  const size = sizeOf(inputs, input);
  const total = totalOf(page);
  const needsProof = type === "page" || type === "offset" || countsOnRequest(inputs);
  const error = page.signs.find(
    ({ words, parent }) => !parent && /^(?:is,|has,)?errors?(?:,message)?$/.test(`${words}`),
  )?.path;
  return {
    pagination: compact({
      type,
      items: page.items === "$" ? undefined : page.items,
      next,
      total: total && needsProof ? provenTotal(total, page) : total,
      param: input?.wire === type && type !== "cursor" ? undefined : input?.wire,
      in: input?.place === "body" ? "body" : undefined,
      start,
    }),
    request: rivalsOf(way, inputs).reduce((rest, rival) => withoutInput(rest, rival, document), request),
    size,
    needsSize: type === "cursor" && size !== undefined && size.place === "query" && `${size.outer}` === "page",
    errorWhen: error && page.items !== "$" ? `${page.items} ? false : $boolean(${error})` : undefined,
    leavesOut: page.extras.length > 0 || lost.length > 0,
  };
}

/** The drafted parameter for an input, with the placeholder's path. */
function parameterFor({ place, path, wire }: Input, draft: Draft): [argument: string, entry: Fields] | undefined {
  const own = draft.nameOf(wire, place);
  if (own) return [own, asRecord(draft.parameters[own])];
  const [outer, field = ""] = [draft.nameOf(path[0] ?? "", place), path[1]];
  const entry = outer && /^\w+$/.test(field) && getOwn(asRecord(asRecord(draft.parameters[outer]).properties), field);
  return entry ? [`${outer}.${field}`, asRecord(entry)] : undefined;
}

/** The `pagination` of a drafted tool. A model that asks for five items must not get ten pages of five. */
export function paginationOf({ pagination, size, needsSize }: Paging, draft: Draft): Fields {
  const [argument, entry] = (size && parameterFor(size, draft)) ?? [];
  if (!size || !argument || !entry) return pagination;
  // In a query, a number and its digits are the same.
  if (entry.type === "string" && size.place === "query") {
    for (const keyword of ["pattern", "minLength", "maxLength", "format"]) delete entry[keyword];
    Object.assign(entry, compact({ type: "integer", default: asNumber(entry.default) }));
  }
  if ((entry.type !== "integer" && entry.type !== "number") || Number(entry.default) < 1) return pagination;
  if (!entry.enum && !(Number(entry.minimum) >= 1) && !(Number(entry.maximum) < 1)) entry.minimum = 1;
  const usual = Math.max(Math.min(USUAL_SIZE, asNumber(entry.maximum) ?? Infinity), asNumber(entry.minimum) ?? 1);
  const sent = needsSize && !entry.enum ? { size: usual, size_param: size.wire } : {};
  return { ...pagination, ...sent, max_items: `{{${argument}}}` };
}
