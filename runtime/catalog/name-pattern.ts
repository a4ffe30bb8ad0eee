export function isPattern(text: string): boolean {
  return text.includes("*");
}

/** `*` stands for any run of characters. Matched without a regex, which could backtrack on many stars. */
export function matchesPattern(pattern: string, name: string): boolean {
  if (!isPattern(pattern)) return name === pattern;
  return matchesPieces(pattern.split("*"), name);
}

function matchesPieces(pieces: readonly string[], name: string): boolean {
  const first = pieces[0] as string;
  const last = pieces.at(-1) as string;
  if (!name.startsWith(first) || !name.endsWith(last)) return false;
  let position = first.length;
  for (const piece of pieces.slice(1, -1)) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return position <= name.length - last.length;
}

export function expandPattern(pattern: string, names: ReadonlySet<string>): string[] {
  if (!isPattern(pattern)) return names.has(pattern) ? [pattern] : [];
  const pieces = pattern.split("*");
  return [...names].filter((name) => matchesPieces(pieces, name));
}
