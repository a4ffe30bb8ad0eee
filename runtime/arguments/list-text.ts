// Tells an attempt at a list, such as `['a', 'b']`, from one item that starts with a bracket, such as `[draft] title`.

/** A bracket and then a quote or a brace, perhaps inside a code fence or a second pair of quotes. */
const OPENS_AS_DATA = /^(?:```\w*\s*|["'`])?\[\s*\\?["'‘“{]/;
/** Quoted items with a comma after the first: a Python tuple or set, or a list without its brackets. */
const QUOTED_ITEMS = /^(?:[({]\s*)?(?:"[^"]*"|'[^']*')\s*,\s*["')]/;
const WRAPPED = /^(?:```\w*\s*\[.*\]\s*```|(["'`])\[.*\]\1)$/s;

/** Whether the bracket that starts the text holds all the rest, or is never closed. */
function isAllInBrackets(text: string): boolean {
  let open = 0;
  for (let at = 0; at < text.length; at++) {
    if (text[at] === "[") open++;
    else if (text[at] === "]" && --open === 0) return /^[\s,;\]}]*$/.test(text.slice(at + 1));
  }
  return true;
}

export function looksLikeList(given: string): boolean {
  if (!/^\s*[[({"'`]/.test(given)) return false;
  const text = given.trim();
  if (text[0] === "[" && isAllInBrackets(text)) return true;
  return OPENS_AS_DATA.test(text) || QUOTED_ITEMS.test(text) || WRAPPED.test(text);
}
