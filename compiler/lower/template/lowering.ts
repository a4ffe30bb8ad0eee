import { asSchema, typesOf } from "../../../runtime/arguments/schema-shape.js";
import { suggest } from "../../../runtime/core/names.js";
import type { Template, TemplatePart } from "../../../runtime/plan/project.js";
import { CATALOGUE } from "../../diagnostics/catalogue.js";
import type { Place } from "../../diagnostics/source-file.js";
import { SOURCE_LIMITS } from "../../source/limits.js";
import type { Scalar } from "../../source/nodes.js";
import { PlaceWithin } from "../../source/scalar-place.js";
import { reportTooDeep } from "../../source/tree-builder.js";
import { checkPastedText } from "../checks/pasted-text.js";
import type { ToolContext } from "../context/tool-context.js";
import { lowerApplication, lowerOperand, type OperandScope } from "./operands.js";
import { append, CONTEXT_PLACEHOLDER, readPlainText, WHOLE_SHORTHAND, warnOfBareVariables } from "./plain-text.js";
import { type Loop, type Reference, resolveName } from "./references.js";
import { type Application, type Block, offsetFinder, type Program, parseTemplate } from "./syntax.js";

/** Where a template stands. `plain` text reads variables and nothing else. */
export type Position = "url" | "query" | "header" | "body" | "local" | "sql" | "description" | "plain";

export interface Facts {
  place: Place;
  /** For a placeholder: what it reads, with `optional` holding only what no `#if` guards. */
  reference?: Reference;
}

export interface LoweredTemplate {
  template: Template;
  facts: Map<TemplatePart, Facts>;
  /** Whether anything in it was an error, in which case further checks would only add noise. */
  broken: boolean;
}

interface Surroundings {
  loops: readonly Loop[];
  /** The paths that an enclosing block has found present. */
  guarded: readonly string[];
  depth: number;
}

class Lowering {
  readonly facts = new Map<TemplatePart, Facts>();
  #offsetOf?: ReturnType<typeof offsetFinder>;

  constructor(
    readonly scalar: Scalar,
    readonly position: Position,
    readonly context: ToolContext,
    readonly credential: boolean,
  ) {}

