// Advice for text that is not JSONata, by the language that it seems to be.
const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/gs;
const JQ = /^\s*\[?\s*\.(?!\.)|\|\s*(?:[.{]|(?:select|map|length|keys)\b)|\b(?:select|map)\(\s*\./;
const JSON_PATH = /\[\?\(|@\.|\$\.\./;
const OPERATORS: Record<string, string> = { "===": "=", "==": "=", "!==": "!=", "<>": "!=", "&&": "and", "||": "or" };
const FOREIGN_OPERATOR = new RegExp(String.raw`${QUOTED.source}|( ?)(===?|!==|<>|&&|\|\|)( ?)`, "gs");
const LONGEST_SHOWN = 200;

export const PLACEHOLDER = /\{\{\s*([A-Za-z]\w*(?:\.\w+)*)\s*\}\}/;

/** The source with JSONata's operators in place of other languages'. */
export function withOwnOperators(source: string): string {
  return source.replace(FOREIGN_OPERATOR, (whole, _, operator?: string) =>
    operator ? ` ${OPERATORS[operator]} ` : whole,
  );
}

/** `corrected` is the source with other operators, if that is all that it needs. */
export function syntaxHint(source: string, corrected?: string): string {
  const code = source.replace(QUOTED, '""');
  if (code.includes("{{")) {
    const name = PLACEHOLDER.exec(code)?.[1] ?? "name";
    return `This is JSONata, not a template: write $args.${name} for an argument, or ${name} alone for a field.`;
  }
  if (/\$\{[A-Za-z_]\w*(?::-[^}]*)?\}/.test(code))
    return 'Variables are not read in JSONata. Read this one under "execution", or write $args.name for an argument.';
  if (JQ.test(code) && !corrected)
    return 'This looks like jq. In JSONata a path has no leading "." and no pipes: .items[] | select(.open) | .id is items[open].id.';
  if (JSON_PATH.test(code))
    return "This looks like JSONPath. In JSONata, $.items[?(@.id > 1)] is items[id > 1], and $..id is **.id.";
  const hints = [];
  if (/==|<>|&&|\|\|/.test(code))
    hints.push('JSONata compares with = and !=, and joins conditions with "and" and "or".');
  if (corrected && corrected.length <= LONGEST_SHOWN) hints.push(`Write: ${corrected.trim()}`);
  const negation = /(?:!(?!=)|(?<![\w$.])not )\s*([\w$.]*)/.exec(code);
  if (negation) hints.push(`To negate, write $not(${negation[1] || "..."}).`);
  return (
    hints.join(" ") ||
    "Correct the JSONata here. Text goes in quotes, and a field whose name holds a space or a hyphen in `backticks`."
  );
}
