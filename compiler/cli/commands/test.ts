import { resolve } from "node:path";
import { suggest } from "../../../runtime/core/names.js";
import { counted } from "../../../runtime/core/quantities.js";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import { printable } from "../../diagnostics/render.js";
import { junitReport, type TestOutcome } from "../../testing/junit.js";
import { type Opener, runTest } from "../../testing/run-test.js";
import { type TestCase, testCasesOf } from "../../testing/test-case.js";
import { compileInMemory, openRegistry } from "../open-project.js";
import type { RunOptions } from "../options.js";
import { recordTests } from "../record-tests.js";
import { shownPath } from "../show-diagnostics.js";
import { painterFor, print, tell, UserError } from "../terminal.js";
import { writeAtomically } from "../write-files.js";

interface TestOptions extends RunOptions {
  junit?: string;
  record?: boolean;
  yes?: boolean;
}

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

export async function test(flags: TestOptions, names: string[]): Promise<number> {
  const { directory, envFile, plugin, yes } = flags;
  const open: Opener = (project, ...rest) => openRegistry(project, { directory, envFile, plugin }, ...rest);
  let { project, tests } = await collectTests(flags, names);
  const unrecorded = flags.record ? await recordTests(tests, { directory, envFile, yes, project, open }) : 0;
  if (flags.record) ({ project, tests } = await collectTests(flags, names));

  const outcomes: TestOutcome[] = [];
  for (const testCase of tests) {
    const started = performance.now();
    const { problems } = await runTest(testCase, project, open);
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
  }
  if (flags.junit) writeAtomically([[resolve(directory, flags.junit), junitReport(outcomes)]]);
  const failed = outcomes.filter(({ problems }) => problems.length > 0).length;
  if (tests.length === 0) tell('There are no tests. Add them to a definition under "tests".');
  else print(`\n${counted(tests.length, "test")}: ${tests.length - failed} passed, ${failed} failed`);
  return failed + unrecorded > 0 ? 1 : 0;
}
