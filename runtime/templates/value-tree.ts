import type { Path } from "../arguments/problems.js";
import { fromBase64, utf8Of } from "../core/bytes.js";
import { type Fields, setOwn } from "../core/json/value.js";
import { isWellFormed, NOT_UNICODE } from "../core/unicode.js";
import type { EntryPlan, FilePlan, ValuePlan } from "../plan/project.js";
import { toText } from "./helpers.js";
import { isJsonType, renderJsonText } from "./json-text.js";
import { evaluateOperand, isAbsentText, type RenderInput, renderText, sourceOf, type TextRule } from "./template.js";
import { isXmlType, renderXml } from "./xml-text.js";

/** A value with its type kept; undefined when its entry is to be left out. `rule` judges arguments within text. */
export function renderValue(plan: ValuePlan, input: RenderInput, rule?: TextRule): unknown {
  if ("value" in plan) return evaluateOperand(plan.value, input);
  if ("const" in plan) return plan.const;
  if ("text" in plan) return isAbsentText(plan.text, input) ? undefined : renderText(plan.text, input, rule);
  if ("map" in plan) return renderEntries(plan.map, input, rule);
  if ("list" in plan)
    return plan.list.map((item) => renderValue(item, input, rule)).filter((item) => item !== undefined);
  if ("file" in plan) return renderFile(plan.file, input);
  return "expr" in plan ? input.computed?.[plan.expr] : BigInt(plan.digits);
}

/** A text or a file that is sent under this media type, which says how the arguments within its text are escaped. */
export function renderDocument(plan: ValuePlan, input: RenderInput, mediaType?: string, rule?: TextRule): unknown {
  if ("file" in plan) return renderFile(plan.file, input, mediaType);
  const render = isXmlType(mediaType) ? renderXml : isJsonType(mediaType) ? renderJsonText : undefined;
  if (!("text" in plan) || !render) return renderValue(plan, input, rule);
  return isAbsentText(plan.text, input) ? undefined : render(plan.text, input);
}

export class FileValue {
  constructor(
    readonly bytes: Uint8Array,
    readonly filename: string,
    readonly contentType: string,
  ) {}
}

const BASE64 = /^[A-Za-z0-9+/_-]*={0,2}$/;
const MEDIA_TYPE = /^[\w.+-]+\/[\w.+-]+(?: *;[ -~]*)?$/;

const presentText = (value: unknown) => (value === undefined || value === null ? undefined : toText(value));

/** `sentAs` is a Content-Type header, which overrides the file's own. */
function renderFile(plan: FilePlan, input: RenderInput, sentAs?: string): FileValue | undefined {
  const [filename, contentType] = [plan.filename, plan.contentType].map((part) =>
    presentText(part && renderValue(part, input)),
  );
  const isText = !plan.base64 && !plan.fromPath;
  const content = presentText(renderDocument(plan.content, input, isText ? (sentAs ?? contentType) : undefined));
  if (content === undefined) return undefined;
  const refuse = (part: ValuePlan, text: string) => input.problems.push({ path: blameFor(part, input), text });
  const encoded = plan.base64 ? content.replace(/\s+/g, "") : "";
  if (!BASE64.test(encoded) || encoded.replace(/=+$/, "").length % 4 === 1) refuse(plan.content, "must be base64");
  if (!isWellFormed(content)) refuse(plan.content, NOT_UNICODE);
  if (plan.contentType && contentType && !MEDIA_TYPE.test(contentType))
    refuse(plan.contentType, "must be a media type such as text/plain");
  // With `filename: false` a part has no name, and servers read it as a field.
  const isField = plan.filename !== undefined && "const" in plan.filename && plan.filename.const === false;
  const nameOr = (fallback: string) => (isField ? "" : filename || fallback);
  if (plan.fromPath) {
    const bytes = input.readFile?.(content, plan.content) ?? new Uint8Array();
    return new FileValue(bytes, nameOr(content.replace(/^.*[/\\]/s, "")), contentType || "application/octet-stream");
  }
  const bytes = plan.base64 ? fromBase64(encoded) : utf8Of(content);
  return new FileValue(
    bytes,
    nameOr("file"),
    contentType || (plan.base64 ? "application/octet-stream" : "text/plain; charset=utf-8"),
  );
}

export function renderEntries(entries: readonly EntryPlan[], input: RenderInput, rule?: TextRule): Fields {
  const fields: Fields = {};
  for (const [key, plan] of entries) {
    const value = renderValue(plan, input, rule);
    if (value !== undefined) setOwn(fields, key, value);
  }
  return fields;
}

/** The argument to blame for a value: the first that it reads. */
export function blameFor(plan: ValuePlan, input: RenderInput): Path {
  if ("value" in plan) return sourceOf(plan.value, input);
  const inner = "map" in plan ? plan.map.map(([, value]) => value) : "list" in plan ? plan.list : [];
  if (inner.length > 0) return inner.map((value) => blameFor(value, input)).find((path) => path.length > 0) ?? [];
  const placeholder = "text" in plan ? plan.text.find((part) => typeof part === "object" && "put" in part) : undefined;
  return placeholder ? sourceOf(placeholder.put, input) : [];
}