  #offset(position: hbs.AST.Position): number {
    this.#offsetOf ??= offsetFinder(this.scalar.spelling);
    return this.#offsetOf(position);
  }

  readonly #placeOf = ({ loc }: hbs.AST.Node): Place =>
    new PlaceWithin(this.scalar, this.#offset(loc.start), this.#offset(loc.end));

  #scope({ loops }: Surroundings): OperandScope {
    return {
      context: this.context,
      loops,
      inDescription: this.position === "description",
      inSql: this.position === "sql",
      placeOf: this.#placeOf,
    };
  }

  #placeholder(reference: Reference, place: Place, { guarded }: Surroundings): TemplatePart {
    const part = { put: reference.operand };
    this.facts.set(part, {
      place,
      reference: { ...reference, optional: reference.optional.filter((path) => !guarded.includes(path)) },
    });
    return part;
  }

  #shorthand(path: string, place: Place, around: Surroundings): TemplatePart {
    const parts = path.split(".");
    // PostgreSQL writes an array, or a path into JSON, as '{name}'.
    const isSqlText = () =>
      !this.context.parameters.entries.has(parts[0] ?? "") || this.scalar.spelling.includes(`'{${path}}'`);
    if (this.position === "sql" && isSqlText()) return `{${path}}`;
    if ((this.position !== "body" && this.position !== "local") || WHOLE_SHORTHAND.test(this.scalar.spelling)) {
      const reference = resolveName(
        { parts, depth: 0, data: false },
        around.loops,
        place,
        this.context,
        ` For literal braces, write \\{${path}}.`,
      );
      return this.#placeholder(reference, place, around);
    }
    if (this.context.parameters.entries.has(parts[0] ?? "")) {
      this.context.report(
        "literal_braces",
        place,
        `{${path}} is sent as it is, because it stands inside longer ${this.position === "body" ? "body " : ""}text.`,
        `Write {{${path}}} for the argument, or \\{${path}} to keep the braces.`,
      );
    }
    return `{${path}}`;
  }

  /** A name in capitals may well be both, with the variable as the parameter's fallback. */
  #warnIfParameter(name: string, place: Place): void {
    const { parameters, used, report } = this.context;
    if (!parameters.entries.has(name) || name === name.toUpperCase()) return;
    used.add(name);
    report(
      "parameter_as_variable",
      place,
      `This reads the environment variable ${name}, not the parameter.`,
      `Write {{${name}}} for the argument.`,
    );
  }

  /** Handlebars reads a third pair of braces as "do not escape HTML", which means nothing here. */
  #warnOfTripleBraces({ loc }: hbs.AST.Node, place: Place): void {
    const written = this.scalar.spelling.slice(this.#offset(loc.start), this.#offset(loc.end));
    const inner = /^\{\{~?\{(.*)\}~?\}\}$/s.exec(written)?.[1]?.trim();
    if (inner === undefined) return;
    this.context.report(
      "triple_braces",
      place,
      `${written} is the same as {{${inner}}}: no brace is sent.`,
      `For braces around the value, write { {{~${inner}~}} }, where each ~ removes the space beside it. Otherwise write {{${inner}}}.`,
    );
  }

  text(text: string, offset: number, into: Template, around: Surroundings): void {
    const hasShorthand = this.position !== "description" && this.position !== "plain";
    const { report } = this.context;
    const placeOf = (from: number, to: number) => new PlaceWithin(this.scalar, offset + from, offset + to);
    if (this.position === "header" || this.credential) warnOfBareVariables(text, { report, placeOf });
    readPlainText(text, into, {
      report,
      placeOf,
      shorthand: hasShorthand ? (path, place) => this.#shorthand(path, place, around) : undefined,
      variable: (name, fallback, place) => {
        const part = fallback === undefined ? { env: name } : { env: name, fallback };
        if (hasShorthand) this.#warnIfParameter(name, place);
        this.context.variables.push({ name, place, required: fallback === undefined, credential: this.credential });
        this.facts.set(part, { place });
        return part;
      },
    });
  }

  #block(block: Block, around: Surroundings): TemplatePart {
    const { report } = this.context;
    const name = String(block.path.original);
    const [subject] = block.params;
    if (!["if", "unless", "each"].includes(name)) {
      report(
        "unknown_helper",
        this.#placeOf(block.path),
        `Unknown block "#${name}".`,
        suggest(name, ["if", "unless", "each"], "blocks"),
      );
      return "";
    }
    if (!subject || block.params.length > 1 || block.hash) {
      report(
        "helper_misuse",
        this.#placeOf(block.path),
        `#${name} takes exactly one value.`,
        `Write {{#${name} name}}; to compare, {{#if (eq name 'value')}}.`,
      );
      return "";
    }
    const reference = lowerOperand(subject, this.#scope(around));
    const inner = { ...around, depth: around.depth + 1 };
    const proven = { ...inner, guarded: [...around.guarded, ...reference.proves] };
    const [whenTrue, whenFalse] = name === "unless" ? [block.inverse, block.program] : [block.program, block.inverse];
    const otherwise = whenFalse ? { else: this.program(whenFalse, inner) } : {};
    if (name === "each") {
      const types = typesOf(reference.schema);
      if (types.length > 0 && !types.includes("array") && !types.includes("object"))
        report(
          "helper_misuse",
          this.#placeOf(subject),
          `#each needs an array or an object, and this has type ${types.join(" or ")}.`,
          'Give the parameter "type: array", or use #if.',
        );
      const loop = {
        item: asSchema(reference.schema.items ?? reference.schema.additionalProperties),
        names: whenTrue?.blockParams ?? [],
      };
      return {
        each: reference.operand,
        do: whenTrue ? this.program(whenTrue, { ...proven, loops: [...around.loops, loop] }) : [],
        ...otherwise,
      };
    }
    return { if: reference.operand, ...(whenTrue && { do: this.program(whenTrue, proven) }), ...otherwise };
  }

  program({ body }: Program, around: Surroundings): Template {
    const template: Template = [];
    for (const statement of body) {
      const place = this.#placeOf(statement);
      if (around.depth > SOURCE_LIMITS.nesting) reportTooDeep(place, this.context.report);
      else if (statement.type === "ContentStatement") {
        const { value } = statement as hbs.AST.ContentStatement;
        // Handlebars trims text around blocks and escapes, so its own position may be a little early.
        const reported = this.#offset(statement.loc.start);
        this.text(value, Math.max(reported, this.scalar.spelling.indexOf(value, reported)), template, around);
      } else if (statement.type === "MustacheStatement") {
        this.#warnOfTripleBraces(statement, place);
        append(
          template,
          this.#placeholder(lowerApplication(statement as Application, this.#scope(around)), place, around),
        );
      } else if (statement.type === "BlockStatement") append(template, this.#block(statement as Block, around));
      else if (statement.type !== "CommentStatement") {
        this.context.report(
          "template_syntax",
          place,
          "Partials and decorators are not supported.",
          "Use a YAML anchor to share text.",
        );
      }
    }
    return template;
  }
}

/** Parses one string into a plan. `credential` marks its variables as secret. */
export function lowerTemplate(
  scalar: Scalar,
  position: Position,
  context: ToolContext,
  credential = false,
): LoweredTemplate {
  let broken = false;
  const report: ToolContext["report"] = (code, ...details) => {
    broken ||= CATALOGUE[code] === "error";
    context.report(code, ...details);
  };
  const lowering = new Lowering(scalar, position, { ...context, report }, credential);
  if (position !== "description" && (position !== "plain" || credential))
    checkPastedText(scalar, position, credential, context);
  if (position === "plain" && CONTEXT_PLACEHOLDER.test(scalar.spelling))
    report(
      "misplaced_context",
      scalar,
      "The context cannot be used here.",
      context.contextRefusal ?? "This text reads variables only.",
    );
  const outermost = { loops: [], guarded: [], depth: 0 };
  let template: Template = [];
  if (position === "plain" || !scalar.spelling.includes("{{")) lowering.text(scalar.spelling, 0, template, outermost);
  else {
    const program = parseTemplate(scalar, report);
    if (program) template = lowering.program(program, outermost);
  }
  return { template, facts: lowering.facts, broken };
}
