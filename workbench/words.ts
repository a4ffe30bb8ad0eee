export const number = (count: number) => count.toLocaleString("en");
export const counted = (count: number, noun: string) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const messageOf = (thrown: unknown) => (thrown instanceof Error ? thrown.message : String(thrown));
export const shortPath = (path: string) => path.replace(/^definitions\//, "");

/** The key that shortcuts are held with. */
export const MODIFIER = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl+";
