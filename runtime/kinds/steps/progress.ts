// How far a run of steps has come, and how a failure words that.
import type { WriteRecord } from "../../call/writes.js";
import type { CallContext } from "../../context/call-context.js";
import type { Secrets } from "../../context/secrets.js";
import type { Arguments } from "../../core/api.js";
import type { ToolFailure } from "../../core/failure.js";
import { isRecord } from "../../core/json/value.js";
import { counted } from "../../core/quantities.js";
import { shownOf } from "../../jsonata/masked.js";
import type { StepPlan } from "../../plan/project.js";
import { cutText, fitResult } from "../../result/budget.js";
import { callsOthers, mayWait } from "./called-tools.js";
import { type Items, joinMasked, onlyNamed } from "./inputs.js";

// In characters. Together they leave room for the cause within the limit of a message.
const ROOM = { items: 900, lastResult: 350, earlierResults: 700, leastResult: 80, leastRanges: 12 };
const LABEL_WIDTHS = [80, 30];

/** The call of a step or of one item, with the repeats of its `until`. */
export interface Attempt {
  args: Arguments;
  writes: WriteRecord;
  isDone?: boolean;
  /** Its failure may not say so, as a write in doubt takes over the code. */
  wasRefused?: boolean;
  /** While `until` is not true. */
  waiting?: { calls: number; last?: unknown } | undefined;
}

/** The result that stands for a failure under `on_error`. */
export interface Failed {
  error: string;
  code: string;
}

export interface StepState {
  step: StepPlan;
  isWrite: boolean;
  /** `passed` is a failure under `on_error`. */
  stage: "ahead" | "running" | "skipped" | "done" | "passed";
  /** `Masked` if an expression has worked on a secret. */
  result?: unknown;
  items?: Items;
  /** By item. One that is absent was not tried. */
  attempts: Attempt[];
  /** By item, those that it went on after. */
  failures: Map<number, Failed>;
}

/** What matters most comes first, as a long message is cut at its end. */
const FATES = [
  "In doubt",
  "Partly written",
  "Written",
  "Not written",
  "Done with no write",
  "Not tried",
  "Failed",
] as const;
type Fate = (typeof FATES)[number];

const hasDoubt = ({ attempts }: StepState) => attempts.some(({ writes }) => writes.has("in_doubt"));
const doubtsFirst = (a: StepState, b: StepState) => Number(hasDoubt(b)) - Number(hasDoubt(a));

function fateOf(attempt: Attempt | undefined, hasSteps: boolean): Fate {
  if (!attempt) return "Not tried";
  const { writes, isDone } = attempt;
  if (writes.has("in_doubt")) return "In doubt";
  if (writes.has("applied")) return hasSteps && !isDone ? "Partly written" : "Written";
  return isDone ? "Done with no write" : "Not written";
}

/** Redacted before the cut, which could halve a secret. */
function quote(value: unknown, secrets: Secrets, cut: (data: unknown, json: string) => string): string {
  try {
    const data = secrets.redactData(shownOf(value) ?? null);
    return cut(data, JSON.stringify(data));
  } catch {
    return "a value too large to show";
  }
}

function asRanges(indexes: readonly number[], name: (index: number) => string): string {
  const ranges: [first: number, last: number][] = [];
  for (const index of indexes) {
    const open = ranges.at(-1);
    if (open?.[1] === index - 1) open[1] = index;
    else ranges.push([index, index]);
  }
  return ranges.map(([first, last]) => (first === last ? name(first) : `${name(first)} to ${name(last)}`)).join(", ");
}

export const hasResult = ({ stage }: StepState) => stage === "done" || stage === "passed";

export class Progress {
  constructor(
    readonly states: readonly StepState[],
    readonly context: CallContext,
  ) {}

  /** By step, in the order written. */
  get results(): unknown {
    return joinMasked(Object.fromEntries(this.states.filter(hasResult).map(({ step, result }) => [step.id, result])));
  }

  /** A failure names its step and those already done, so that the caller knows what state things are in. */
  locate(failure: ToolFailure, state: StepState, index?: number): ToolFailure {
    const parts = Object.entries({ done: "been done", passed: "failed" }).flatMap(([stage, what]) => {
      const ids = this.states.filter((other) => other.stage === stage).map(({ step }) => step.id);
      return ids.length > 0 ? `${ids.join(", ")} had ${what}` : [];
    });
    // A loop has done a part of its own work, which "before any other" would seem to deny.
    const atStart = state.items ? "" : ", before any other step was done";
    const progress = parts.length > 0 ? `, after ${parts.join(" and ")}` : atStart;
    const { id, tool } = state.step;
    const where = index === undefined ? "" : ` at item ${this.#name(state, index, LABEL_WIDTHS[0])}`;
    return failure.with({ message: `Step "${id}" (${tool}) failed${where}${progress}: ${failure.message}` });
  }

