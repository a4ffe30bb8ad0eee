// Whether a name is a slip for a field. Stricter than a suggestion, since a yes is a warning.
import leven from "leven";

const LONGEST_COMPARED = 100;

/** In lower case, and without the marks and prefix that XML adds. */
const wordsOf = (name: string) =>
  name
    .slice(0, LONGEST_COMPARED)
    .replace(/^\w+:/, "")
    .split(/[-_. @#$]+|(?<=[a-z])(?=[A-Z])/)
    .filter(Boolean)
    .map((word) => word.toLowerCase());

const letters = (name: string) => [...name].sort().join("");

/** The same name, but for case and separators. */
export function isRespelling(name: string, key: string): boolean {
  const spelling = wordsOf(name).join("");
  return spelling !== "" && spelling === wordsOf(key).join("");
}

/** Two letters have changed places. Digits that do make another name. */
export function isSwap(name: string, key: string): boolean {
  const [a, b] = [wordsOf(name).join(""), wordsOf(key).join("")];
  return a.length >= 4 && a.length === b.length && !/\d/.test(a) && letters(a) === letters(b) && leven(a, b) === 2;
}

/** The words in which two names differ. */
function difference(a: string[], b: string[]): [string, string] {
  if (a.length !== b.length) return [a.join(""), b.join("")];
  return [a.filter((word, at) => word !== b[at]).join(""), b.filter((word, at) => word !== a[at]).join("")];
}

/** A plural, or a letter or two in a word that is long enough: `line2`, `date` and `min_x` are no slips for `line1`, `data` and `max_x`. */
export function isSlip(name: string, key: string): boolean {
  const [a, b] = difference(wordsOf(name), wordsOf(key));
  if (a[0] !== b[0] || a.replace(/\d/g, "") === b.replace(/\d/g, "")) return false;
  if (a.replace(/ies$/, "y") === b.replace(/ies$/, "y")) return true;
  const length = Math.max(a.length, b.length);
  const allowed = length >= 10 ? 2 : length >= (a.length === b.length ? 6 : 4) ? 1 : 0;
  return Math.abs(a.length - b.length) <= 1 && leven(a, b) <= allowed;
}
