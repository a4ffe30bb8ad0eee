import { compact, type Fields, getOwn, isRecord } from "../../runtime/core/json/value.js";
import type { ProjectPlan } from "../../runtime/plan/project.js";
import { difference, withoutCursorText } from "./compare.js";
import { timeToFix } from "./recorder.js";
import { type Opener, runTest } from "./run-test.js";
import { expandVariables, offlineEnvironment } from "./stand-ins.js";
import type { Script } from "./test-case.js";

/** The new value, with each `${NAME}` of the old one that still holds. */
function keepingVariables(old: unknown, value: unknown, env: Record<string, string>): unknown {
  if (typeof old === "string") return expandVariables(old, env) === value ? old : value;
  if (Array.isArray(old) && Array.isArray(value))
    return value.map((item, index) => keepingVariables(old[index], item, env));
  if (!isRecord(old) || !isRecord(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, inner]) => [key, keepingVariables(getOwn(old, key), inner, env)]),
  );
}

export interface Update {
  entries: Fields;
  /** The transform read a field that the reply does not have, and gave nothing. */
  isSuspect: boolean;
}

/** What brings a test's `expect` up to date, or undefined for no change. */
export async function updateOf(test: Script, project: ProjectPlan, open: Opener): Promise<Update | undefined> {
  if (test.error || (!test.expect && test.replies.length === 0)) return undefined;
  const now = test.now ?? timeToFix(test.tool, project);
  const { result, requestCount, emptyMatches } = await runTest({ ...test, now }, project, open);
  // The run that follows reports these.
  if (!result.ok || (requestCount > 0 && test.replies.length === 0)) return undefined;
  const old = withoutCursorText(test.expect?.value);
  const expect = keepingVariables(old, withoutCursorText(result.data), offlineEnvironment(test, project));
  if (test.expect && difference(old, expect) === undefined) return undefined;
  return { entries: { ...compact({ now }), expect }, isSuspect: emptyMatches.some(({ isSuspect }) => isSuspect) };
}

/** Such a test passes whatever the transform makes of its reply. */
export const assertsNothing = ({ replies, requests, expect, error }: Script) =>
  replies.length > 0 && requests.length === 0 && !expect && !error;
