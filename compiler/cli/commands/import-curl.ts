import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { readVariable } from "../../../runtime/core/environment.js";
import { type CurlImport, importCurl } from "../../curl/import-curl.js";
import { oneLine } from "../../importing/prose.js";
import { decodeFile } from "../../source/decode.js";
import { schemaComment } from "../editor-schemas.js";
import { projectEnvironment } from "../env-file.js";
import type { EnvOptions } from "../options.js";
import { readProjectFiles } from "../project-files.js";
import { shownPath } from "../show-diagnostics.js";
import { print, table, tell, UserError, warn } from "../terminal.js";
import { writeIfAbsent } from "../write-files.js";

interface CurlOptions extends EnvOptions {
  dryRun?: boolean;
}

function nextStep({ required }: CurlImport, name: string, unset: string[], directory: string): string {
  const flag = directory === process.cwd() ? "" : ` -C ${shownPath(directory, ".")}`;
  const call = `hermes-compile${flag} call ${[name, ...required.map((parameter) => `${parameter}=...`)].join(" ")}`;
  return `\nNext: ${unset.length > 0 ? `set ${unset.join(", ")}, then ` : ""}run "${call} --record" to try it and save the call as a test.`;
}

export async function importCommand(options: CurlOptions, command: string, name: string): Promise<void> {
  const { directory, dryRun } = options;
  const env = projectEnvironment(options);
  const text = command === "-" ? decodeFile(await buffer(process.stdin)).text : command;
  const imported = importCurl(text, name, readProjectFiles(directory).sources);
  const { path, notes, variables } = imported;
  const shown = shownPath(directory, path);
  if (!dryRun && !writeIfAbsent(join(directory, path), schemaComment(directory, path, "tool") + imported.text))
    throw new UserError(`${shown} already exists. Choose another name.`);
  for (const note of notes) warn(`${name}: ${note}.`);
  if (dryRun) print(imported.text);
  const rows = variables.map((variable) => [
    variable.name,
    readVariable(env, variable.name) ? "set" : "required",
    oneLine(variable.about),
  ]);
  if (rows.length > 0) print(`Variables, for .env\n${table(rows)}\n`);
  print(dryRun ? `Would import ${name} into ${shown}. Nothing was written.` : `Imported ${name} into ${shown}.`);
  const unset = variables.map((variable) => variable.name).filter((variable) => !readVariable(env, variable));
  if (!dryRun) tell(nextStep(imported, name, unset, directory));
}
