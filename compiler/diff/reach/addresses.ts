// The destinations that a template can name. No path, query or password of a URL is kept, as any may be a secret.
import { engineOf } from "../../../runtime/core/sql-text.js";
import { isArgumentUrl } from "../../../runtime/plan/http.js";
import type { Template, TemplatePart, ValuePlan } from "../../../runtime/plan/project.js";
import { canonicalPlan } from "../basis/canonical.js";
import { quote, quoteName, quoteValue } from "../basis/wording.js";
import { argumentsIn, type Destination } from "./grant.js";

const ORIGIN = /^(?:[^/?]*:\/\/)?[^/?]*/;
const MOST_FORMS = 64;
const DATABASE_PLACE = /^(?:host|port|user|schema|options|socket|socketPath)$/;
const DATABASE_TLS = /^(?:ssl|tls|ssl[-_]?mode|sslaccept|useSSL)$/i;

function partText(part: TemplatePart, withFallbacks = false): string {
  if (typeof part === "string") return part;
  if ("env" in part) return (withFallbacks ? part.fallback : undefined) ?? `\${${part.env}}`;
  return "put" in part && "context" in part.put
    ? `{{@context.${part.put.context.join(".")}}}`
    : `{{${argumentsIn(part).join(" ")}}}`;
}

/** With its variables by name, and again with their fallbacks if it has any. */
export function formsOf(template: Template): string[] {
  return [
    ...new Set([false, true].map((withFallbacks) => template.map((part) => partText(part, withFallbacks)).join(""))),
  ];
}

export function valueText(value: ValuePlan): string {
  if ("const" in value) return String(value.const);
  return "text" in value ? (formsOf(value.text)[0] as string) : `{{${argumentsIn(value).join(" ")}}}`;
}

const hasOrigin = (text: string) => ORIGIN.exec(text)?.[0] !== text;

/** Each way in which the template can start, as far as the end of its origin. */
function startsOf(template: Template, from: string[], withFallbacks: boolean): string[] {
  let starts = from;
  for (const part of template) {
    const [done, open] = [starts.filter(hasOrigin), starts.filter((start) => !hasOrigin(start))];
    const grown =
      typeof part === "object" && ("if" in part || "each" in part) && open.length <= MOST_FORMS
        ? [part.do, part.else].flatMap((branch) => startsOf(branch ?? [], open, withFallbacks))
        : open.map((start) => start + partText(part, withFallbacks));
    starts = [
      ...new Set([...done, ...grown.map((start) => (hasOrigin(start) ? `${ORIGIN.exec(start)?.[0]}/` : start))]),
    ];
  }
  return starts;
}

function hostNamed(start: string): Destination {
  const written = start.replace(/\/$/, "").replace(/^(\w+:\/\/)?.*(?<!\{\{)@/, "$1");
  const origin = !written.includes("{") && URL.canParse(written) ? new URL(written).origin : written;
  const lacking = /^http:/i.test(origin) ? "without TLS" : undefined;
  return { id: `host ${origin.replace(/^https?:\/\//i, "")}`, text: quote(origin), lacking };
}

export function hostsOf(url: Template): Destination[] {
  if (isArgumentUrl(url)) return [{ id: "any host", text: "any host that a call names" }];
  return [...new Set([false, true].flatMap((withFallbacks) => startsOf(url, [""], withFallbacks)))].map(hostNamed);
}

export function socketsOf(path: Template): Destination[] {
  return formsOf(path).map((form) => ({ id: `socket ${form}`, text: `the socket ${quote(form)}` }));
}

export function databasesOf(address: Template, hasTls: boolean): Destination[] {
  return formsOf(address).map((form) => {
    const [, scheme = "", user = "", rest = ""] = /^(\w+:\/\/)(?:([^:@]*).*@)?(.*)$/s.exec(form) ?? ["", "", "", form];
    const [path, ...query] = rest.split("?");
    const settings = [...new URLSearchParams(query.join("?"))];
    const place = settings.filter(([name]) => DATABASE_PLACE.test(name)).map((pair) => pair.join("="));
    const shown = `${scheme}${user && `${user}@`}${path}${place.length > 0 ? `?${place.sort().join("&")}` : ""}`;
    const modes = settings.filter(([name]) => DATABASE_TLS.test(name)).map(([, mode]) => mode);
    const isChecked = (mode: string) =>
      !/^(?:disabled?|false|0|off|allow|no-verify)$/i.test(mode) &&
      (mode === "verify-full" || !settings.some(([name]) => name === "uselibpqcompat"));
    const isSafe = hasTls || engineOf(form) === "sqlite" || (modes.length > 0 && modes.every(isChecked));
    return {
      id: `database ${shown}`,
      text: `the database ${quoteName(shown)}`,
      lacking: isSafe ? undefined : "without requiring checked TLS",
    };
  });
}

export function programOf(program: ValuePlan | undefined, isSandboxed: boolean): Destination {
  const isChosen = !program || !("const" in program || "text" in program) || argumentsIn(program).length > 0;
  return {
    id: `program ${canonicalPlan(program)}`,
    text: isChosen ? "a program that a call names" : `the program ${quoteValue(valueText(program))}`,
    lacking: isSandboxed ? undefined : "outside the sandbox",
  };
}
