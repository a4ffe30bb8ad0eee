// The places in a request that could choose a page: the query, a JSON body or a form, and the objects in them.
import type { Fields } from "../../../runtime/core/json/value.js";
import type { Merged, SchemaMerger } from "../../importing/schema/merge.js";
import { asFlag, asRecord, asText } from "../../importing/values.js";
import type { ApiDocument } from "../document.js";
import { isForm, isJson, preferredMedia } from "../media-type.js";
import type { Request } from "../operation.js";
import { isExploded } from "../style.js";
import {
  allWords,
  alternativesOf,
  hasAny,
  hasOnly,
  ITEMS,
  isOfType,
  PAGE,
  type Slot,
  single,
  slotOf,
  vocabulary,
  wordsOf,
} from "./slot.js";

export interface Input extends Slot {
  place: "query" | "body";
  /** The parameter or the body's field, and then the field within it, if any. */
  path: string[];
  /** As `pagination.param` names it. */
  wire: string;
  isRequired: boolean;
  isDeprecated: boolean;
}

/** An object with another name holds data, whose `page` or `offset` is not the request's. */
const SETTINGS = vocabulary("options option params parameters query request search criteria cursor meta", PAGE);
const SIZE = vocabulary("limit size count per max maximum top take rows first");
const SIZE_PHRASE = vocabulary("num number of batch", SIZE, PAGE, ITEMS);

function fieldsIn(level: Merged, schemas: SchemaMerger): [name: string, level: Merged, isRequired: boolean][] {
  const only = single(alternativesOf(level, schemas));
  return (only ? schemas.writable(only) : []).map(([name, schema]) => [
    name,
    schemas.merge(schema),
    only?.required.includes(name) === true,
  ]);
}

/** The input, and its fields if it is an object of settings. `wireOf` names one of those, if it can be sent alone. */
function withFields(input: Input, schemas: SchemaMerger, wireOf: (name: string) => string | undefined): Input[] {
  const fields = hasAny(input.words, SETTINGS) ? fieldsIn(input.level, schemas) : [];
  const inner = fields.flatMap(([name, level, isRequired]): Input[] => {
    const [wire, path] = [wireOf(name), [...input.path, name]];
    const [slot, isDeprecated] = [
      slotOf(name, input.words, level, schemas),
      asFlag(level.keywords.deprecated) === true,
    ];
    return wire ? [{ ...slot, place: input.place, path, wire, isRequired, isDeprecated }] : [];
  });
  return [input, ...inner];
}

function queryInputs(parameter: Fields, schemas: SchemaMerger): Input[] {
  const wire = asText(parameter.name);
  // `page[size]` is read as the field of an object.
  const [, outer = "", name = wire] = /^(.+)[[.]([^[\].]+)\]?$/.exec(wire) ?? [];
  const input: Input = {
    ...slotOf(name, wordsOf(outer), schemas.merge(parameter.schema), schemas, parameter.description),
    place: "query",
    path: [wire],
    wire,
    isRequired: asFlag(parameter.required) === true,
    isDeprecated: asFlag(parameter.deprecated) === true,
  };
  if (outer && !hasAny(input.outer, SETTINGS)) return [];
  return withFields(input, schemas, (field) =>
    parameter.style === "deepObject" ? `${wire}[${field}]` : isExploded(parameter) ? field : undefined,
  );
}

function bodyInputs(body: Fields | undefined, document: ApiDocument): Input[] {
  const { schemas } = document;
  const media = preferredMedia(body?.content, document);
  if (!media || !(isJson(media.type) || isForm(media.type))) return [];
  const inputs = fieldsIn(schemas.merge(media.fields.schema), schemas).flatMap(([wire, level, isRequired]) => {
    const [slot, isDeprecated] = [slotOf(wire, [], level, schemas), asFlag(level.keywords.deprecated) === true];
    const input: Input = { ...slot, place: "body", path: [wire], wire, isRequired, isDeprecated };
    return withFields(input, schemas, (field) => (isJson(media.type) ? `${wire}.${field}` : undefined));
  });
  // In `pagination.param`, a dot nests.
  return inputs.filter(({ path }) => !path.join().includes("."));
}

export function inputsOf({ parameters, body }: Request, method: string, document: ApiDocument): Input[] {
  const inQuery = parameters.filter((parameter) => parameter.in === "query" && !parameter.content);
  return [
    ...(method === "GET" ? [] : bodyInputs(body, document)),
    ...inQuery.flatMap((parameter) => queryInputs(parameter, document.schemas)),
  ];
}

/** Some documents state an input twice, as in the body and again in the query. The first is the one that counts. */
export const withoutTwins = (inputs: Input[]) =>
  inputs.filter((input) => inputs.find((other) => `${allWords(other)}` === `${allWords(input)}`) === input);

export const isSizeName = ({ words }: Slot) =>
  /^(?:page,len(?:gth)?|num(?:ber)?,(?:of,)?(?:items|results|records))$/.test(`${words}`) ||
  (hasOnly(words, SIZE_PHRASE) && hasAny(words, SIZE));

/** The input that says how long a page is. Of several, it is the one that stands beside the position. */
export function sizeOf(inputs: Input[], position?: Input): Input | undefined {
  const sizes = withoutTwins(inputs).filter(
    (input) => isSizeName(input) && (isOfType(input, "number") || (isOfType(input, "string") && !input.level.values)),
  );
  const beside = sizes.filter(({ outer, place }) => place === position?.place && `${outer}` === `${position.outer}`);
  const isByPage = position !== undefined && hasAny(allWords(position), PAGE);
  return single(sizes) ?? single(beside) ?? single(beside.filter(({ words }) => hasAny(words, PAGE) === isByPage));
}

/** A schema that is `schema` less the field at `path`. */
function withoutField(schema: unknown, [name = "", ...deeper]: string[], schemas: SchemaMerger): Fields {
  const level = schemas.merge(schema);
  const fields = single(alternativesOf(level, schemas)) ?? level;
  const keepsOthers = deeper.length > 0 && fieldsIn(schemas.merge(fields.properties.get(name)), schemas).length > 1;
  return {
    allOf: [schema],
    properties: { [name]: keepsOthers && withoutField(fields.properties.get(name), deeper, schemas) },
  };
}

/** The request without an input, which the model is then not asked for. */
export function withoutInput({ parameters, body }: Request, { place, path }: Input, document: ApiDocument): Request {
  const { schemas } = document;
  const media = preferredMedia(body?.content, document);
  if (place === "body" && media) {
    const schema = withoutField(media.fields.schema, path, schemas);
    return { parameters, body: { ...body, content: { [media.type]: { ...media.fields, schema } } } };
  }
  const [name, ...deeper] = path;
  const kept = parameters.flatMap((parameter) => {
    if (parameter.in !== "query" || asText(parameter.name) !== name) return [parameter];
    const keepsOthers = deeper.length > 0 && fieldsIn(schemas.merge(parameter.schema), schemas).length > 1;
    return keepsOthers ? [{ ...parameter, schema: withoutField(asRecord(parameter.schema), deeper, schemas) }] : [];
  });
  return { parameters: kept, body };
}
