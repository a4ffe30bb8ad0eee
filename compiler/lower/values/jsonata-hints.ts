// Advice for text that is not JSONata, by the language that it seems to be.
const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`/gs;
const JQ = /^\s*\[?\s*\.(?!\.)|\|\s*(?:[.{]|(?:select|map|length|keys)\b)|\b(?:select|map)\(\s*\./;
const JSON_PATH = /\[\?\(|@\.|\$\.\./;

export function syntaxHint(source: string): string {
  const code = source.replace(QUOTED, '""');
  if (code.includes("{{")) return "This is JSONata, not a template: write $args.name for an argument.";
  if (/\$\{[A-Za-z_]\w*(?::-[^}]*)?\}/.test(code))
    return 'Variables are not read in JSONata. Read this one under "execution", or write $args.name for an argument.';
  if (JQ.test(code))
    return 'This looks like jq. In JSONata a path has no leading "." and no pipes: .items[] | select(.open) | .id is items[open].id.';
  if (JSON_PATH.test(code))
    return "This looks like JSONPath. In JSONata, $.items[?(@.id > 1)] is items[id > 1], and $..id is **.id.";
  const hints = [];
  if (/==|&&|\|\|/.test(code)) hints.push('JSONata compares with = and !=, and joins conditions with "and" and "or".');
  const negation = /(?:!(?!=)|(?<![\w$.])not )\s*([\w$.]*)/.exec(code);
  if (negation) hints.push(`To negate, write $not(${negation[1] || "..."}).`);
  return (
    hints.join(" ") ||
    "Correct the JSONata here. Text goes in quotes, and a field whose name holds a space or a hyphen in `backticks`."
  );
}
