import { MEGABYTE } from "./limits.js";

const rounded = (value: number) => Math.round(value * 100) / 100;

export function describeBytes(bytes: number): string {
  if (bytes >= MEGABYTE) return `${rounded(bytes / MEGABYTE)} MB`;
  return bytes >= 1024 ? `${rounded(bytes / 1024)} KB` : `${bytes} bytes`;
}

export function describeDuration(ms: number): string {
  return ms >= 1000 ? `${rounded(ms / 1000)} s` : `${Math.round(ms)} ms`;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : "s"}`;
}

const MILLISECONDS: Record<string, number> = { "": 1000, ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const BYTES: Record<string, number> = { "": 1, b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30 };

function scaled(given: unknown, factorOf: (unit: string) => number | undefined): number | undefined {
  const [, amount, unit = ""] =
    typeof given === "number" ? [0, given] : (/^([\d.]+) ?([a-z]*)$/i.exec(String(given)) ?? []);
  const value = Math.ceil(Number(amount) * (factorOf(String(unit).toLowerCase()) ?? Number.NaN));
  return value >= 0 ? Math.min(value, Number.MAX_SAFE_INTEGER) : undefined;
}

/** From seconds, or from text such as `500ms`. */
export function parseMilliseconds(given: unknown): number | undefined {
  return scaled(given, (unit) => MILLISECONDS[unit]);
}

/** From bytes, or from text such as `10MB`. */
export function parseBytes(given: unknown): number | undefined {
  return scaled(given, (unit) => BYTES[unit.replace(/(?<=^[kmg])i?b$/, "")]);
}
