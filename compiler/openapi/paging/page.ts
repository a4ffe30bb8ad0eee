// A reply as a page: its one list, and the fields around it that may tell of other pages.
import { jsonataStep } from "../../importing/jsonata-text.js";
import type { Merged, SchemaMerger } from "../../importing/schema/merge.js";
import { asText } from "../../importing/values.js";
import type { Reply } from "../response.js";
import {
  ADDRESS,
  allWords,
  alternativesOf,
  hasAny,
  hasOnly,
  ITEMS,
  isOfType,
  OPAQUE,
  PAGE,
  type Slot,
  single,
  slotOf,
  vocabulary,
} from "./slot.js";

export interface Field extends Slot {
  /** As JSONata. */
  path: string;
  parent: Field | undefined;
  /** Only some of the forms that its object can take have it. */
  isPartial?: boolean;
  isHeader?: boolean;
}

export interface Page {
  /** JSONata for the list: `$` if the reply is nothing else. */
  items: string;
  listWords: string[];
  itemFields: Field[];
  /** The fields and headers that are about the page. */
  signs: Field[];
  /** Lists of links, each with its relation. */
  linkLists: Field[];
  /** The objects and lists that are about something else, and that a paged result would leave out. */
  extras: Field[];
  /** The values beside the list that say nothing of the page or the request, and so may be the real answer. */
  answers: Field[];
  /** It has an id of its own, so the list is a mere part of it. */
  isThing: boolean;
}

const DEEPEST = 4;
const MOST_FIELDS = 1_000;
/** Objects that describe the reply. */
const ABOUT = vocabulary("meta metadata info criteria next navigation", PAGE, OPAQUE, ADDRESS);
/** A list by such a name, or in such an object, tells how the request was taken. */
const REMARK = vocabulary(
  "error errors warning warnings unreachable failed sort sorts sorting order filter filters query schemas links " +
    "meta metadata criteria paging pagination pageable",
);
/** What the items refer to, sent beside them on request. Without it they make no sense. */
const SIDELOADED = vocabulary("included includes linked");
const PAYLOAD = /^(?:data|content|payload)$/i;
const POSITION = vocabulary("offset next", PAGE, OPAQUE);
const WRAPPER = vocabulary("data response", ITEMS);
const ENVELOPE = vocabulary(
  "total count number size limit offset start end first last prev previous more self has empty " +
    "ok success status code message kind object type version request from to after before path per max skip top " +
    "current num nb found remaining returned truncated incomplete limited took elapsed timed timestamp etag " +
    "schema context odata method operation action resource service search term trace correlation copyright",
  ABOUT,
  REMARK,
  WRAPPER,
);
const UNDER_WAY = /pending|running|progress|queued|processing|active|draft|open/i;

const isList = (field: Field) => field.types.includes("array");
const depthOf = (field: Field | undefined): number => (field ? 1 + depthOf(field.parent) : 0);
const ancestorsOf = ({ parent }: Field): Field[] => (parent ? [parent, ...ancestorsOf(parent)] : []);
const isId = ({ name }: Field) => /^_?id$/i.test(name);
/** A `status` mostly tells how the request went. One that can be under way is that of a thing. */
const isStateOfThing = ({ words, level }: Field) =>
  words.includes("status") && (level.values ?? []).some((value) => UNDER_WAY.test(asText(value)));

