import { join } from "node:path";
import { counted } from "../../../runtime/core/quantities.js";
import { printable } from "../../diagnostics/render.js";
import type { FileCache } from "../../project/analyze.js";
import { doubtsAbout } from "../../testing/doubts.js";
import { withTestEntries } from "../../testing/edit-project.js";
import type { Opener } from "../../testing/run-test.js";
import type { TestCase } from "../../testing/test-case.js";
import { updateOf } from "../../testing/update.js";
import { compileInMemory } from "../open-project.js";
import { readProjectFiles } from "../project-files.js";
import { showDiagnostics } from "../show-diagnostics.js";
import { tell } from "../terminal.js";
import { writeAtomically } from "../write-files.js";

const BROKEN = 'the transform seems to be wrong. If its result is right, write "expect" yourself';
const UNSAFE = "its file could not be edited safely. It may be too large, or share the value through an anchor";

/** Rewrites each `expect` that the test's own replies no longer give. Gives how many could not be. */
export async function updateTests(tests: readonly TestCase[], directory: string, open: Opener): Promise<number> {
  const { project, tools, warnings } = compileInMemory(directory);
  const cache: FileCache = new Map();
  let [updated, failed] = [0, 0];
  for (const test of tests) {
    const update = await updateOf(test, project, open);
    if (!update) continue;
    const title = printable(`${test.tool.name} > ${test.name}`);
    const doubts = doubtsAbout(tools.get(test.tool.name), warnings);
    const edited =
      update.isSuspect || doubts.length > 0
        ? undefined
        : withTestEntries(readProjectFiles(directory).sources, test.tool.name, test.index, update.entries, cache);
    if (!edited || "errors" in edited) {
      showDiagnostics(doubts, { directory, format: "text" });
      tell(`Not updated: ${title}: ${edited ? UNSAFE : BROKEN}.`);
      failed++;
      continue;
    }
    writeAtomically([[join(directory, edited.path), edited.content]]);
    tell(`Updated ${title}`);
    updated++;
  }
  if (updated > 0) tell(`Updated ${counted(updated, "test")}. Read the changes: each result now counts as right.\n`);
  else tell(failed > 0 ? "" : "Nothing to update.\n");
  return failed;
}
