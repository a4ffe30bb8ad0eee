// What comes along with text that was copied from an API's documentation, and would be sent as it stands.
import type { Scalar } from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";
import type { ToolContext } from "../context/tool-context.js";

const CURLY = /[“”„‘’](?:\{\{[^{}]*\}\}|\$\{[^{}]*\}|\{\w+\})[“”‘’]/g;
const WRAPPED_IN_CURLY = /^[“”„‘’][^“”„‘’]*\{[^“”„‘’]*[“”‘’]$/;
const CREDENTIAL = "(?:key|token|secret|password)";
const ENDS_IN_CREDENTIAL = new RegExp(`${CREDENTIAL}$`, "i");
const LOOKS_LIKE_CODE = /^\s*(?:[[“”„‘’]|\{(?!\{))|=\s*[“”]\{/;
/** These say that they are to be replaced. */
const SELF_DECLARED = new RegExp(
  String.raw`[<[](?:your|insert|enter)[-_ ][\w -]{1,40}[>\]]|(?<![\w/.-])(?:(?:your|insert)[-_][\w-]{0,30}${CREDENTIAL}(?:[-_]here)?|[\w-]{0,30}${CREDENTIAL}[-_]here|replace[-_]?me)(?![\w/.-])`,
  "gi",
);
const IN_ANGLES = /<([A-Za-z][\w -]{0,40})>/g;
const PATH_VARIABLE = /(?<=\/):([A-Za-z_]\w*)(?=[/?.]|$)/g;

const simplified = (name: string) => name.toLowerCase().replace(/[-_ ]/g, "");

/** Where the first curly quote is that was meant as a straight one, or -1. */
function curlyQuoteIn({ spelling, file, start }: Scalar, position: string): number {
  // They stand where YAML's own quotes would.
  if (WRAPPED_IN_CURLY.test(spelling) && !/["'|>]/.test(file.text[start] ?? "")) return 0;
  const isProse = position === "local" || (position === "body" && !LOOKS_LIKE_CODE.test(spelling));
  return isProse ? -1 : spelling.search(CURLY);
}

/** Angle brackets may also be markup, or a query's own syntax. */
function isLeftoverInAngles(
  { 0: written, 1: name = "", index, input }: RegExpExecArray,
  position: string,
  isParameter: boolean,
): boolean {
  if (position === "url") return /[/=.:@]/.test(input[index - 1] ?? "/");
  const isNamed = isParameter || /^[A-Z]+(?:_[A-Z]+)+$/.test(name) || ENDS_IN_CREDENTIAL.test(name);
  if (position === "body") return isNamed && written === input.trim();
  return (isNamed || /[_-]|^[A-Z]{3,}$/.test(name)) && (position === "header" || written === input.trim());
}

/** Such words may also be the name of a variable or an argument, or be part of prose. */
function isLeftoverInWords({ 0: written, index, input }: RegExpExecArray, position: string): boolean {
  if (/(?:\{\{[^}]*|\$\{[^}]*|\{)$/.test(input.slice(Math.max(0, index - 80), index))) return false;
  return position !== "body" || written === input.trim() || /[A-Z]_[A-Z]/.test(written);
}

function warnOfLeftovers(scalar: Scalar, position: string, isCredential: boolean, context: ToolContext): void {
  const { spelling } = scalar;
  const parameters = new Map([...context.parameters.entries.keys()].map((name) => [simplified(name), name]));
  const parameterOf = ([, name = ""]: RegExpExecArray) => parameters.get(simplified(name));
  const path = position === "url" ? (spelling.split("?")[0] ?? "") : "";
  const leftovers = [
    ...[...spelling.matchAll(IN_ANGLES)].filter(
      (match) => isCredential || isLeftoverInAngles(match, position, parameterOf(match) !== undefined),
    ),
    ...[...spelling.matchAll(SELF_DECLARED)].filter((match) => isLeftoverInWords(match, position)),
    ...[...path.matchAll(PATH_VARIABLE)].filter(parameterOf),
  ];
  let reportedUpTo = 0;
  for (const match of leftovers.sort((a, b) => a.index - b.index)) {
    const { 0: written, index } = match;
    if (index < reportedUpTo) continue;
    reportedUpTo = index + written.length;
    const parameter = parameterOf(match);
    if (parameter) context.used.add(parameter);
    const variable = written
      .toUpperCase()
      .replace(/\W+/g, "_")
      .replace(/^_?(?:(?:YOUR|INSERT|ENTER)_)?|(?:_HERE)?_?$/g, "");
    context.report(
      "unfilled_placeholder",
      new PlaceWithin(scalar, index, reportedUpTo),
      `${written} is sent as it is: nothing fills it in.`,
      parameter
        ? `Write {{${parameter}}} for the argument.`
        : `Write \${${variable}} to read a variable, or {{name}} for an argument.`,
    );
  }
}

/** MongoDB's operators, among which `$name` is a field. */
const DOLLAR_KEY = /[\s{"']\$(?!file\b)[a-z]\w*["']?\s*:/;

function warnOfForeignValue(scalar: Scalar, position: string, { parameters, used, report }: ToolContext): void {
  const { spelling, file } = scalar;
  const inUrl = /(?<=[/=])(\$args\.)(\w+)(?=[/?&]|$)|(?<==)([$:])(\w+)(?=&|$)/g;
  for (const match of spelling.matchAll(position === "url" ? inUrl : /^(\$args\.|[$:])(\w+)$/g)) {
    const [written, sign, name = ""] = match.filter((part) => part !== undefined);
    if (!written || !parameters.entries.has(name)) continue;
    // A body may hold a query, whose own variable this names.
    const isForServer = () => (sign === "$" && DOLLAR_KEY.test(file.text)) || file.text.split(written).length > 2;
    if (position === "body" && sign !== "$args." && isForServer()) continue;
    used.add(name);
    report(
      "unfilled_placeholder",
      new PlaceWithin(scalar, match.index, match.index + written.length),
      `${written} is sent as it is: nothing fills it in.`,
      `Write {{${name}}} for the argument.`,
    );
  }
}

/** Jinja's and Liquid's blocks. A field that is called a template is for the server to fill in. */
function warnOfForeignBlock(scalar: Scalar, { parameters, used, report }: ToolContext): void {
  if (/template\w*["']?\s*:\s*$/i.test(scalar.file.text.slice(Math.max(0, scalar.start - 80), scalar.start))) return;
  for (const { 0: written, 1: opening = "", 2: name = "", index } of scalar.spelling.matchAll(
    /\{%-? *(if +not|if|unless|for +\w+ +in) +(\w+)[^%]{0,80}%\}/g,
  )) {
    if (!parameters.entries.has(name)) continue;
    used.add(name);
    const block = opening === "if" ? "if" : opening.startsWith("for") ? "each" : "unless";
    report(
      "unfilled_placeholder",
      new PlaceWithin(scalar, index, index + written.length),
      `${written} is sent as it is: templates here are Handlebars.`,
      `Write {{#${block} ${name}}}...{{/${block}}}.`,
    );
  }
}

/** For a template that is sent. `position` is where it stands in the request. */
export function checkPastedText(scalar: Scalar, position: string, isCredential: boolean, context: ToolContext): void {
  const quote = /[“”„‘’]/.test(scalar.spelling) ? curlyQuoteIn(scalar, position) : -1;
  if (quote >= 0)
    context.report(
      "curly_quotes",
      new PlaceWithin(scalar, quote, quote + 1),
      "Curly quotes are no quotes to YAML or to an API, so they are sent with the value.",
      'Type straight ones, as in "{{name}}".',
    );
  const isRequest = position !== "local" && position !== "sql";
  if (isRequest && /[$:]\w/.test(scalar.spelling)) warnOfForeignValue(scalar, position, context);
  if (isRequest && scalar.spelling.includes("{%")) warnOfForeignBlock(scalar, context);
  if (isRequest && /<|\/:|your|insert|enter|here|replace/i.test(scalar.spelling))
    warnOfLeftovers(scalar, position, isCredential, context);
}
