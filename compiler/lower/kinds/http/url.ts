import { isArgumentUrl } from "../../../../runtime/plan/http.js";
import type { EntryPlan, Template } from "../../../../runtime/plan/project.js";
import { field, isDamaged, type Scalar, scalarOf } from "../../../source/nodes.js";
import { isOwn, partOf, type Settings, type ToolContext } from "../../context/tool-context.js";
import { type LoweredTemplate, lowerTemplate } from "../../template/lowering.js";
import { checkPlacement, checkSegments } from "../../template/placement.js";
import { append } from "../../template/plain-text.js";
import { assignUrlPositions } from "./url-positions.js";
import { liftQueryPairs } from "./url-query.js";

export interface LoweredUrl {
  template: Template;
  /** The pairs of its query that are sent as entries of `params`. */
  params?: EntryPlan[];
  /** It is a path under `base_url`. */
  isRelative: boolean;
  /** `base_url`, when the url is not under it. Without one, for a face: the origin of its base. */
  home?: Template;
}

/** A folded block ends in a line break. */
const lowerText = (scalar: Scalar, context: ToolContext) =>
  lowerTemplate({ ...scalar, spelling: scalar.spelling.trim() }, "url", context);

function finish(
  lowered: LoweredTemplate,
  place: Scalar,
  { report }: ToolContext,
  hasParams = true,
): Pick<LoweredUrl, "template" | "params"> {
  if (lowered.broken || !assignUrlPositions(lowered, place, report)) return { template: [] };
  checkSegments(lowered, report);
  const url = hasParams ? liftQueryPairs(lowered.template) : { template: lowered.template };
  checkPlacement({ ...lowered, template: url.template }, "url", report);
  return url;
}

export function lowerAbsoluteUrl(scalar: Scalar, context: ToolContext): Template {
  if (!scalar.spelling.startsWith("/")) return finish(lowerText(scalar, context), scalar, context, false).template;
  context.report(
    "invalid_url",
    scalar,
    "This must be a whole address, not a path.",
    "Start it with https:// or with a variable such as ${API_URL}.",
  );
  return [];
}

function joined(base: LoweredTemplate, path: LoweredTemplate): LoweredTemplate {
  const template = base.template
    .map((part, index) =>
      typeof part === "string" && index === base.template.length - 1 ? part.replace(/\/+$/, "") : part,
    )
    .filter((part) => part !== "");
  const startsWithSeparator = (parts: Template | undefined): boolean => {
    const [first = "/"] = parts ?? [];
    return typeof first === "string"
      ? /^[/?]/.test(first)
      : "if" in first && startsWithSeparator(first.do) && startsWithSeparator(first.else);
  };
  for (const part of startsWithSeparator(path.template) ? path.template : ["/", ...path.template])
    append(template, part);
  return { template, facts: new Map([...base.facts, ...path.facts]), broken: base.broken || path.broken };
}

function isAbsolute({ template: [first, second] }: LoweredTemplate): boolean {
  if (typeof first !== "object") return /^[a-z][a-z\d+.-]*:\/\//i.test(first ?? "");
  return "env" in first || ("put" in first && second === undefined);
}

/** The start of a url, as far as its origin. Undefined if an argument has a part in that. */
export function originOf(url: Template): Template | undefined {
  const origin: Template = [];
  for (const part of url) {
    if (typeof part === "object" && !("env" in part)) return undefined;
    const end = typeof part === "string" ? part.search(/(?<![:/])\/|\?/) : -1;
    if (typeof part === "string" && end >= 0) return [...origin, `${part.slice(0, end)}/`];
    origin.push(part);
  }
  return origin;
}

/** Where a face's inherited credentials belong, if no `base_url` says so. An inherited check keeps its base's. */
function originOfBase(url: Scalar, settings: Settings, context: ToolContext): Template | undefined {
  if (!settings.homeUrl || !isOwn(url, settings)) return undefined;
  // The base has reported what is wrong with its url, and the face does not use its parameters.
  const template = lowerAbsoluteUrl(settings.homeUrl, { ...partOf(context), used: new Set(), report() {} });
  return template.length === 0 || isArgumentUrl(template) ? undefined : (originOf(template) ?? template);
}

/** A url, under the `base_url` of its settings unless it is absolute. With no url, `base_url` is the address. */
export function lowerUrl(url: Scalar | undefined, settings: Settings, context: ToolContext): LoweredUrl {
  const base = scalarOf(field(settings, "base_url"));
  if (!url) return { template: base ? lowerAbsoluteUrl(base, context) : [], isRelative: true };
  const own = lowerText(url, context);
  if (isAbsolute(own)) {
    // The tool can run without the variables of a base that it does not use.
    const home = base ? lowerAbsoluteUrl(base, partOf(context)) : originOfBase(url, settings, context);
    if (home)
      context.variables.push(
        ...(home ?? []).flatMap((part) =>
          typeof part === "object" && "env" in part
            ? { name: part.env, place: base ?? url, required: false, credential: false }
            : [],
        ),
      );
    return { ...finish(own, url, context), isRelative: false, home };
  }
  if (!base) return { ...(isDamaged(settings) ? { template: [] } : finish(own, url, context)), isRelative: false };
  if (base.spelling.includes("?"))
    context.report(
      "invalid_url",
      base,
      '"base_url" cannot hold a query, as paths are added to it.',
      'Move the query to "params".',
    );
  const isValidBase = !base.spelling.includes("?") && lowerAbsoluteUrl(base, partOf(context)).length > 0;
  if (!isValidBase) return { template: [], isRelative: true };
  return { ...finish(joined(lowerText(base, context), own), url, context), isRelative: true };
}