function fieldsIn(forms: Merged[], parent: Field | undefined, schemas: SchemaMerger): Field[] {
  const alternatives = forms.flatMap((form) => alternativesOf(form, schemas));
  const named = new Map(alternatives.flatMap(({ properties }) => [...properties]));
  const isInAll = (name: string) =>
    alternatives.some(({ unions, properties }) => unions.length > 0 && properties.has(name)) ||
    alternatives.every(({ unions, properties }) => unions.length > 0 || properties.has(name));
  return [...named]
    .filter(([name]) => !/[`{}]/.test(name))
    .map(([name, schema]) => ({
      ...slotOf(name, parent ? allWords(parent) : [], schemas.merge(schema), schemas),
      path: parent ? `${parent.path}.${jsonataStep(name)}` : jsonataStep(name),
      parent,
      isPartial: !isInAll(name),
    }));
}

/** Undefined for a reply too large to be a page. An object with an id is a thing of its own, and is not entered. */
function allFields(forms: Merged[], schemas: SchemaMerger): Field[] | undefined {
  const fields = fieldsIn(forms, undefined, schemas);
  for (const field of fields) {
    const inner = depthOf(field) < DEEPEST && !isList(field) ? fieldsIn([field.level], field, schemas) : [];
    if (!inner.some(isId) || hasAny(field.words, ABOUT)) fields.push(...inner);
    if (fields.length > MOST_FIELDS) return undefined;
  }
  return fields;
}

export const itemsOf = ({ items }: Merged, schemas: SchemaMerger) =>
  fieldsIn([schemas.merge(items)], undefined, schemas);

/** The one list that is nearest the top. A list of names does not win over a deeper one of objects. */
function mainOf(lists: Field[], schemas: SchemaMerger): Field | undefined {
  const depth = Math.min(...lists.map(depthOf));
  const main = single(lists.filter((list) => depthOf(list) === depth));
  if (!main || !isOfType(main, "array") || [main, ...ancestorsOf(main)].some(({ isPartial }) => isPartial))
    return undefined;
  const holdsObjects = ({ level }: Field) => itemsOf(level, schemas).length > 0;
  return holdsObjects(main) || !lists.some(holdsObjects) ? main : undefined;
}

function headersOf({ headers }: Reply, schemas: SchemaMerger): Field[] {
  return [...headers]
    .filter(([name]) => /^[\w-]+$/.test(name))
    .map(([name, header]) => ({
      ...slotOf(name, [], schemas.merge(header.schema ?? header), schemas, header.description),
      path: `$headers.${jsonataStep(name)}`,
      parent: undefined,
      isHeader: true,
    }));
}

/** `subject` has the words for what the operation is about: its `errors` or `filters` are then the list itself. */
export function pageOf(reply: Reply, subject: string[], schemas: SchemaMerger): Page | undefined {
  const forms = reply.forms.flatMap((form) => alternativesOf(form, schemas));
  const wholes = forms.map((form) => slotOf("", [], form, schemas));
  const headers = headersOf(reply, schemas);
  if (wholes.some(({ types }) => types.includes("array"))) {
    if (!wholes.every((whole) => isOfType(whole, "array"))) return undefined;
    const itemFields = forms.flatMap((form) => itemsOf(form, schemas));
    return {
      items: "$",
      listWords: subject,
      itemFields,
      signs: headers,
      linkLists: [],
      extras: [],
      answers: [],
      isThing: false,
    };
  }
  const fields = allFields(reply.forms, schemas) ?? [];
  const isRemark = (field: Field) => allWords(field).some((word) => REMARK.has(word) && !subject.includes(word));
  const plain = fields.filter((field) => isList(field) && !isRemark(field));
  // Some APIs put everything under `meta`.
  const isUnderMeta = (field: Field) => isList(field) && `${field.outer}` === "meta" && !hasAny(field.words, REMARK);
  const lists = plain.length > 0 ? plain : fields.filter(isUnderMeta);
  const main = mainOf(lists, schemas);
  if (!main || fields.some((field) => !field.parent && hasOnly(field.words, SIDELOADED))) return undefined;

  const holders = ancestorsOf(main);
  // Beside a `data` object, or the very thing that the operation is named for, a list is not what was asked for.
  const isNamed = ({ words }: Field) => words.every((word) => subject.includes(word) || subject.includes(`${word}s`));
  const isSubject = (field: Field) =>
    isNamed(field) && !isNamed(main) && fieldsIn([field.level], field, schemas).some(isId);
  const isPayload = (field: Field) => isOfType(field, "object") && (PAYLOAD.test(field.name) || isSubject(field));
  if (fields.some((field) => !field.parent && isPayload(field) && !holders.includes(field))) return undefined;
  const holdsList = (object: Field) => lists.some((list) => list.parent === object);
  const statesPosition = (object: Field) =>
    fields.some(({ parent, words }) => parent === object && hasOnly(words, POSITION));
  const isEnvelope = (object: Field) =>
    hasAny(object.words, ABOUT) || hasOnly(object.words, WRAPPER) || statesPosition(object);
  const isAboutPage = (object: Field) => holders.includes(object) || (isEnvelope(object) && !holdsList(object));
  const near = fields.filter((field) => field !== main && ancestorsOf(field).every(isAboutPage));
  const own = near.filter((field) => (!field.parent || holders.includes(field.parent)) && !holders.includes(field));
  const isLinkList = ({ level }: Field) => itemsOf(level, schemas).some(({ name }) => name === "rel");
  const isValue = (field: Field) =>
    !isList(field) && (!field.types.includes("object") || fieldsIn([field.level], field, schemas).some(isId));
  return {
    items: main.path,
    listWords: main.words,
    itemFields: itemsOf(main.level, schemas),
    signs: [...near.filter((field) => !isList(field) || isRemark(field)), ...headers],
    linkLists: near.filter((field) => isList(field) && isLinkList(field)),
    extras: own.filter(
      (field) =>
        (isList(field) || field.types.includes("object")) &&
        !hasAny(field.words, ABOUT) &&
        !(statesPosition(field) && !holdsList(field)) &&
        (!isRemark(field) || /unreachable|failed/i.test(field.name)),
    ),
    answers: own.filter((field) => isStateOfThing(field) || (isValue(field) && !hasAny(field.words, ENVELOPE))),
    isThing: own.some(isId),
  };
}
