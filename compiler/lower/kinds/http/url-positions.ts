// Works out where in a URL each part of its template lands, since that decides its encoding.
import type { PlaceholderPart, Template, UrlPosition } from "../../../../runtime/plan/project.js";
import type { Report } from "../../../diagnostics/reporter.js";
import type { Place } from "../../../diagnostics/source-file.js";
import type { LoweredTemplate } from "../../template/lowering.js";

/** `base` follows a leading variable, which may or may not have ended the host. */
type State = "start" | UrlPosition;

const START_HINT = "Start it with https:// or with a variable such as ${API_URL}.";

function advance(state: State, text: string): State {
  if (state === "query" || text.includes("?")) return "query";
  if (state === "path") return state;
  const scheme = /^(?:https?)?:\/\//i.exec(text)?.[0] ?? "";
  return text.includes("/", scheme.length) ? "path" : scheme ? "host" : state;
}

/** The text before and after a part, with a stand-in for whatever is not literal. */
function neighbours(siblings: Template, part: PlaceholderPart): [before: string, after: string] {
  const text = (parts: Template) =>
    parts.map((other) => (typeof other === "string" ? other : "env" in other ? "v" : "\0")).join("");
  const index = siblings.indexOf(part);
  return [text(siblings.slice(0, index)), text(siblings.slice(index + 1))];
}

function isLabelUnderDomain(siblings: Template, part: PlaceholderPart): boolean {
  const [before, after] = neighbours(siblings, part);
  const restOfHost = /^[^/?]*/.exec(after)?.[0] ?? "";
  return !before.replace(/^.*?:\/\//, "").includes(":") && /^[\w.\0-]*\.[\w-]+(?::\w+)?$/.test(restOfHost);
}

class UrlWalk {
  constructor(
    readonly lowered: LoweredTemplate,
    readonly whole: Place,
    readonly report: Report,
  ) {}

  #refuse(part: Template[number], message: string, hint: string): State[] {
    this.report("invalid_url", this.lowered.facts.get(part)?.place ?? this.whole, message, hint);
    return [];
  }

  #literal(text: string, states: State[]): State[] {
    if (text.includes("#"))
      return this.#refuse(
        text,
        'A fragment, from "#" on, is never sent.',
        'Remove it, or write %23 for a literal "#".',
      );
    if (/[\r\n]/.test(text.trimEnd()))
      return this.#refuse(
        text,
        "This url holds a line break.",
        'Write it on one line, and move the query to "params".',
      );
    if (states.includes("start") && !/^https?:\/\/(?!\/)/i.test(text))
      return this.#refuse(
        text,
        "This url is not an http or https address.",
        text.startsWith("/") ? `${START_HINT} A path alone needs "base_url" in a _service.yaml.` : START_HINT,
      );
    return states.map((state) => advance(state, text));
  }

  #placeholder(part: PlaceholderPart, states: State[], siblings: Template): State[] {
    const [state] = states;
    if (state === "start" && this.lowered.template.length === 1 && siblings === this.lowered.template) {
      part.at = "whole";
      return ["query"];
    }
    if (state === "start")
      return this.#refuse(part, "An argument can be the whole url, but not just its start.", START_HINT);
    if (states.includes("base"))
      return this.#refuse(
        part,
        "This argument could become part of the host.",
        'Put a "/" before it; a variable\'s own trailing "/" is not doubled.',
      );
    if (states.length > 1)
      return this.#refuse(
        part,
        "Whether this argument is in the path or the query depends on a condition.",
        'Move the query to "params", which leaves out absent entries.',
      );
    if (state === "host" && !isLabelUnderDomain(siblings, part)) {
      return this.#refuse(
        part,
        "An argument in the host must be one label under a fixed domain.",
        "Write it as in https://{{team}}.example.com/, or take the host from a variable.",
      );
    }
    part.at = state;
    return states;
  }

  /** The states that the text can end in; none after an error. */
  walk(template: Template, from: State[]): State[] {
    let states = from;
    for (const part of template) {
      if (states.length === 0) break;
      if (typeof part === "string") states = this.#literal(part, states);
      else if ("put" in part) states = this.#placeholder(part, states, template);
      else if ("env" in part) {
        part.at = states.includes("query")
          ? "query"
          : states.includes("path")
            ? "path"
            : states.includes("host")
              ? "host"
              : "base";
        states = states.map((state) => (state === "start" || state === "host" ? "base" : state));
      } else {
        const taken = this.walk(part.do ?? [], states);
        // A second round starts where the first ended.
        const repeated =
          "each" in part && taken.some((state) => !states.includes(state))
            ? this.walk(part.do, [...new Set([...states, ...taken])])
            : taken;
        states = repeated.length === 0 ? [] : [...repeated, ...this.walk(part.else ?? [], states)];
      }
      states = [...new Set(states)];
    }
    return states;
  }
}

/** Marks each part with its position. Returns whether the template is a valid URL. */
export function assignUrlPositions(lowered: LoweredTemplate, whole: Place, report: Report): boolean {
  const { template } = lowered;
  const ends = new UrlWalk(lowered, whole, report).walk(template, ["start"]);
  const [first] = template;
  const authority =
    typeof first === "string" && (template.length === 1 || advance("start", first) !== "host")
      ? /^\w+:\/\/[^/?]*/.exec(first)?.[0]
      : undefined;
  if (ends.includes("start") || (ends.length > 0 && authority !== undefined && !URL.canParse(authority))) {
    report("invalid_url", whole, "This url has no valid host.", START_HINT);
    return false;
  }
  return ends.length > 0;
}
