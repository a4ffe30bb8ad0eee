// A pair such as `?a={{q}}` in a url means what it would in `params`, so it is moved there.
import { decodePair } from "../../../../runtime/core/escapes.js";
import type { EntryPlan, Template } from "../../../../runtime/plan/project.js";
import { append } from "../../template/plain-text.js";

/** Text that `params` would send exactly as it is written. */
const PLAIN_PAIR = /^([\w.~-]+)=([\w.~-]*)$/;

/** Whether whatever these parts give is empty or starts a new pair. */
function startsPair([first, ...rest]: Template): boolean {
  if (typeof first !== "object") return first === undefined || first.startsWith("&");
  if ("put" in first || "env" in first) return false;
  return startsPair(first.do ?? []) && startsPair(first.else ?? []) && (rest.length === 0 || startsPair(rest));
}

function splitAtAmpersands(query: Template): Template[] {
  const pairs: Template[] = [[]];
  for (const part of query) {
    for (const [index, piece] of (typeof part === "string" ? part.split("&") : [part]).entries()) {
      if (index > 0) pairs.push([]);
      append(pairs.at(-1) as Template, piece);
    }
  }
  return pairs;
}

export function liftQueryPairs(url: Template): { template: Template; params: EntryPlan[] } {
  const at = url.findIndex((part) => typeof part === "string" && part.includes("?"));
  if (at < 0) return { template: url, params: [] };
  const [path = "", query = ""] = (url[at] as string).split(/\?(.*)/s);
  const params: EntryPlan[] = [];
  const kept: Template = [];
  for (const pair of splitAtAmpersands([query, ...url.slice(at + 1)])) {
    const [key, value, ...rest] = pair;
    const text = typeof key === "string" ? key : "";
    // Plain pairs after a moved one go along, to keep their order.
    const [, name, constant = ""] = (params.length > 0 && !value && PLAIN_PAIR.exec(text)) || [];
    if (name) params.push([name, { const: constant }]);
    else if (/^[^=]+=$/.test(text) && typeof value === "object" && "put" in value && startsPair(rest)) {
      params.push([decodePair(text)[0], { value: value.put }]);
      for (const part of rest) append(kept, part);
    } else for (const part of kept.length > 0 ? ["&", ...pair] : pair) append(kept, part);
  }
  if (params.length === 0) return { template: url, params };
  const template = url.slice(0, at);
  for (const part of [path, kept.length > 0 ? "?" : "", ...kept]) append(template, part);
  return { template, params };
}
