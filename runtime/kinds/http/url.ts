import type { Path } from "../../arguments/problems.js";
import type { Environment } from "../../core/api.js";
import { percentDecoded } from "../../core/escapes.js";
import { messageOf, ToolFailure } from "../../core/failure.js";
import { isWellFormed, NOT_UNICODE } from "../../core/unicode.js";
import { ByVariables } from "../../plan/by-variables.js";
import type { PlaceholderPart, Template, VariablePart } from "../../plan/project.js";
import { toText } from "../../templates/helpers.js";
import { placeholderText, type RenderInput, type Sink, variablesOnly, walkTemplate } from "../../templates/template.js";

const DNS_LABEL = /^[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?$/i;
const DOT_SEGMENT = /^(?:\.|%2e){1,2}$/i;
const AUTHORITY = /^https?:\/\/[^/?]+/i;
/** What an author's or a variable's text may hold, and a request line may not. */
const UNSENDABLE = /[^\x21-\x7e]+|["<>\\^`{|}#]/g;

export interface Address {
  origin: string;
  path: string;
  /** Encoded pairs. */
  query: string[];
  /** `user:password`, if the address holds them. */
  credentials?: string;
}

/** Where an argument landed in the path. */
interface Span {
  start: number;
  end: number;
  path: Path;
  keepsSlashes: boolean;
}

class UrlSink implements Sink {
  readonly spans: Span[] = [];
  readonly variableSpans: { start: number; end: number; name: string }[] = [];
  readonly hostVariables: string[] = [];
  #afterVariable = false;

  constructor(
    readonly input: RenderInput,
    public text = "",
    /** The query of the variable that starts the URL, held back until the path is complete. */
    public baseQuery = "",
  ) {}

  #append(text: string): void {
    const doubled = this.#afterVariable && text[0] === "/" && !this.text.endsWith("://");
    this.text = doubled ? this.text.replace(/\/+$/, "") + text : this.text + text;
    this.#afterVariable = false;
  }

  literal(text: string): void {
    this.#append(text);
  }

  variable(value: string, { at, env }: VariablePart): void {
    if (at === "query") {
      this.text += encodeURIComponent(value);
      return;
    }
    const lengthBefore = this.text.length;
    if (at === "path")
      this.#append((this.text.endsWith("/") ? value.replace(/^\/+/, "") : value).replaceAll("?", "%3F"));
    else {
      const [, start = "", query = ""] = /^([^?#]*)\??([^#]*)/.exec(value.trim()) ?? [];
      this.#append(start);
      this.baseQuery ||= query;
      this.hostVariables.push(env);
    }
    this.#afterVariable = true;
    const startsUrl = at === "base" && lengthBefore === 0;
    if (!startsUrl && /\.|%2e/i.test(value))
      this.variableSpans.push({ start: lengthBefore, end: this.text.length, name: env });
  }

  argument(value: unknown, part: PlaceholderPart, path: Path): void {
    const text = placeholderText(value, part);
    const refuse = (why: string) => void this.input.problems.push({ path, text: why });
    this.#afterVariable = false;
    if (!isWellFormed(text)) refuse(NOT_UNICODE);
    else if (part.at === "query") this.text += encodeURIComponent(text);
    else if (value === null) refuse("cannot be null, as it is part of the address");
    else if (part.at === "whole") this.#wholeAddress(text, path);
    else if (part.at === "path") this.#pathArgument(value, part, path);
    else if (DNS_LABEL.test(text)) this.text += text;
    else refuse("must be one DNS label: up to 63 letters, digits and inner hyphens");
  }

  #wholeAddress(text: string, path: Path): void {
    const url = /^\s*https?:\/\//i.test(text) && URL.canParse(text) ? new URL(text) : undefined;
    if (url && !url.username && !url.password) this.text = url.origin + url.pathname + url.search;
    else
      this.input.problems.push({ path, text: "must be an http or https address, with no user name or password in it" });
  }

  #pathArgument(value: unknown, { put }: PlaceholderPart, path: Path): void {
    const keepsSlashes = "helper" in put && put.helper === "segments";
    const encoded = Array.isArray(value)
      ? value.map((item) => encodeURIComponent(toText(item))).join(keepsSlashes ? "/" : ",")
      : encodeURIComponent(toText(value));
    const start = this.text.length;
    this.text += keepsSlashes ? encoded.replaceAll("%2F", "/") : encoded;
    // With any other first character, the segment that it is in can be neither empty nor dots.
    if (!keepsSlashes && encoded !== "" && !".2eE".includes(encoded[0] as string)) return;
    this.spans.push({ start, end: this.text.length, path, keepsSlashes });
  }

  /** The whole segments that a part of the path lies in, and whether the path ends with them. */
  #segmentsAround(start: number, end: number): { text: string; isLast: boolean } {
    const queryStart = this.text.indexOf("?");
    const pathEnd = queryStart < 0 ? this.text.length : queryStart;
    const nextSlash = this.text.indexOf("/", end);
    const last = nextSlash < 0 || nextSlash > pathEnd ? pathEnd : nextSlash;
    return { text: this.text.slice(this.text.lastIndexOf("/", start - 1) + 1, last), isLast: last === pathEnd };
  }

  /** A variable's text is not encoded, so it can also spell a slash or a dot in ways that only a server resolves. */
  checkVariables(): void {
    for (const { start, end, name } of this.variableSpans) {
      const segments = this.#segmentsAround(start, end).text.split(/[/\\]|%2f|%5c/i);
      if (!segments.some((segment) => DOT_SEGMENT.test(segment.replace(/;.*/s, "")))) continue;
      const message = `The tool's url would hold a "." or ".." segment, which leads to another path: check ${name}.`;
      throw new ToolFailure("unavailable", message);
    }
  }

  /** Judged on whole segments, since an argument can form `..` together with its neighbours. */
  checkSegments(): void {
    for (const { start, end, path, keepsSlashes } of this.spans) {
      const around = this.#segmentsAround(start, end);
      const segments = around.text.split("/");
      if (keepsSlashes && around.isLast && segments.at(-1) === "") segments.pop();
      if (!segments.some((segment) => segment === "" || DOT_SEGMENT.test(segment))) continue;
      const text = keepsSlashes
        ? 'must be a relative path with no empty, "." or ".." segment'
        : 'must not be empty, "." or "..", as it is a segment of the address';
      this.input.problems.push({ path, text });
    }
  }
}

