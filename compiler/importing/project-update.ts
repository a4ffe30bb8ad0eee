// Decides what an import changes in a project, given the files that are there.
import type { ToolPlan } from "../../runtime/plan/project.js";
import { TOOLSET_FILES } from "../project/analyze.js";
import { compileFiles, type Sources } from "../project/definition-tree.js";
import { decodeFile } from "../source/decode.js";
import type { FileKind } from "../validate/meta-schemas.js";
import type { Definitions, EarlierFile, ImportedTool, Skipped } from "./definitions.js";
import { ImportError } from "./errors.js";
import { prefixOf } from "./names.js";
import { fingerprint, type ImportRecord, type Outcome, outcomeOf, withArrived } from "./record.js";
import { type Member, toolsetsOf } from "./toolsets.js";
import { toolsetFingerprints, updateToolsets } from "./toolsets-file.js";

export interface FileUpdate {
  path: string;
  kind: FileKind;
  text: string;
  outcome: Outcome;
}

export interface ProjectUpdate {
  files: FileUpdate[];
  /** Files whose operation the document no longer has. They stay, as other tools or code may use them. */
  gone: { path: string; key: string }[];
  skipped: Skipped[];
  tools: ImportedTool[];
  toolsets: { name: string; outcome: Outcome; tools: ToolPlan[] }[];
  record: ImportRecord;
}

export interface Project {
  sources: Sources;
  record: ImportRecord;
}

export const isWritten = ({ outcome }: { outcome: Outcome }) => outcome === "created" || outcome === "updated";

const toolsetsPathOf = (sources: Sources) =>
  TOOLSET_FILES.find((candidate) => sources[candidate] !== undefined) ?? "toolsets.yaml";

/** What an interrupted import got to write into `folder` must not pass for the user's edits. */
export function afterInterruption({ sources, record }: Project, pending: ImportRecord, folder: string): Project {
  const files = new Map(
    [...pending.files.keys()].map((file) => [file, fingerprint(sources[`${folder}/${file}`] ?? "")]),
  );
  const toolsets = toolsetFingerprints(decodeFile(sources[toolsetsPathOf(sources)] ?? "").text);
  return { sources, record: withArrived(record, pending, { files, toolsets }) };
}

export function earlierFileOf({ sources, record }: Project, folder: string, tool: string): EarlierFile {
  const present = sources[`${folder}/${tool}.yaml`];
  return {
    text: present === undefined ? undefined : decodeFile(present).text,
    written: record.files.get(`${tool}.yaml`),
    isUnpaged: record.unpaged.includes(tool),
  };
}

/** Two titles can give one name, and the earlier API's tools and credentials would then go to the new server. */
function isOfAnotherApi({ operations }: ImportRecord, { keys }: Definitions): boolean {
  return operations.size > 0 && ![...operations.keys()].some((key) => keys.has(key));
}

