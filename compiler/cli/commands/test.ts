import { resolve } from "node:path";
import { messageOf } from "../../../runtime/core/failure.js";
import { suggest } from "../../../runtime/core/names.js";
import { counted } from "../../../runtime/core/quantities.js";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import { printable } from "../../diagnostics/render.js";
import { junitReport, type TestOutcome } from "../../testing/junit.js";
import { runTest } from "../../testing/run-test.js";
import { type TestCase, testCasesOf } from "../../testing/test-case.js";
import { assertsNothing } from "../../testing/update.js";
import { compileInMemory, offlineOpener, openRegistry } from "../open-project.js";
import type { RunOptions } from "../options.js";
import { recordTests, tellNotes } from "../recording/record-tests.js";
import { updateTests } from "../recording/update-tests.js";
import { shownPath } from "../show-diagnostics.js";
import { painterFor, print, tell, UserError } from "../terminal.js";
import { watchProject } from "../watch.js";
import { writeAtomically } from "../write-files.js";

interface TestOptions extends RunOptions {
  junit?: string;
  record?: boolean;
  update?: boolean;
  watch?: boolean;
  yes?: boolean;
}

const ASSERTS_NOTHING =
  'This test has a "response" but asserts nothing, so any result passes. Add "expect", or run "hermes-compile test --update".';

/** The selection flags choose whose tests run. A test itself runs with no selection, so that it is the same everywhere. */
async function collectTests(
  flags: TestOptions,
  names: readonly string[],
): Promise<{ project: ProjectPlan; tests: TestCase[] }> {
  const { project, tools } = compileInMemory(flags.directory);
  const unknown = names.find((name) => !tools.has(name));
  if (unknown !== undefined)
    throw new UserError(`Unknown tool: ${unknown}. ${suggest(unknown, tools.keys(), "tools")}`);
  const { selection, registry } = await openRegistry(
    { ...project, layout: { ...project.layout, disabledToolsets: undefined } },
    flags,
    { env: {} },
  );
  await registry.close();
  const isChosen = (name: string) =>
    (names.length === 0 || names.includes(name)) && selection.enables(name) && selection.whyDisabled(name).length === 0;
  return { project, tests: [...tools].flatMap(([name, tool]) => (isChosen(name) ? testCasesOf(tool) : [])) };
}

function show({ tool, name, file, line, problems }: TestOutcome, directory: string): void {
  const paint = painterFor(process.stdout);
  const title = printable(`${tool} > ${name}`);
  const colour = (text: string) =>
    `     ${text.startsWith("- ") ? paint("good", text) : text.startsWith("+ ") ? paint("error", text) : text}`;
  if (problems.length === 0) print(`${paint("good", "ok  ")} ${title}`);
  else
    print(
      `${paint("error", "FAIL")} ${title} (${shownPath(directory, file)}:${line})\n${printable(problems.join("\n")).split("\n").map(colour).join("\n")}\n`,
    );
}

async function runOnce(flags: TestOptions, names: string[]): Promise<number> {
  const { directory, envFile, yes } = flags;
  const open = offlineOpener(flags);
  let { project, tests } = await collectTests(flags, names);
  const unrecorded = flags.record ? await recordTests(tests, { directory, envFile, yes, project, open }) : 0;
  if (flags.record) ({ project, tests } = await collectTests(flags, names));
  const stale = flags.update ? await updateTests(tests, directory, open) : 0;
  if (flags.update) ({ project, tests } = await collectTests(flags, names));

  const outcomes: TestOutcome[] = [];
  for (const testCase of tests) {
    const started = performance.now();
    const { problems, emptyMatches } = await runTest(testCase, project, open);
    const { file, start } = testCase.node;
    const outcome = {
      tool: testCase.tool.name,
      name: testCase.name,
      file: file.path,
      line: file.lineAt(start).line,
      seconds: (performance.now() - started) / 1000,
      problems,
    };
    outcomes.push(outcome);
    show(outcome, directory);
    const notes = [
      ...emptyMatches.map(({ message }) => message),
      ...(assertsNothing(testCase) ? [ASSERTS_NOTHING] : []),
    ];
    const place = `${outcome.tool} > ${outcome.name} (${shownPath(directory, outcome.file)}:${outcome.line})`;
    tellNotes(notes.map((note) => ({ message: `${place}: ${note}` })));
  }
  if (flags.junit) writeAtomically([[resolve(directory, flags.junit), junitReport(outcomes)]]);
  const failed = outcomes.filter(({ problems }) => problems.length > 0).length;
  if (tests.length === 0) tell('There are no tests. Add them to a definition under "tests".');
  else print(`\n${counted(tests.length, "test")}: ${tests.length - failed} passed, ${failed} failed`);
  return failed + unrecorded + stale > 0 ? 1 : 0;
}

/** Changes that come during a run lead to one more run after it. */
function runOnEachChange(flags: TestOptions, names: string[]): Promise<never> {
  let latest: Promise<unknown> = Promise.resolve();
  let isWaiting = false;
  const run = async () => {
    isWaiting = false;
    await runOnce(flags, names).catch((thrown: unknown) => tell(printable(messageOf(thrown))));
    tell("Watching definitions/ and toolsets.yaml. Press Ctrl-C to stop.\n");
  };
  return watchProject(flags.directory, () => {
    if (!isWaiting) latest = latest.then(run);
    isWaiting = true;
  });
}

export const test = (flags: TestOptions, names: string[]) => (flags.watch ? runOnEachChange : runOnce)(flags, names);
