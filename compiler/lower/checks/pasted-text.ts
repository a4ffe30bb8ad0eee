// What comes along with text that was copied from an API's documentation, and would be sent as it stands.
import type { Report } from "../../diagnostics/reporter.js";
import type { Scalar } from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";
import type { ToolContext } from "../context/tool-context.js";

const CURLY = /[“”„‘’](?:\{\{[^{}]*\}\}|\$\{[^{}]*\}|\{\w+\})[“”‘’]/g;
const WRAPPED_IN_CURLY = /^[“”„‘’][^“”„‘’]*\{[^“”„‘’]*[“”‘’]$/;
const CREDENTIAL = "(?:key|token|secret|password)";
/** These say that they are to be replaced. */
const SELF_DECLARED = new RegExp(
  String.raw`[<[](?:your|insert|enter)[-_ ][\w -]{1,40}[>\]]|(?<![\w/.-])(?:(?:your|insert)[-_][\w-]{0,30}${CREDENTIAL}(?:[-_]here)?|[\w-]{0,30}${CREDENTIAL}[-_]here|replace[-_]?me)(?![\w/.-])`,
  "gi",
);
const IN_ANGLES = /<([A-Za-z][\w -]{0,40})>/g;
const PATH_VARIABLE = /(?<=\/):([A-Za-z_]\w*)(?=[/?.]|$)/g;

const simplified = (name: string) => name.toLowerCase().replace(/[-_ ]/g, "");

function warnOfCurlyQuotes(scalar: Scalar, isProse: boolean, report: Report): void {
  const { spelling } = scalar;
  // In prose they are punctuation, unless they stand where YAML's own quotes would.
  const index =
    WRAPPED_IN_CURLY.test(spelling) && !/["'|>]/.test(scalar.file.text[scalar.start] ?? "")
      ? 0
      : isProse
        ? -1
        : spelling.search(CURLY);
  if (index >= 0)
    report(
      "curly_quotes",
      new PlaceWithin(scalar, index, index + 1),
      "Curly quotes are no quotes to YAML or to an API, so they are sent with the value.",
      'Type straight ones, as in "{{name}}".',
    );
}

function warnOfLeftovers(scalar: Scalar, position: string, isCredential: boolean, context: ToolContext): void {
  const { spelling } = scalar;
  const parameterLike = (name: string) =>
    [...context.parameters.entries.keys()].find((key) => simplified(key) === simplified(name));
  const seen = new Set<number>();
  const warn = ({ 0: written, index }: RegExpExecArray, parameter: string | undefined) => {
    if (seen.has(index)) return;
    seen.add(index);
    if (parameter) context.used.add(parameter);
    const variable = written
      .toUpperCase()
      .replace(/\W+/g, "_")
      .replace(/^_?(?:(?:YOUR|INSERT|ENTER)_)?|(?:_HERE)?_?$/g, "");
    context.report(
      "unfilled_placeholder",
      new PlaceWithin(scalar, index, index + written.length),
      `${written} is sent as it is: nothing fills it in.`,
      parameter
        ? `Write {{${parameter}}} for the argument.`
        : `Write \${${variable}} to read a variable, or {{name}} for an argument.`,
    );
  };
  // Elsewhere, angle brackets may be markup or a query's own syntax.
  const isWhole = (written: string) => position !== "local" && position !== "sql" && written === spelling.trim();
  for (const match of spelling.matchAll(IN_ANGLES)) {
    const [written, name = ""] = match;
    const parameter = parameterLike(name);
    const isNamed = parameter !== undefined || /[_ -]|^[A-Z]{3,}$/.test(name) || RegExp(CREDENTIAL, "i").test(name);
    const isMarkup =
      position === "body" &&
      !parameter &&
      !/^[A-Z]+(?:_[A-Z]+)+$/.test(name) &&
      !RegExp(`${CREDENTIAL}$`, "i").test(name);
    if (position === "url" || isCredential || (isNamed && !isMarkup && (position === "header" || isWhole(written))))
      warn(match, parameter);
  }
  if (position !== "local" && position !== "sql")
    for (const match of spelling.matchAll(SELF_DECLARED))
      if (
        !seen.has(match.index - 1) &&
        !/\{\{[^}]*$|\$\{[^}]*$/.test(spelling.slice(Math.max(0, match.index - 80), match.index)) &&
        spelling[match.index - 1] !== "{" &&
        (position !== "body" || isWhole(match[0]) || /[A-Z]_[A-Z]/.test(match[0]))
      )
        warn(match, undefined);
  if (position === "url")
    for (const match of (spelling.split("?")[0] ?? "").matchAll(PATH_VARIABLE)) {
      const parameter = parameterLike(match[1] ?? "");
      if (parameter) warn(match, parameter);
    }
}

/** For a template that is sent. `position` is where it stands in the request. */
export function checkPastedText(scalar: Scalar, position: string, isCredential: boolean, context: ToolContext): void {
  if (/[“”„‘’]/.test(scalar.spelling))
    warnOfCurlyQuotes(
      scalar,
      position === "local" || (position === "body" && !/^\s*(?:[[“”„‘’]|\{(?!\{))|[:=]\s*[“”]\{/.test(scalar.spelling)),
      context.report,
    );
  if (/[<[]|\/:|your|insert|here|replace/i.test(scalar.spelling))
    warnOfLeftovers(scalar, position, isCredential, context);
}