export function updateProject(
  { sources, record: earlier }: Project,
  definitions: Definitions,
  { name, isNamedByUser, restore }: { name: string; isNamedByUser: boolean; restore?: boolean | undefined },
): ProjectUpdate {
  if (!isNamedByUser && isOfAnotherApi(earlier, definitions))
    throw new ImportError(
      `definitions/${name} holds an import with none of this ${definitions.terms.source}'s ${definitions.terms.part}s, so nothing was written. Choose another folder with --name or, if it is the same API, state --name ${name}.`,
    );
  const prefix = prefixOf(name);
  const pathOf = (file: string) => `definitions/${name}/${file}`;
  const record = {
    ...earlier,
    operations: new Map(earlier.operations),
    files: new Map(earlier.files),
    listed: new Map([
      ...[...earlier.listed].filter(([key]) => definitions.untouched?.has(key)),
      ...(definitions.listed ?? []),
    ]),
  };
  const isUntouched = (file: string) => fingerprint(sources[pathOf(file)] ?? "") === earlier.files.get(file);
  const files: FileUpdate[] = [];

  function place(file: string, kind: FileKind, text: string, mayRestore: boolean | undefined): Outcome {
    const present = sources[pathOf(file)];
    const found = outcomeOf(
      fingerprint(text),
      earlier.files.get(file),
      present === undefined ? undefined : fingerprint(present),
    );
    const outcome = found === "deleted" && mayRestore ? "created" : found;
    // A conflict keeps the old fingerprint, so that it is reported until it is settled.
    if (outcome !== "conflict") record.files.set(file, fingerprint(text));
    files.push({ path: pathOf(file), kind, text, outcome });
    return outcome;
  }

  const { serviceText, terms } = definitions;
  if (serviceText && place("_service.yaml", "service", serviceText, true) === "conflict" && earlier.files.size === 0) {
    // Without a record, files that match the document show that the folder is an earlier import all the same.
    const isOurs = definitions.tools.some(
      ({ plan, text }) => fingerprint(sources[pathOf(`${plan.name}.yaml`)] ?? "") === fingerprint(text),
    );
    if (!isOurs)
      throw new ImportError(
        `${pathOf("_service.yaml")} was not written by an import, and its settings would apply to the new tools. Choose another folder with --name.`,
      );
  }

  // The tools that will not be replaced: the user's own, those edited, and those that this import has no text for.
  const replaced = new Set(
    definitions.tools
      .map(({ plan }) => `${plan.name}.yaml`)
      .filter(isUntouched)
      .map(pathOf),
  );
  const staying = compileFiles(
    Object.fromEntries(Object.entries(sources).filter(([path]) => !replaced.has(path))),
  ).flatMap((file) => file.tools);
  const holders = new Map(staying.map((tool) => [tool.plan.name, tool]));
  const [tools, skipped] = [[] as ImportedTool[], [...definitions.skipped]];
  const members: (Member & { plan: ToolPlan })[] = [];
  const join = (plan: ToolPlan, toolsets: string[]) =>
    members.push({ plan, name: plan.name, toolset: plan.toolset, toolsets, readOnly: plan.readOnly === true });

  for (const tool of definitions.tools) {
    const file = `${tool.plan.name}.yaml`;
    const holder = holders.get(tool.plan.name);
    const isElsewhere = holder !== undefined && holder.place.file.path !== pathOf(file);
    if (isElsewhere && !earlier.files.has(file)) {
      skipped.push({ key: tool.key, reason: `${holder.place.file.path} already defines ${tool.plan.name}` });
      continue;
    }
    const outcome = place(file, "tool", tool.text, restore && !isElsewhere);
    record.operations.set(tool.key, tool.plan.name);
    // What the server has changed is not reviewed until the file has it.
    const reviewed = outcome === "conflict" && earlier.listed.get(tool.key);
    if (reviewed) record.listed.set(tool.key, reviewed);
    tools.push(tool);
    const plan = isWritten({ outcome }) || outcome === "unchanged" ? tool.plan : holder?.plan;
    if (plan) join(plan, tool.toolsets);
  }
  if (tools.length === 0)
    throw new ImportError(
      `No ${terms.part} can be imported: ${skipped.at(-1)?.reason}. Choose another name with --name.`,
    );

  const gone: ProjectUpdate["gone"] = [];
  const imported = new Map(tools.map(({ key, plan }) => [plan.name, key]));
  for (const [key, tool] of earlier.operations) {
    if (imported.get(tool) === key) continue;
    // That the user deleted it must not be forgotten.
    if (definitions.untouched?.has(key) && !holders.has(tool)) continue;
    const holder = imported.has(tool) ? undefined : holders.get(tool);
    const reviewed = holder && earlier.listed.get(key);
    if (reviewed) record.listed.set(key, reviewed);
    if (holder) join(holder.plan, []);
    else record.operations.delete(key);
    if (holder && !definitions.keys.has(key)) gone.push({ path: holder.place.file.path, key });
    if (!holder && !imported.has(tool)) record.files.delete(`${tool}.yaml`);
  }

  const path = toolsetsPathOf(sources);
  const current = decodeFile(sources[path] ?? "").text;
  const wanted = toolsetsOf(members, definitions, prefix);
  const { text, outcomes, fingerprints } = updateToolsets(path, current, wanted, earlier.toolsets);
  files.push({
    path,
    kind: "toolsets",
    text,
    outcome: sources[path] === undefined ? "created" : text === current ? "unchanged" : "updated",
  });
  const holds = (toolset: string) => (member: Member) =>
    toolset === prefix ||
    member.toolset === toolset ||
    member.toolsets.includes(toolset) ||
    (member.readOnly && toolset === `${prefix}_read_only`);
  const toolsets = [...outcomes].map(([toolset, outcome]) => ({
    name: toolset,
    outcome,
    tools: members.filter(holds(toolset)).map(({ plan }) => plan),
  }));
  const unpaged = tools.filter(({ isPagingHeld, isPaged }) => isPagingHeld && !isPaged).map(({ plan }) => plan.name);
  return { files, gone, skipped, tools, toolsets, record: { ...record, toolsets: fingerprints, unpaged } };
}
