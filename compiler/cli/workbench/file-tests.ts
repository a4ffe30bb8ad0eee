// The tests of a draft, so that an edit which breaks one is seen before it is saved.

import type { ProjectPlan } from "../../../runtime/plan/project.js";
import type { LoweredTool } from "../../lower/tool.js";
import { doubtsAbout } from "../../testing/doubts.js";
import { withTestEntries } from "../../testing/edit-project.js";
import { whyNotRecordable } from "../../testing/new-test.js";
import { runTest } from "../../testing/run-test.js";
import { type TestCase, testCasesOf } from "../../testing/test-case.js";
import { updateOf } from "../../testing/update.js";
import { UserError } from "../terminal.js";
import type { Draft, OutputOf } from "./protocol.js";
import { fileOf } from "./usable-project.js";
import type { Workspace } from "./workspace.js";

/** Nobody asked for these to be run, and a plugin's tool would be run for real. */
export function harmlessTestsOf({ flags }: Workspace, tool: LoweredTool, project: ProjectPlan): TestCase[] {
  return flags.plugin && whyNotRecordable(tool, project) ? [] : testCasesOf(tool);
}

function testsIn(workspace: Workspace, draft: Draft) {
  const { project, tools, diagnostics } = workspace.compile(draft);
  const own = [...tools.values()].filter((tool) => fileOf(tool) === draft.path);
  return {
    project,
    tests: own.flatMap((tool) => harmlessTestsOf(workspace, tool, project)),
    hasDoubts: ({ tool }: TestCase) => doubtsAbout(tools.get(tool.name), diagnostics).length > 0,
  };
}

export async function runFileTests(workspace: Workspace, draft: Draft): Promise<OutputOf<"test">> {
  const { project, tests } = testsIn(workspace, draft);
  const failures = [];
  for (const test of tests) {
    const { problems } = await runTest(test, project, workspace.open);
    if (problems.length > 0) failures.push({ name: test.name, problem: problems.join("\n") });
  }
  return { count: tests.length, failures };
}

/** As `test --update`, on the draft's text. */
export async function updateFileTests(workspace: Workspace, draft: Draft): Promise<OutputOf<"updateTests">> {
  const { project, tests, hasDoubts } = testsIn(workspace, draft);
  let { text } = draft;
  for (const test of tests) {
    const update = await updateOf(test, project, workspace.open);
    if (!update) continue;
    if (update.isSuspect || hasDoubts(test))
      throw new UserError(`No test was updated: in "${test.name}", the transform seems not to fit the reply.`);
    const sources = workspace.soundSources({ path: draft.path, text }, "fewest");
    const edited = withTestEntries(sources, test.tool.name, test.index, update.entries);
    if ("errors" in edited)
      throw new UserError(`No test was updated: the "expect" of "${test.name}" cannot be rewritten. Edit it yourself.`);
    ({ text } = edited);
  }
  if (text === draft.text) throw new UserError('Only "expect" is updated, and these tests fail for another reason.');
  return { text };
}
