import type { TraceEvent } from "../../runtime/core/api.js";
import { counted, describeBytes } from "../../runtime/core/quantities.js";

function subjectOf({ type, method, url, reason, name, number }: TraceEvent): string {
  switch (type) {
    case "request":
      return `${method} ${url}`;
    case "redirect":
      return `redirect to ${url}`;
    case "wait":
      if (reason === "rate_limit") return "wait for the rate limit";
      return reason === "retry" ? `wait before attempt ${number}` : `wait before poll ${number} of step ${name}`;
    case "token":
      return name === "session" ? "login" : `token (${name})`;
    case "item":
      return `item ${number} of step ${name}`;
    default:
      return [type, name ?? number].filter(Boolean).join(" ");
  }
}

/** An event as one line for a person. */
export function describeEvent(event: TraceEvent): string {
  const { type, tool, status, error, skipped, count, bytes, ms } = event;
  const facts = [
    skipped && "skipped",
    error && `failed (${error})`,
    status !== undefined && (type === "command" ? `exit ${status}` : String(status)),
    count !== undefined && counted(count, type === "sql" ? "row" : "item"),
    bytes !== undefined && describeBytes(bytes),
    ms !== undefined && `${ms} ms`,
  ];
  return `${tool}: ${subjectOf(event)}  ${facts.filter(Boolean).join(", ")}`;
}
