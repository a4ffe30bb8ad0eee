/** One UTF-16 unit as JSON, JavaScript and YAML escape it. */
export const unicodeEscape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Text whose escapes are malformed is taken as it is. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** An encoded pair's name and value, so that two spellings of it can be compared. */
export function decodePair(pair: string): [name: string, value: string] {
  return [...new URLSearchParams(pair)][0] ?? ["", ""];
}
