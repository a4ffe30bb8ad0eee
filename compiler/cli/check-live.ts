import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Fields } from "../../runtime/core/json/value.js";
import type { ProjectPlan } from "../../runtime/plan/project.js";
import type { Remark } from "../diagnostics/diagnostic.js";
import { Reporter } from "../diagnostics/reporter.js";
import { ImportError } from "../importing/errors.js";
import { RECORD_FILE, readRecord } from "../importing/record.js";
import { checkMcpTools } from "../live/check-mcp.js";
import { checkSqlTools } from "../live/check-sql.js";
import { editsStating } from "../live/row-schema.js";
import type { LoweredTool } from "../lower/tool.js";
import { analyze } from "../project/analyze.js";
import { encodeLike } from "../source/encode.js";
import { applyEdits, type Edit } from "../source/file-edit.js";
import { openRegistry } from "./open-project.js";
import type { EnvOptions } from "./options.js";
import { readProjectFiles } from "./project-files.js";
import { tell, UserError } from "./terminal.js";
import { writeAtomically } from "./write-files.js";

type Sources = Record<string, Uint8Array>;
type Tools = ReadonlyMap<string, LoweredTool>;

function writeSchemas(schemas: Map<LoweredTool, Fields>, tools: Tools, sources: Sources, directory: string): void {
  const files = new Map<string, { text: string; edits: Edit[] }>();
  for (const [{ source }, schema] of schemas) {
    const { path, text } = source.written.file;
    files.set(path, { text, edits: [...(files.get(path)?.edits ?? []), ...editsStating(schema, source.written)] });
  }
  const edited = [...files].map(
    ([path, { text, edits }]) => [path, encodeLike(sources[path] as Uint8Array, applyEdits(text, edits))] as const,
  );
  const after = analyze({ ...sources, ...Object.fromEntries(edited) }).tools;
  const changed = new Set<string>();
  for (const { plan, source } of tools.values()) {
    const { outputSchema, ...rest } = after?.get(plan.name)?.plan ?? {};
    if (JSON.stringify(rest) !== JSON.stringify({ ...plan, outputSchema: undefined }))
      throw new UserError('The schemas could not be added, so no file was changed. An "output" may be an alias.');
    if (JSON.stringify(outputSchema) !== JSON.stringify(plan.outputSchema)) changed.add(source.written.file.path);
  }
  const now = readProjectFiles(directory).sources;
  const writes = edited.filter(([path]) => changed.has(path));
  for (const [path] of writes)
    if (Buffer.compare(now[path] ?? new Uint8Array(), sources[path] as Uint8Array) !== 0)
      throw new UserError(`${path} changed while the database was asked, so no file was changed. Run this again.`);
  writeAtomically(writes.map(([path, content]) => [join(directory, path), content]));
  for (const [path] of writes) tell(`Updated ${path}`);
}

function recordIn(directory: string, folder: string) {
  const path = `${folder}/${RECORD_FILE}`;
  try {
    return readRecord(existsSync(join(directory, path)) ? readFileSync(join(directory, path)) : undefined, path);
  } catch (thrown) {
    throw thrown instanceof ImportError ? new UserError(thrown.message) : thrown;
  }
}

export async function checkLive(
  { project, tools, sources }: { project: ProjectPlan; tools: Tools; sources: Sources },
  options: EnvOptions & { update?: boolean },
): Promise<{ checked: number; diagnostics: Remark[] }> {
  const { diagnostics, report } = new Reporter();
  const opened = await openRegistry(project, options);
  try {
    const sql = await checkSqlTools(tools.values(), opened, report, options.update === true);
    const mcp = await checkMcpTools(tools.values(), opened, report, (folder) => recordIn(options.directory, folder));
    if (options.update) writeSchemas(sql.schemas, tools, sources, options.directory);
    return { checked: sql.checked + mcp.checked.size, diagnostics: [...diagnostics, ...mcp.notes] };
  } finally {
    await opened.registry.close();
  }
}
