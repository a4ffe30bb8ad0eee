// `check --live` for SQL tools: what their databases say, as diagnostics.
import { propertiesOf, typesOf } from "../../runtime/arguments/schema-shape.js";
import type { Arguments, JsonSchema } from "../../runtime/core/api.js";
import { missingVariables } from "../../runtime/core/environment.js";
import { compact, type Fields, isRecord } from "../../runtime/core/json/value.js";
import type { Template, ToolPlan } from "../../runtime/plan/project.js";
import type { SqlPlan } from "../../runtime/plan/sql.js";
import type { Inspection, OpenRegistry, Refusal } from "../../runtime/tooling/index.js";
import type { Report } from "../diagnostics/reporter.js";
import type { Settings } from "../lower/context/tool-context.js";
import type { LoweredTool } from "../lower/tool.js";
import { alternativesOf } from "../lower/tool-source.js";
import { entryOf, field, scalarsOf } from "../source/nodes.js";
import { placeOf } from "./refusal-place.js";
import { resultSchema, vanishedColumns } from "./row-schema.js";
import { sampleArguments } from "./sample-arguments.js";

export interface LiveOutcome {
  /** The tools that a database was asked about. */
  checked: number;
  /** For each of those whose result is its rows. */
  schemas: Map<LoweredTool, Fields>;
}

function describeCase(args: Arguments): string {
  const given = Object.entries(compact(args)).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  const absent = Object.keys(args).filter((name) => args[name] === undefined);
  return [given.length > 0 && `with ${given.join(", ")}`, absent.length > 0 && `without ${absent.join(", ")}`]
    .filter(Boolean)
    .join(" and ");
}

/** A pin that reads the context may have any value that its parameter allows, but always has one. */
function samplesOf({ parameters, pinned }: ToolPlan, templates: readonly Template[]): Arguments[] {
  const open = Object.keys(pinned?.templates ?? {});
  const fixed = Object.entries(pinned?.args ?? {}).filter(([name]) => !open.includes(name));
  const theirs = Object.entries(propertiesOf(pinned?.parameters ?? {})).filter(([name]) => open.includes(name));
  const properties = { ...propertiesOf(parameters), ...Object.fromEntries(theirs) };
  const schema = { properties, required: [...(parameters.required ?? []), ...open] };
  return sampleArguments(schema, templates).map((args) => ({ ...args, ...Object.fromEntries(fixed) }));
}

/** The paths of the list parameters. */
function listsIn(schema: JsonSchema): string[][] {
  return Object.entries(propertiesOf(schema)).flatMap(([name, inner]) =>
    typesOf(inner).includes("array") ? [[name]] : listsIn(inner).map((path) => [name, ...path]),
  );
}

/** The fix, if all that were refused lack the items of one list. Forms with items are tried first, so they passed. */
function emptyListHint(refusals: Refusal[], parameters: JsonSchema): string | undefined {
  for (const path of listsIn(parameters)) {
    if (!refusals.every(({ args }) => Object.hasOwn(args, path[0] as string))) continue;
    const values = refusals.map(({ args }) =>
      path.reduce<unknown>((value, key) => (isRecord(value) ? value[key] : undefined), args),
    );
    if (values.some((value) => Array.isArray(value) && value.length > 0)) continue;
    const name = path.join(".");
    return `It is valid only when "${name}" has items. Give it "minItems: 1" and "required: true", or wrap its clause in {{#if ${name}}}.`;
  }
  return undefined;
}

function reportRefusals(
  { engine, refusals }: Inspection,
  settings: Settings,
  parameters: JsonSchema,
  report: Report,
): void {
  const query = field(settings, "query");
  const texts = scalarsOf(query?.kind === "map" ? field(query, engine) : query);
  const distinct = new Map<string, Refusal>(refusals.map((one) => [`${one.index} ${one.message}`, one]));
  for (const refusal of distinct.values()) {
    const [text, when] = [texts[refusal.index], describeCase(refusal.args)];
    const ofStatement = refusals.filter(({ index }) => index === refusal.index);
    const hint =
      emptyListHint(ofStatement, parameters) ??
      refusal.hint ??
      "Correct the query, or bring the database's tables up to date.";
    const message = `The database refuses this query: ${refusal.message}`;
    report(
      "query_refused",
      text ? placeOf(refusal, text) : settings.key,
      message,
      when ? `${hint} It was tried ${when}.` : hint,
    );
  }
}

