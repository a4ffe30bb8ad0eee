// Programs read a tool's result and pass its parameters, so importing again must change neither by a new guess at paging.
import { parseDocument } from "yaml";
import type { Fields } from "../../../runtime/core/json/value.js";
import { jsonataStep } from "../../importing/jsonata-text.js";
import { parameterName } from "../../importing/names.js";
import { type Merged, type SchemaMerger, typesOf } from "../../importing/schema/merge.js";
import { asRecord, asText, unlessBlank } from "../../importing/values.js";
import type { ApiDocument } from "../document.js";
import type { Request } from "../operation.js";
import type { Reply } from "../response.js";
import { inputsOf, sizeOf, withoutInput } from "./inputs.js";
import type { Paging } from "./paging.js";
import { isTokenName } from "./token.js";

/** What the users of an imported tool rely on. */
export interface Contract {
  pagination: Fields | undefined;
  parameters: string[];
}

export const UNPAGED: Contract = { pagination: undefined, parameters: [] };

export function contractIn(text: string): Contract {
  if (!text.includes("pagination")) return UNPAGED;
  const document = parseDocument(text);
  try {
    const { execution, parameters } = asRecord(document.toJS());
    return {
      pagination: unlessBlank(asRecord(asRecord(execution).pagination)),
      parameters: Object.keys(asRecord(parameters)),
    };
  } catch {
    // Only an edit breaks a file, and an edited file is not replaced.
    return UNPAGED;
  }
}

const stepsIn = ({ properties }: Merged, schemas: SchemaMerger) =>
  [...properties].map(([name, schema]) => ({ path: jsonataStep(name), level: schemas.merge(schema) }));

/** Whether the document still has the list and the field that a `pagination` names. */
function fitsReply({ items, next }: Fields, { schema }: Reply, schemas: SchemaMerger): boolean {
  if (!schema) return false;
  const top = stepsIn(schema, schemas);
  const list = items ? top.find(({ path }) => path === items)?.level : schema;
  const holdsNext = ({ path, level }: (typeof top)[number]) =>
    path === next || stepsIn(level, schemas).some((inner) => `${path}.${inner.path}` === next);
  return list !== undefined && typesOf(list)?.includes("array") === true && (!next || top.some(holdsNext));
}

/** The paging that keeps a contract: `fresh` if it does, or else the earlier one while the document allows it. */
export function pagingWithin(
  { pagination, parameters }: Contract,
  fresh: Paging | undefined,
  { request, reply, method }: { request: Request; reply: Reply; method: string },
  document: ApiDocument,
): Paging | undefined {
  if (!pagination) return undefined;
  const inputs = inputsOf(request, method, document);
  const isOffered = ({ wire }: { wire: string }) => parameters.includes(parameterName(wire));
  const left = new Set(fresh && inputsOf(fresh.request, method, document).map(({ wire }) => wire));
  const keepsParameters = inputs.every((input) => left.has(input.wire) || !isOffered(input));
  const keepsResult = fresh?.pagination.items === pagination.items && (fresh?.pagination.total || !pagination.total);
  if (fresh && keepsParameters && keepsResult) return fresh;

  const position = inputs.find(({ wire }) => wire === asText(pagination.param ?? pagination.type));
  const canAsk = pagination.type === "link" ? pagination.next || reply.headers.has("link") : position;
  if (!canAsk || !fitsReply(pagination, reply, document.schemas)) return fresh;
  const { max_items: _, ...kept } = pagination;
  return {
    pagination: kept,
    request: inputs
      .filter((input) => input === position || (isTokenName(input) && !isOffered(input)))
      .reduce((rest, input) => withoutInput(rest, input, document), request),
    size: sizeOf(inputs, position),
    needsSize: false,
    errorWhen: fresh?.errorWhen,
    leavesOut: fresh?.leavesOut ?? false,
  };
}
