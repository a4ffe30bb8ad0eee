// A recording is worth keeping only if playing it gives what the live call gave, and it holds no secret.
import type { CallResult, TraceEvent } from "../../runtime/core/api.js";
import { stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import { counted } from "../../runtime/core/quantities.js";
import type { ProjectPlan, ToolPlan } from "../../runtime/plan/project.js";
import { redactedFields } from "./redacted-fields.js";
import type { TestRun } from "./run-test.js";
import { offlineEnvironment, toolsBehind } from "./stand-ins.js";
import type { Script } from "./test-case.js";

/** What is known of the call that a recording is made of. */
export interface LiveCall {
  result: CallResult;
  events: readonly TraceEvent[];
  /** From `planText`. The definition may be edited between the call and its recording. */
  plans?: string;
  holdsSecret?(text: string): boolean;
}

export const planText = (tool: ToolPlan, project: ProjectPlan) =>
  JSON.stringify(toolsBehind(tool, project).map(({ executions }) => executions));

/** A test has no way to say that a request got no reply, so the replies after it would meet the wrong requests. */
export function lostWrite({ events }: LiveCall, project: ProjectPlan): string | undefined {
  const isWrite = (tool: string) => !project.tools.find(({ name }) => name === tool)?.readOnly;
  const cut = events.find(({ type, error, tool }) => type === "mcp" && error && error !== "api_error" && isWrite(tool));
  if (cut)
    return `${cut.tool} got no answer from its server, which a test cannot play. That write may have been applied: check before recording again`;
  const sent = events.filter(({ type }) => type === "request");
  const lost = sent.find(({ error, tool }) => error && isWrite(tool));
  if (!lost) return undefined;
  return `request ${sent.indexOf(lost) + 1}, ${lost.method} ${lost.url} of ${lost.tool}, got no reply, which a test cannot play. That write may have been applied: check before recording again`;
}

/** The first place at which two results differ. */
function placeOfDifference(
  live: unknown,
  played: unknown,
  mayDiffer: (played: unknown) => boolean,
  path: string,
): string | undefined {
  if (typeof live !== "object" || typeof played !== "object" || !live || !played)
    return live === played || mayDiffer(played) || path.endsWith(".next_cursor") ? undefined : path;
  const [values, entries] = [Object.values(live), Object.entries(played)];
  if (values.length !== entries.length) return path;
  // By place, as a key may have been redacted.
  for (const [index, [key, value]] of entries.entries()) {
    const place = placeOfDifference(values[index], value, mayDiffer, `${path}.${key}`);
    if (place) return place;
  }
  return undefined;
}

function resultDifference(script: Script, live: unknown, played: unknown, project: ProjectPlan): string | undefined {
  if (/\$(?:random|shuffle|now|millis)\b/.test(planText(script.tool, project))) return undefined;
  // Any single value may have been worked out from one that was replaced.
  const isRedacted = redactedFields(script.replies).length > 0;
  const standIns = ["://", "[redacted]", ...Object.values(offlineEnvironment(script, project))].filter(Boolean);
  const mayDiffer = (value: unknown) => isRedacted || standIns.some((text) => String(value).includes(text));
  return placeOfDifference(live, played, mayDiffer, "$");
}

/** Why the recording must not be kept, if there is a reason. */
export function whyUnfaithful(script: Script, live: LiveCall, run: TestRun, project: ProjectPlan): string | undefined {
  const { result: played, requestCount, raw } = run;
  const { result, holdsSecret = () => false } = live;
  // What the test's own arguments hold is in the file already, and may come back in the result.
  const bodies = raw.flatMap(({ status, body }) => (status === undefined ? [] : [body]));
  const given = played.ok && !holdsSecret(stringifyExact(script.args)) ? played.data : null;
  if (holdsSecret(stringifyExact([bodies, given])))
    return 'a secret is spelled in a reply in a way that could not be taken out. Write the "response" yourself';
  const isEdited = live.plans !== planText(script.tool, project);
  const ending = result.ok ? "" : `. The live call failed with ${result.error.code}: ${result.error.message}`;
  if (!played.ok && (result.ok || result.error.code !== played.error.code))
    return `the call ends otherwise offline, with ${played.error.code}: ${played.error.message.replace(/\.$/, "")}${ending}`;
  if (played.ok && !result.ok && !isEdited) return `the call succeeds offline${ending}`;
  // A wait that never ends is meant to get its last reply again and again.
  if (requestCount > Math.max(1, script.replies.length) && (played.ok || played.error.code !== "timeout"))
    return `offline the call makes ${counted(requestCount, "request")}, but only ${script.replies.length} got a reply in the live call${ending}`;
  const place = played.ok && result.ok && !isEdited && resultDifference(script, result.data, played.data, project);
  return place ? `offline the result differs from the live one, at ${place}` : undefined;
}