const sendable = (text: string) =>
  text.replace(UNSENDABLE, (run) => encodeURIComponent(run.replace(/\p{Surrogate}/gu, "\ufffd")));

function badAddress(variables: readonly string[]): ToolFailure {
  const cause =
    variables.length > 0 ? `: check ${variables.join(" and ")}, which must give one such as https://example.com` : "";
  return new ToolFailure("unavailable", `The tool's url is not an http or https address${cause}.`);
}

/** Where a URL goes. `rest` is the text after that. */
interface Authority {
  origin: string;
  credentials: string | undefined;
  rest: string;
}

function splitAuthority({ text, hostVariables }: UrlSink): Authority {
  const authority = AUTHORITY.exec(text)?.[0] ?? "";
  if (!URL.canParse(authority)) throw badAddress(hostVariables);
  const { origin, username, password } = new URL(authority);
  return {
    origin,
    credentials: username || password ? `${percentDecoded(username)}:${percentDecoded(password)}` : undefined,
    rest: text.slice(authority.length),
  };
}

/** A template cut after the text and variables that it starts with, if those settle the host, as they mostly do. */
interface Split {
  start: ByVariables<Authority & { baseQuery: string }>;
  tail: Template;
}

const splits = new WeakMap<Template, Split | undefined>();

function splitOf(template: Template): Split | undefined {
  const known = splits.get(template);
  if (known || splits.has(template)) return known;
  const firstOther = template.findIndex((part) => typeof part === "object" && !("env" in part));
  const [head, tail] = firstOther < 0 ? [template, []] : [template.slice(0, firstOther), template.slice(firstOther)];
  const last = head.at(-1);
  const settlesHost = tail.length === 0 || (typeof last === "string" && /[/?]/.test(last.replace(/^\w*:\/\//, "")));
  const renderStart = (env: Environment) => {
    const sink = new UrlSink(variablesOnly(env));
    walkTemplate(head, sink.input, sink);
    sink.checkVariables();
    return { ...splitAuthority(sink), baseQuery: sink.baseQuery };
  };
  splits.set(template, settlesHost ? { start: new ByVariables(head, renderStart), tail } : undefined);
  return splits.get(template);
}

/** Undefined if an argument was refused. The path is never normalised, so nothing can move it once it is checked. */
export function renderUrl(template: Template, input: RenderInput): Address | undefined {
  const split = splitOf(template);
  const start = split?.start.get(input.env);
  const sink = new UrlSink(input, start?.rest, start?.baseQuery);
  const problemsBefore = input.problems.length;
  walkTemplate(split?.tail ?? template, input, sink);
  sink.checkSegments();
  if (input.problems.length > problemsBefore) return undefined;
  sink.checkVariables();
  const authority = start ?? splitAuthority(sink);
  const rest = sendable(start ? sink.text : authority.rest);
  const queryStart = rest.indexOf("?");
  const query = sink.baseQuery ? [sendable(sink.baseQuery)] : [];
  if (queryStart >= 0 && queryStart < rest.length - 1) query.push(rest.slice(queryStart + 1));
  return {
    origin: authority.origin,
    path: (queryStart < 0 ? rest : rest.slice(0, queryStart)) || "/",
    query,
    credentials: authority.credentials,
  };
}

/** What to change if the variables that start a URL give no usable address. */
export function addressProblem(template: Template, env: Environment): string | undefined {
  try {
    splitOf(template)?.start.get(env);
    return undefined;
  } catch (thrown) {
    return messageOf(thrown);
  }
}