  /** The writes come first, as a long message is cut at its end. */
  account(message: string): string {
    const writers = this.states.filter(
      ({ isWrite, items, attempts }) => isWrite && (items?.real ?? attempts).length > 0,
    );
    const room = ROOM.items / writers.filter(({ items }) => items).length;
    const writes = writers
      .sort(doubtsFirst)
      .flatMap((state) => (state.items ? this.#tellItems(state, room) : this.#tellPassed(state)));
    return [...writes, message, ...this.#tellWaits()].join(" ");
  }

  /** Whether a step went on after a write in doubt. */
  get hasPassedDoubt(): boolean {
    return this.states.some(({ failures, attempts }) =>
      [...failures.keys()].some((index) => attempts[index]?.writes.has("in_doubt")),
    );
  }

  /** The failures that the steps went on after, in about `room` characters. */
  tellFailures(room: number): string {
    const failed = this.states.filter(({ failures }) => failures.size > 0).sort(doubtsFirst);
    const tell = (state: StepState) => {
      const { step, items, attempts, failures } = state;
      if (!items) return this.#tellPassed(state)[0] ?? `Step "${step.id}" failed.`;
      const hasSteps = callsOthers(step.tool, this.context.host.catalog);
      const fates = items.real.map((_, index) => {
        if (!failures.has(index)) return undefined;
        const fate = fateOf(attempts[index], hasSteps);
        return fate === "Not written" || fate === "Not tried" ? "Failed" : fate;
      });
      return this.#tellFates(state, `Step "${step.id}":`, fates, room / failed.length);
    };
    return failed.map(tell).join(" ");
  }

  /** Its place from 1 and, since the caller may never have seen the list, the fields of it that the step uses. */
  #name({ items, step }: StepState, index: number, width = 0): string {
    if (!items?.shown || width === 0) return String(index + 1);
    const item = items.shown[index];
    const used = isRecord(item) ? onlyNamed(item, step.names ?? []) : {};
    const telling = Object.keys(used).length > 0 ? used : item;
    return `${index + 1} (${quote(telling, this.context.secrets, (_, json) => cutText(json, width))})`;
  }

  #tellPassed({ step, stage, attempts: [attempt] }: StepState): string[] {
    const fate = fateOf(attempt, false);
    if (stage !== "passed" || fate === "Not written") return [];
    return [`Step "${step.id}" ${fate === "In doubt" ? "left a write in doubt" : "had written before it failed"}.`];
  }

  #tellItems(state: StepState, room: number): string {
    const { step, attempts, items } = state;
    const hasSteps = callsOthers(step.tool, this.context.host.catalog);
    const fates = Array.from(items?.real ?? [], (_, index) => fateOf(attempts[index], hasSteps));
    return this.#tellFates(state, `Step "${step.id}" has ${counted(fates.length, "item")}.`, fates, room);
  }

  #tellFates(state: StepState, lead: string, fates: (Fate | undefined)[], room: number): string {
    const groups = FATES.map((fate) => ({
      fate,
      indexes: fates.flatMap((own, index) => (own === fate ? index : [])),
    })).filter(({ indexes }) => indexes.length > 0);
    const tell = (list: (indexes: number[]) => string) =>
      `${lead} ${groups.map(({ fate, indexes }) => `${fate}: ${list(indexes)}.`).join(" ")}`;
    const namer = (width?: number) => (index: number) => this.#name(state, index, width);
    // The fullest wording that fits.
    const wordings = [
      ...LABEL_WIDTHS.map((width) => (indexes: number[]) => indexes.slice(0, room).map(namer(width)).join(", ")),
      (indexes: number[]) => asRanges(indexes, namer(LABEL_WIDTHS[1])),
      (indexes: number[]) => asRanges(indexes, namer()),
    ];
    for (const wording of wordings) {
      const text = tell(wording);
      if (text.length <= room) return text;
    }
    const share = Math.max(ROOM.leastRanges, Math.floor(room / groups.length));
    return tell((indexes) => {
      const ranges = asRanges(indexes, namer());
      return ranges.length <= share ? ranges : `${cutText(ranges, share)} (${indexes.length} in all)`;
    });
  }

  #show(value: unknown, room: number): string {
    // Within a login it may hold the token, which is not yet known to be secret.
    if (this.context.notes.onLoginReply) return "a result that is not shown";
    return quote(value, this.context.secrets, (data, json) => {
      if (json.length <= room || !isRecord(data)) return cutText(json, room);
      // It cuts the long fields, and so keeps an id wherever it stands.
      return JSON.parse(fitResult(data, json, room)).preview;
    });
  }

  #tellWait(state: StepState): string[] {
    const index = state.attempts.findIndex((attempt) => attempt?.waiting);
    const waiting = state.attempts[index]?.waiting;
    if (!waiting) return [];
    const what = `step "${state.step.id}"${state.items ? ` for item ${this.#name(state, index, LABEL_WIDTHS[0])}` : ""}`;
    if (waiting.calls === 0) return [`The wait of ${what} had no result yet.`];
    const last = this.#show(waiting.last, ROOM.lastResult);
    return [
      `The "until" of ${what} was not true after ${counted(waiting.calls, "call")}. The last result was ${last}.`,
    ];
  }

  /** What it takes to find a job again, also if the wait for it is in a tool that a step calls. */
  #tellWaits(): string[] {
    const waits = this.states.flatMap((state) => this.#tellWait(state));
    const waitsWithin = ({ stage, step }: StepState) =>
      stage === "running" && mayWait(step.tool, this.context.host.catalog);
    if (waits.length === 0 && !this.states.some(waitsWithin)) return [];
    // A write is what starts a job, so those are the last to be cut.
    const earlier = this.states.filter(hasResult).sort((a, b) => Number(b.isWrite) - Number(a.isWrite));
    const room = Math.max(ROOM.leastResult, Math.floor(ROOM.earlierResults / earlier.length));
    return [
      ...waits.slice(0, 1),
      ...earlier.map(({ step, result }) => `Step "${step.id}" gave ${this.#show(result, room)}.`),
    ];
  }
}
