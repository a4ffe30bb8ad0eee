// Renders a template as XML. It follows the author's markup, to escape each argument for the place where it lands.
import type { Path } from "../arguments/problems.js";
import { isWellFormed, NOT_UNICODE } from "../core/unicode.js";
import type { Operand, PlaceholderPart, Template } from "../plan/project.js";
import { toText } from "./helpers.js";
import { evaluateOperand, type Loop, type RenderInput, renderText, type Sink, walkTemplate } from "./template.js";

const XML_TYPE = /^\s*(?:(?:text|application)\/xml|[^;]+\+xml)\s*(?:;|$)/i;
// biome-ignore lint/suspicious/noControlCharactersInRegex: XML has no way to write these
const FORBIDDEN = /[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/;
const NAME = /^[\p{L}\p{M}\p{N}_.:-]*$/u;
const HOLDS_MARKUP = /<.*>|&#?\w+;/s;
const NO_CONTENT = /^\s*(?:<\?xml\s[^>]*>\s*)?$/;
const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&apos;" };
const NEW_SECTION = "]]><![CDATA[";

type Place = "content" | "tag" | '"' | "'" | "cdata" | "comment";

/** For each place: what ends it, and where that leads. */
const EXITS: Record<Place, RegExp> = {
  content: /<!\[CDATA\[|<!--|</g,
  tag: /["'>]/g,
  '"': /"/g,
  "'": /'/g,
  cdata: /\]\]>/g,
  comment: /-->/g,
};
const OPENINGS: Record<string, Place> = { "<![CDATA[": "cdata", "<!--": "comment", "<": "tag", '"': '"', "'": "'" };

export function isXmlType(contentType: string | undefined): boolean {
  return contentType !== undefined && XML_TYPE.test(contentType);
}

function placeAfter(markup: string, start: Place): Place {
  let place = start;
  for (let at = 0; ; ) {
    const exits = EXITS[place];
    exits.lastIndex = at;
    const [exit] = exits.exec(markup) ?? [];
    if (exit === undefined) return place;
    at = exits.lastIndex;
    place = exit === place ? "tag" : (OPENINGS[exit] ?? "content");
  }
}

const reference = (character: string) => ENTITIES[character] ?? `&#${character.charCodeAt(0)};`;

/** A reader turns a carriage return into a line feed, and in an attribute any white space into a space. */
function escaped(text: string, place: Place): string {
  if (place === "content") return text.replace(/[&<>\r]/g, reference);
  if (place === "cdata") return text.replaceAll("]]>", `]]${NEW_SECTION}>`).replaceAll("\r", "]]>&#13;<![CDATA[");
  return place === "tag" || place === "comment" ? text : text.replace(/[&<>"'\t\n\r]/g, reference);
}

class XmlSink implements Sink {
  text = "";
  #place: Place = "content";
  /** The last two characters. */
  #tail = "";

  constructor(readonly input: RenderInput) {}

  #append(text: string): void {
    // An argument and its neighbour must not end a CDATA section between them.
    const wouldClose = this.#place === "cdata" && (this.#tail + text.slice(0, 2)).includes("]]>");
    this.text += wouldClose ? NEW_SECTION + text : text;
    this.#tail = ((wouldClose ? "" : this.#tail) + text.slice(-2)).slice(-2);
  }

  literal(markup: string): void {
    this.#append(markup);
    this.#place = placeAfter(markup, this.#place);
  }

  variable(value: string): void {
    this.literal(value);
  }

  argument(value: unknown, { put }: PlaceholderPart, path: Path, loops: readonly Loop[]): void {
    const { helper, operands = [] } = "helper" in put ? put : {};
    const [subject, separator] = operands;
    const subjectValue = () => evaluateOperand(subject as Operand, this.input, loops);
    if (givesMarkup(put)) this.literal(toText(value));
    else if (helper === "quote" && this.#place === "tag") {
      // As a whole attribute value, as in `name={{quote name}}`. XML has no backslash escapes.
      this.literal('"');
      this.#data(subjectValue(), path);
      this.literal('"');
    } else if (helper === "join" && separator && "literal" in separator && HOLDS_MARKUP.test(`${separator.literal}`)) {
      for (const [at, item] of [subjectValue()].flat().entries()) {
        if (at > 0) this.literal(`${separator.literal}`);
        this.#data(item, path);
      }
    } else this.#data(value, path);
  }

  #data(value: unknown, path: Path): void {
    const text = toText(value);
    const refusal = this.#refusal(text);
    if (refusal) this.input.problems.push({ path, text: refusal });
    else this.#append(escaped(text, this.#place));
  }

  #refusal(text: string): string | undefined {
    if (!isWellFormed(text)) return NOT_UNICODE;
    const code = FORBIDDEN.exec(text)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, "0");
    if (code) return `must not hold the character U+${code}, which XML cannot carry`;
    if (this.#place === "tag" && !NAME.test(text))
      return 'must hold only letters, digits, "_", "-", "." and ":", as it is a name in an XML tag';
    if (this.#place === "comment" && text !== "" && /--|-$/.test(this.#tail.slice(-1) + text))
      return 'must not hold "--" or end in "-", as it is inside an XML comment';
    return undefined;
  }
}

function givesMarkup(operand: Operand | undefined): boolean {
  if (!operand || !("helper" in operand)) return false;
  return operand.helper === "verbatim" || (operand.helper === "join" && givesMarkup(operand.operands[0]));
}

/** Whether one argument gives the whole document: around it is at most white space and the XML declaration. */
function isWholeDocument(template: Template, input: RenderInput): boolean {
  let [around, count] = ["", 0];
  const literal = (markup: string) => {
    around += markup;
  };
  walkTemplate(template, { ...input, problems: [] }, { literal, variable: literal, argument: () => count++ });
  return count === 1 && NO_CONTENT.test(around);
}

export function renderXml(template: Template, input: RenderInput): string {
  if (isWholeDocument(template, input)) return renderText(template, input);
  const sink = new XmlSink(input);
  walkTemplate(template, input, sink);
  return sink.text;
}
