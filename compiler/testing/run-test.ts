import { rmSync } from "node:fs";
import type { CallResult, InvokeResult, RegistryOptions } from "../../runtime/core/api.js";
import { stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import { LIMITS } from "../../runtime/core/limits.js";
import { counted } from "../../runtime/core/quantities.js";
import type { ProjectPlan, ToolPlan } from "../../runtime/plan/project.js";
import { REDACTED } from "../../runtime/result/redaction.js";
import type { OpenRegistry, StandIns } from "../../runtime/tooling/index.js";
import { difference, requestDifference, withoutCursorText } from "./compare.js";
import type { EmptyMatch } from "./empty-match.js";
import { makeTestFolder, playCommands, policyUnderTest } from "./local-stand-ins.js";
import { playMcpTools } from "./mcp-stand-in.js";
import { OutputLog, type RawReply } from "./output-log.js";
import { Playback } from "./playback.js";
import { playStatements } from "./sql-stand-in.js";
import { offlineRulesOf } from "./stand-in-table.js";
import { expandVariables, offlineEnvironment, toolsBehind } from "./stand-ins.js";
import { oneCallAtATime, skippingClock } from "./step-stand-ins.js";
import type { Script, ScriptedReply } from "./test-case.js";

export type Opener = (project: ProjectPlan, options: RegistryOptions, standIns?: StandIns) => Promise<OpenRegistry>;

/** An address that the guard takes for public. Nothing is dialled. */
const ANY_PUBLIC_ADDRESS = "8.8.8.8";

/** The project with the tool under test callable whatever the selection, and with no probes. */
export function projectUnderTest({ tools, layout }: ProjectPlan, { tool }: Script): ProjectPlan {
  const callable = (plan: ToolPlan) => ({
    ...plan,
    checks: undefined,
    executions: plan.executions.map(oneCallAtATime),
    internal: plan.internal && plan.name !== tool.name,
  });
  return { tools: tools.map(callable), layout: { ...layout, disabledToolsets: undefined } };
}

/** No retry and no rate limit waits. */
function withoutWaits({ tools, layout }: ProjectPlan): ProjectPlan {
  const impatient = (plan: ToolPlan) => ({
    ...plan,
    executions: plan.executions.map((execution) => offlineRulesOf(execution).underTest(execution)),
  });
  return {
    tools: tools.map(impatient),
    layout: { ...layout, policy: { ...layout.policy, web: { ...layout.policy?.web, rate_limit: undefined } } },
  };
}

/** Nor does a `Retry-After`, unless it is past the deadline, which fails at once. */
function promptReplies({ replies, tool }: Script): ScriptedReply[] {
  const deadlineMs = Math.min(...tool.executions.map(({ timeoutMs }) => timeoutMs ?? LIMITS.callMs));
  return replies.map((reply) =>
    reply.status >= 400 && Number(reply.headers["retry-after"]) * 1000 < deadlineMs
      ? { ...reply, headers: { ...reply.headers, "retry-after": "0" } }
      : reply,
  );
}

/** A credential that a recording took out of the context may have had any type. */
function acceptingMarkers(project: ProjectPlan, { context = {} }: Script): ProjectPlan {
  const { layout } = project;
  if (!layout.context) return project;
  const declarations = Object.entries(layout.context).map(([name, declaration]) => [
    name,
    holdsMarker(context[name]) ? { ...declaration, schema: {} } : declaration,
  ]);
  return { ...project, layout: { ...layout, context: Object.fromEntries(declarations) } };
}

export const holdsMarker = (value: unknown) => value !== undefined && stringifyExact(value).includes(REDACTED);

export function usesOAuth(test: Script, project: ProjectPlan): boolean {
  return toolsBehind(test.tool, project).some(({ executions }) =>
    executions.some((execution) => offlineRulesOf(execution).usesOAuth(execution)),
  );
}

function resultProblem(test: Script, result: CallResult, env: Record<string, string>): string | undefined {
  if (!result.ok) {
    const { code, message } = result.error;
    return code === test.error
      ? undefined
      : `${test.error ? `Expected the error ${test.error}, but the` : "The"} call failed with ${code}: ${message}`;
  }
  if (test.error)
    return `Expected the error ${test.error}, but the call gave ${JSON.stringify(result.data).slice(0, 500)}`;
  const expected =
    test.expect &&
    JSON.parse(JSON.stringify(test.expect.value), (_, value) =>
      typeof value === "string" ? expandVariables(value, env) : value,
    );
  const diff = test.expect && difference(withoutCursorText(expected), withoutCursorText(result.data));
  return diff && `The result differs (- expected, + actual):\n${diff}`;
}

function requestProblems(test: Script, { requests, env }: Playback): string[] {
  return test.requests.flatMap((expected, index) => {
    const seen = requests[index];
    if (!seen)
      return index === requests.length
        ? `Expected ${counted(test.requests.length, "request")}, but ${requests.length} ${requests.length === 1 ? "was" : "were"} made.`
        : [];
    const diff = requestDifference(expected, seen, env);
    return diff
      ? `${test.requests.length > 1 ? `Request ${index + 1}` : "The request"} differs (- expected, + actual):\n${diff}`
      : [];
  });
}

/** A time with no zone is in UTC, so that it is the same everywhere. */
function dateOf(now: string): number {
  const text = now.toUpperCase().replace(" ", "T");
  return Date.parse(/T[\d:.]+$/.test(text) ? `${text}Z` : text);
}

export interface TestRun {
  result: InvokeResult;
  problems: string[];
  requestCount: number;
  raw: RawReply[];
  emptyMatches: EmptyMatch[];
}

/** Runs one test through the real runtime, with no network. It passes if there are no problems. */
export async function runTest(test: Script, project: ProjectPlan, open: Opener): Promise<TestRun> {
  const log = new OutputLog(test.tool.name);
  const env = offlineEnvironment(test, project);
  const playback = new Playback(promptReplies(test), env, usesOAuth(test, project));
  const fileResults = test.fileResults?.values();
  const cwd = makeTestFolder(test);
  const tested = acceptingMarkers(withoutWaits(projectUnderTest(project, test)), test);
  const opened = await open(
    tested,
    {
      // With no other home, a path that starts with ~ stays in the test's folder too.
      env: { HOME: cwd, ...env },
      cwd,
      policy: policyUnderTest(tested.layout.policy),
      context: test.context,
      dispatcher: playback,
      approve: () => true,
      tokenStore: undefined,
      onToken: () => {},
    },
    {
      clock: skippingClock(test.now === undefined ? undefined : dateOf(test.now)),
      watchOutput: log,
      trustsRedacted: true,
      runCommand: playCommands(playback),
      runFileOperation: fileResults && (() => fileResults.next().value ?? null),
      runStatement: playStatements(playback),
      callMcpTool: playMcpTools(playback),
      lookUpHost: async () => [ANY_PUBLIC_ADDRESS],
      issueToken: (type) => `test-${type}-token`,
    },
  );
  try {
    const result = await opened.registry.invoke(test.tool.name, test.args);
    const problems = [...requestProblems(test, playback), resultProblem(test, result, env) ?? []].flat();
    if (
      playback.requests.length > 0 &&
      test.replies.length === 0 &&
      (problems.length > 0 || test.requests.length === 0)
    ) {
      problems.push(
        'The test has no "response", so the reply was empty. Write one, or run "hermes-compile test --record".',
      );
    }
    const secrets = opened.secrets(test.tool.name);
    return {
      result,
      requestCount: playback.requests.length,
      raw: log.replies,
      emptyMatches: log.emptyMatches(),
      problems: problems.map((problem) => secrets.redactText(problem)),
    };
  } finally {
    await opened.registry.close();
    rmSync(cwd, { recursive: true, force: true });
  }
}
