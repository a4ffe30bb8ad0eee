// A project with one tool, through which the server of a folder is asked before the folder has any.
import { parseDocument } from "yaml";
import { asRecord } from "../importing/values.js";
import { TOOLSET_FILES } from "../project/analyze.js";
import { type Content, compileFiles, isServicePath, type Sources } from "../project/definition-tree.js";
import { decodeFile } from "../source/decode.js";

export const ASKING_TOOL = "hermes_compile_import";

/** A YAML file's top level. One that cannot be read has none; compiling it says why. */
export function settingsIn(content: Content | undefined) {
  const document = parseDocument(decodeFile(content ?? "").text, { merge: true, logLevel: "silent" });
  return document.errors.length > 0 ? {} : asRecord(document.toJS({ maxAliasCount: -1 }));
}

/** It has the project's policy and little else, so that a fault elsewhere stops no import. */
export function askingProject(sources: Sources, folder: string): Sources {
  const servicesAbove = (path: string) =>
    Object.keys(sources).filter((other) => isServicePath(other) && path.startsWith(other.replace(/[^/]*$/, "")));
  const path = `${folder}/${ASKING_TOOL}.yaml`;
  const logins = servicesAbove(path).flatMap((service) => asRecord(settingsIn(sources[service]).auth).tool ?? []);
  const loginFiles = (logins.length > 0 ? compileFiles(sources) : [])
    .flatMap(({ tools }) => tools.filter(({ plan }) => logins.includes(plan.name)))
    .map(({ place }) => place.file.path);
  const kept = [...loginFiles, ...[path, ...loginFiles].flatMap(servicesAbove)];
  const { policy, context } = settingsIn(TOOLSET_FILES.map((file) => sources[file]).find(Boolean));
  return {
    ...Object.fromEntries(kept.map((file) => [file, sources[file] as Content])),
    "toolsets.yaml": JSON.stringify({ policy, context }),
    [path]: `{ name: ${ASKING_TOOL}, description: Lists the tools., execution: { type: mcp, tool: none } }`,
  };
}