class SqlCheck {
  readonly outcome: LiveOutcome = { checked: 0, schemas: new Map() };
  /** By their settings. What is wrong with a database is said once, and one that is down is tried once. */
  readonly #databases = new Map<string, { isUsable: boolean }>();

  constructor(
    readonly opened: OpenRegistry,
    readonly report: Report,
    readonly isUpdating: boolean,
  ) {}

  async #inspect({ plan: tool }: LoweredTool, plan: SqlPlan, settings: Settings): Promise<Inspection | undefined> {
    const key = JSON.stringify([plan.database, plan.tls]);
    const known = this.#databases.get(key);
    if (known && !known.isUsable) return undefined;
    const place = entryOf(settings, "database")?.key ?? settings.key;
    const missing = missingVariables(this.opened.env, plan.requires).join(" and ");
    const templates = plan.statements.concat(...Object.values(plan.byEngine ?? {}));
    const samples = samplesOf(tool, templates);
    const found = missing ? undefined : await this.opened.inspectSql(tool.name, plan, samples);
    this.#databases.set(key, { isUsable: typeof found === "object" });
    if (typeof found === "object") {
      const hint = "Use a role that has only the rights that these tools need.";
      if (found.isSuperuser && !known)
        this.report(
          "superuser_role",
          place,
          "This role is a superuser, which can reach the server's files even in a read-only tool.",
          hint,
        );
      return found;
    }
    if (found === undefined)
      this.report(
        "not_checked_live",
        place,
        `The queries on this database were not checked, as it needs ${missing}.`,
        `Set ${missing}.`,
      );
    else
      this.report(
        "database_unreachable",
        place,
        `The database could not be asked. ${found}`,
        "Check its address, and that it is running.",
      );
    return undefined;
  }

  async check(tool: LoweredTool): Promise<void> {
    const { executions, outputSchema } = tool.plan;
    const forms: Inspection["columns"] = [];
    let [isChecked, isTyped] = [false, true];
    for (const [index, plan] of executions.entries()) {
      const settings = plan.type === "sql" && alternativesOf(tool.source)[index];
      const found = settings ? await this.#inspect(tool, plan, settings) : undefined;
      if (settings && found) reportRefusals(found, settings, tool.plan.parameters, this.report);
      isChecked ||= found !== undefined;
      isTyped &&= Boolean(found?.columns.length) && !found?.refusals.length && !plan.output?.transform;
      forms.push(...(found?.columns ?? []));
    }
    if (isChecked) this.outcome.checked++;
    if (!isTyped) return;
    const writes = executions.every((plan) => plan.type === "sql" && plan.writes);
    // A face that keeps its base's query has the base's schema.
    if (field(tool.source.written, "execution"))
      this.outcome.schemas.set(tool, resultSchema(forms, writes, outputSchema));
    const gone = vanishedColumns(outputSchema, forms);
    if (gone.length > 0 && !this.isUpdating)
      this.report(
        "stale_schema",
        entryOf(field(alternativesOf(tool.source)[0], "output"), "schema")?.key ?? tool.place,
        `The schema has columns that the query does not give: ${gone.join(", ")}.`,
        'Run "hermes-compile check --live --update".',
      );
  }
}

export async function checkSqlTools(
  tools: Iterable<LoweredTool>,
  opened: OpenRegistry,
  report: Report,
  isUpdating: boolean,
): Promise<LiveOutcome> {
  const check = new SqlCheck(opened, report, isUpdating);
  for (const tool of tools) await check.check(tool);
  return check.outcome;
}
