/** Double braces are escaped, since the compiler would take them for a template written by mistake. */
export const jsonataString = (text: string) => JSON.stringify(text).replace(/\{(?=\{)/g, "\\u007b");

/** A field's name as one step of a JSONata path. */
export function jsonataStep(name: string): string {
  if (/^(?!(?:and|or|in|true|false|null|function)$)[A-Za-z_]\w*$/.test(name)) return name;
  return /[`\p{Cc}]|\{\{/u.test(name) ? `$lookup($, ${jsonataString(name)})` : `\`${name}\``;
}
