import type { Json } from "../../../runtime/core/json/value.js";
import { suggest } from "../../../runtime/core/names.js";
import type { EntryPlan, ValuePlan } from "../../../runtime/plan/project.js";
import { isXmlType } from "../../../runtime/templates/xml-text.js";
import {
  type Entry,
  entriesOf,
  field,
  isNull,
  type Mapping,
  type Node,
  type Scalar,
  scalarOf,
  textOf,
} from "../../source/nodes.js";
import type { ToolContext } from "../context/tool-context.js";
import { reportNotFinite } from "../literals/typed-value.js";
import { lowerTemplate, type Position } from "../template/lowering.js";
import { checkPlacement, checkSegments, type Reader } from "../template/placement.js";
import { lowerExpression } from "./expression.js";
import { checkXmlExpression } from "./xml-expression.js";

export interface TreeOptions {
  position: Position;
  /** Everything is sent as text, so a YAML number keeps its spelling. */
  asText: boolean;
  credential?: boolean;
  reader?: Reader | undefined;
  /** Where `$file` may stand: as this value, or also within it. */
  files?: "here" | "anywhere";
}

function lowerString(scalar: Scalar, { position, credential, reader }: TreeOptions, context: ToolContext): ValuePlan {
  const lowered = lowerTemplate(scalar, position, context, credential);
  const { template } = lowered;
  const [only = ""] = template;
  checkSegments(lowered, context.report);
  if (template.length <= 1 && typeof only === "string") return { const: only };
  if (template.length === 1 && typeof only === "object" && "put" in only) return { value: only.put };
  if (!lowered.broken) checkPlacement(lowered, position, context.report, reader);
  return { text: template };
}

function lowerScalar(scalar: Scalar, options: TreeOptions, context: ToolContext): ValuePlan {
  const { value, spelling } = scalar;
  if (value === null) return { const: null };
  if (typeof value === "boolean") return { const: value };
  if (typeof value === "string" || options.asText) return lowerString(scalar, options, context);
  if (/^[-+]?0\d/.test(spelling)) {
    context.report(
      "leading_zeros",
      scalar,
      `${spelling} is sent as the number ${value}, without its leading zeros.`,
      `Write "${spelling}" in quotes to send it as text, or drop the zeros.`,
    );
  }
  if (typeof value === "bigint") return { digits: String(value) };
  if (!Number.isFinite(value)) reportNotFinite(scalar, context.report);
  return { const: value as Json };
}

function lowerComputed(node: Mapping, { key, value }: Entry, { reader }: TreeOptions, context: ToolContext): ValuePlan {
  const source = scalarOf(value);
  if (node.entries.size > 1)
    context.report(
      "conflicting_keys",
      key,
      '"$expr" gives the whole value, so it cannot have other keys beside it.',
      "Move them into the expression, for example with $merge([...]).",
    );
  if (!source)
    context.report(
      "invalid_value",
      isNull(value) ? key : value,
      '"$expr" must be JSONata text.',
      "Put the expression in single quotes.",
    );
  const lowered = source && lowerExpression(source, "arguments", context);
  if (source && reader?.of === "xml") checkXmlExpression(source, lowered?.ast, context);
  return { expr: context.expressions.push(lowered?.plan ?? { jsonata: "" }) - 1 };
}

const FILE_KEYS = ["text", "base64", "path", "filename", "content_type"];

function lowerFile(
  node: Mapping,
  { key, value }: Entry,
  { files, reader }: TreeOptions,
  context: ToolContext,
): ValuePlan {
  const { report } = context;
  const isXml = reader?.of === "xml" || isXmlType(textOf(field(value, "content_type")));
  const [text, base64, path, filename, contentType] = FILE_KEYS.map((name) => {
    const part = field(value, name);
    return (
      part && lowerValue(part, { position: "body", asText: true, reader: isXml ? { of: "xml" } : undefined }, context)
    );
  });
  const stray = entriesOf(value).find((entry) => !FILE_KEYS.includes(entry.key.spelling))?.key;
  if (!files)
    report(
      "invalid_body",
      key,
      "A file can be the whole body or a value of a multipart body, and this is neither.",
      'State "body_type: multipart" and make it one of the values.',
    );
  else if (node.entries.size > 1)
    report(
      "conflicting_keys",
      key,
      '"$file" gives the whole value, so it cannot have other keys beside it.',
      'Put "filename" and "content_type" inside it.',
    );
  else if (stray)
    report(
      "unknown_key",
      stray,
      `Unknown key "${stray.spelling}" in $file.`,
      suggest(stray.spelling, FILE_KEYS, "keys"),
    );
  else if ([text, base64, path].filter(Boolean).length !== 1)
    report(
      "invalid_body",
      key,
      '"$file" takes exactly one of "text", "base64" and "path".',
      'Write it as in {$file: { text: "{{content}}", filename: notes.txt }}.',
    );
  return {
    file: {
      content: text ?? base64 ?? path ?? { const: "" },
      base64: base64 && true,
      fromPath: path && true,
      filename,
      contentType,
    },
  };
}

export function lowerEntries(entries: readonly Entry[], options: TreeOptions, context: ToolContext): EntryPlan[] {
  // As text, an empty entry has nothing to send.
  return entries
    .filter(({ value }) => !(options.asText && isNull(value)))
    .map(({ key, value }) => {
      if (/\{\{|\$\{\w/.test(key.spelling)) {
        context.report(
          "template_syntax",
          key,
          "A key cannot be a template.",
          "Build the map with an expression, as in {$expr: '{ field: value }'}.",
        );
      } else if (/^\$(?:exp|expression|exprs?)$/i.test(key.spelling)) {
        context.report(
          "unknown_key",
          key,
          `"${key.spelling}" cannot stand here.`,
          "A computed value is written {$expr: ...}, as the value of a key.",
        );
      }
      return [key.spelling, lowerValue(value, options, context)];
    });
}

/** A YAML tree of templates, expressions and constants. */
export function lowerValue(node: Node, options: TreeOptions, context: ToolContext): ValuePlan {
  if (node.kind === "scalar") return lowerScalar(node, options, context);
  const inner = options.files === "here" ? { ...options, files: undefined } : options;
  if (node.kind === "list") return { list: node.items.map((item) => lowerValue(item, inner, context)) };
  const [computed, file] = [node.entries.get("$expr"), node.entries.get("$file")];
  if (computed) return lowerComputed(node, computed, options, context);
  return file ? lowerFile(node, file, options, context) : { map: lowerEntries(entriesOf(node), inner, context) };
}

/** Braces are common in commands and code, so `{a}` is a placeholder only as a whole value. */
export const AS_LOCAL_TEXT: TreeOptions = { position: "local", asText: true };
