export const TARGETS = ["openai", "anthropic", "gemini", "mcp"] as const;

/** A provider or protocol whose rules the definitions can be checked against. */
export type Target = (typeof TARGETS)[number];

export function isTarget(name: string): name is Target {
  return (TARGETS as readonly string[]).includes(name);
}
