export function isPattern(text: string): boolean {
  return text.includes("*");
}

/** `*` stands for any run of characters. Matched without a regex, which could backtrack on many stars. */
export function matchesPattern(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === pattern;
  if (!name.startsWith(first) || !name.endsWith(last)) return false;
  let position = first.length;
  for (const piece of rest) {
    const found = name.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return position <= name.length - last.length;
}

export function expandPattern(pattern: string, names: ReadonlySet<string>): string[] {
  if (!isPattern(pattern)) return names.has(pattern) ? [pattern] : [];
  return [...names].filter((name) => matchesPattern(pattern, name));
}
