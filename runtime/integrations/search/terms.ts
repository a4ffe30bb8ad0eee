const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const RUNS = new RegExp(String.raw`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}])+`, "gu");
const FILLERS = new Set(
  "a an and are as at be by can do does for from how i in is it me my of on or please that the this to what which with you your".split(
    " ",
  ),
);

/** Enough stemming to match "creating issues" with "create issue". */
function stem(word: string): string {
  if (word.length <= 3) return word;
  const singular = word.replace(/ies$/, "y").replace(/(?<![su])s$/, "");
  return singular.replace(/(?<=.{3})(?:ing|ed|ion|e)$/, "").replace(/([b-df-hj-np-tv-z])\1$/, "$1");
}

/** Chinese has no spaces, so each character and each pair of neighbours is a term. That needs no dictionary. */
function characterTerms(run: string): string[] {
  const characters = [...run];
  return [...characters, ...characters.slice(1).map((character, index) => characters[index] + character)];
}

/** What a text is indexed or searched by. `snake_case` and `camelCase` come apart. */
export function termsOf(text: string): string[] {
  return [...text.normalize("NFKC").matchAll(RUNS)].flatMap(([run, unspaced]) => {
    if (unspaced) return characterTerms(run);
    const parts = run.split(/(?<=\p{Ll})(?=\p{Lu})/u);
    // "GitHub" must also match "github".
    const words = (parts.length > 1 ? [run, ...parts] : parts).map((word) => word.toLowerCase());
    return words.filter((word) => !FILLERS.has(word)).map(stem);
  });
}
