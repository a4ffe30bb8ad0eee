import type { Parameter } from "./connection.js";

const DATE_TIME = /^(\d{4}-\d\d-\d\d)[t\s](\d\d:\d\d):(\d\d)(\.\d+)?(?:z|([+-])(\d\d):?(\d\d)?)$/i;

/** A `date-time` argument as a clock in UTC shows it, for a place that would drop its offset. */
export function utcClockOf({ value, isInstant }: Parameter): string | undefined {
  const parts = isInstant && typeof value === "string" ? DATE_TIME.exec(value) : null;
  if (!parts) return undefined;
  const [, day, minute, seconds, fraction = "", sign, hours = 0, minutes = 0] = parts;
  const offset = (sign === "-" ? -60 : 60) * (Number(hours) * 60 + Number(minutes));
  const instant = new Date(Date.parse(`${day}T${minute}Z`) + (Number(seconds) - offset) * 1000);
  return instant.toISOString().slice(0, -5).replace("T", " ") + fraction;
}
