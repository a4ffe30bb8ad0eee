// A call that went on after failures succeeds, and its result may not show them. They are still heard of.
import type { CallContext, CallNotes } from "../../context/call-context.js";
import { prefixFittingJson } from "../../result/budget.js";
import { cleanMessage } from "../../result/error-message.js";
import type { Progress } from "./progress.js";

/** In characters. */
const MOST_TOLD = 600;
const FIELD_FRAME = '"failed":"…",'.length;

/** The runs of one call, at any depth, that went on after a failure. */
const runsOfCall = new WeakMap<CallNotes, Progress[]>();
let warnings = 0;

/** A text that is cut names the failures in `failed`, with up to half of the budget. */
function amending(runs: Progress[], { secrets }: CallContext): CallNotes["amend"] {
  return (textWithin, budget) => {
    const whole = textWithin(budget);
    if (!whole.startsWith('{"truncated":true')) return whole;
    const room = Math.min(MOST_TOLD, Math.floor(budget / 2) - FIELD_FRAME);
    const inOrder = runs.toSorted((a, b) => Number(b.hasPassedDoubt) - Number(a.hasPassedDoubt));
    const told = cleanMessage(
      inOrder
        .slice(0, room)
        .map((run) => run.tellFailures(room / runs.length))
        .join(" "),
      secrets,
    );
    const kept = prefixFittingJson(told, room);
    const field = `"failed":${JSON.stringify(kept === told ? told : `${kept}…`)},`;
    const text = textWithin(budget - field.length);
    const rest = text.length + field.length <= budget ? text.slice('{"truncated":true,'.length) : "";
    return `{"truncated":true,${rest ? field + rest : `${field.slice(0, -1)}}`}`;
  };
}

export function reportPassedOver(progress: Progress): void {
  if (!progress.states.some(({ failures }) => failures.size > 0)) return;
  const { context } = progress;
  const { notes, host, tool, secrets } = context;
  const runs = runsOfCall.get(notes) ?? [];
  runsOfCall.set(notes, runs);
  runs.push(progress);
  notes.amend = amending(runs, context);
  if (!progress.hasPassedDoubt) return;
  const told = `${tool.name} went on after a write that may have been applied: check before repeating it. ${progress.tellFailures(MOST_TOLD)}`;
  // The same words in another call are about another write.
  host.warn({ code: "write_in_doubt", tool: tool.name, message: cleanMessage(told, secrets) }, `doubt ${warnings++}`);
}
