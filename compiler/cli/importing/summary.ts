import type { Environment } from "../../../runtime/core/api.js";
import { readVariable } from "../../../runtime/core/environment.js";
import { counted } from "../../../runtime/core/quantities.js";
import type { ToolPlan } from "../../../runtime/plan/project.js";
import { estimateTokens } from "../../emit/token-cost.js";
import type { Definitions } from "../../importing/definitions.js";
import { isWritten, type ProjectUpdate } from "../../importing/project-update.js";
import { oneLine } from "../../importing/prose.js";
import { shownPath } from "../show-diagnostics.js";
import { table } from "../terminal.js";
import { some } from "./warnings.js";

interface Context {
  directory: string;
  folder: string;
  env: Environment;
  dryRun?: boolean | undefined;
  /** Sections that follow the variables. */
  more?: string[];
}

const section = (title: string, rows: string[][]) =>
  rows.length > 0 ? [`${title}\n${table(rows.map((row) => row.map(oneLine)))}`] : [];

function tokensOf(tools: ToolPlan[]): number {
  return tools.reduce(
    (sum, { name, description, parameters }) => sum + estimateTokens({ name, description, parameters }),
    0,
  );
}

function needOf(variable: string, { tools }: ProjectUpdate): string {
  const { length } = tools.filter(({ plan }) =>
    [plan, ...plan.executions].some(({ requires }) => requires?.includes(variable)),
  );
  return length === 0 ? "optional" : length === tools.length ? "required" : `required by ${counted(length, "tool")}`;
}

function fileSections(
  { files, gone, toolsets }: ProjectUpdate,
  { directory, dryRun }: Context,
  source: string,
): string[] {
  const shown = (path: string) => shownPath(directory, path);
  const having = (outcome: string) => files.filter((file) => file.outcome === outcome).map(({ path }) => [shown(path)]);
  const entries = (outcome: string) =>
    toolsets
      .filter((toolset) => toolset.outcome === outcome)
      .map(({ name }) => [`${shown(files.at(-1)?.path ?? "")}: ${name}`]);
  const isFirst = files.every(({ outcome, kind }) => outcome === "created" || kind === "toolsets");
  const written = files
    .filter(isWritten)
    .map(({ outcome, path }) => [dryRun ? `would ${outcome.slice(0, -1)}` : outcome, shown(path)]);
  return [
    ...section("Files", isFirst && !dryRun ? [] : written),
    ...section(`Conflicts: your version is kept. To take the ${source}'s, delete yours and import with --restore`, [
      ...having("conflict"),
      ...entries("conflict"),
    ]),
    ...section("Edited by you and kept, with no conflict", [...having("edited"), ...entries("edited")]),
    ...section("Deleted by you; --restore writes them again", having("deleted")),
    ...section(
      `Gone from the ${source}, but kept. Delete them and import again`,
      gone.map(({ path, key }) => [shown(path), key]),
    ),
  ];
}

function pagingSection({ tools }: ProjectUpdate): string[] {
  const held = tools.filter(({ isPagingHeld }) => isPagingHeld);
  const row = (isPaged: boolean, text: string) => {
    const names = held.filter((tool) => tool.isPaged === isPaged).map(({ plan }) => plan.name);
    return names.length > 0 ? [[`${counted(names.length, "tool")} ${text}`, some(names)]] : [];
  };
  return section(
    "Paging is kept as it was, since it changes results and parameters. To take it, import with --repage and any filters",
    [...row(false, "could be paged"), ...row(true, "would be paged otherwise, or not at all")],
  );
}

export function importSummary(
  update: ProjectUpdate,
  { variables, keys, terms }: Definitions,
  context: Context,
): string {
  const { tools, skipped, toolsets, files } = update;
  const counts = ["created", "updated", "unchanged"]
    .map((outcome) => [files.filter((file) => file.kind === "tool" && file.outcome === outcome).length, outcome])
    .filter(([count]) => count !== 0)
    .map((pair) => pair.join(" "));
  const filtered = keys.size - tools.length - skipped.length;
  if (skipped.length > 0) counts.push(`${skipped.length} skipped`);
  if (filtered > 0) counts.push(`${filtered} filtered out`);
  const outcome = `${tools.length} of ${keys.size} ${terms.part}${keys.size === 1 ? "" : "s"} into ${shownPath(context.directory, context.folder)}${counts.length > 0 ? ` (${counts.join(", ")})` : ""}`;
  return [
    ...section(
      "Toolsets",
      toolsets.map(({ name, tools: held }) => [
        name,
        counted(held.length, "tool"),
        `~${counted(tokensOf(held), "token")}`,
      ]),
    ),
    ...section(
      "Variables, for .env",
      variables.map(({ name, about }) => [name, readVariable(context.env, name) ? "set" : needOf(name, update), about]),
    ),
    ...(context.more ?? []),
    ...section(
      "Skipped",
      skipped.map(({ key, reason }) => [key, reason]),
    ),
    ...fileSections(update, context, terms.source),
    ...pagingSection(update),
    context.dryRun ? `Would import ${outcome}. Nothing was written.` : `Imported ${outcome}.`,
  ].join("\n\n");
}
