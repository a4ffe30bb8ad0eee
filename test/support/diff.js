import { eachChange } from "../../dist/compiler/diff/changes.js";
import { compareProjects } from "../../dist/compiler/diff/compare.js";
import { analyze } from "../../dist/compiler/project/analyze.js";
import { sourcesOf } from "./project.js";

export function compiled(files) {
  const analysis = analyze(sourcesOf(files));
  if (analysis.project) return analysis;
  const errors = analysis.diagnostics.filter(({ severity }) => severity === "error");
  throw new Error(`The test's project does not compile: ${JSON.stringify(errors, null, 2)}`);
}

export const findingsBetween = (before, after) => compareProjects(compiled(before), compiled(after));
export const changesBetween = (before, after) => eachChange(findingsBetween(before, after));
