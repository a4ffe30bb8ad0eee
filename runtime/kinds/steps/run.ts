import { CallControl } from "../../call/call-control.js";
import { WriteRecord } from "../../call/writes.js";
import type { CallContext, Oversight } from "../../context/call-context.js";
import { trace, traced } from "../../context/trace.js";
import type { Arguments } from "../../core/api.js";
import { asFailure, ToolFailure } from "../../core/failure.js";
import { evaluateExpression } from "../../jsonata/evaluate.js";
import { realOf } from "../../jsonata/masked.js";
import { isTrue } from "../../jsonata/output.js";
import type { ExpressionPlan, StepPlan } from "../../plan/project.js";
import { cleanMessage } from "../../result/error-message.js";
import { callsOthers, onlyReads } from "./called-tools.js";
import { argumentsOf, isWanted, itemsOf, joinMasked } from "./inputs.js";
import { Allowance, concurrencyOf, DEFAULT_EVERY_MS } from "./limits.js";
import { failureAsItem, failuresAmong, refusePartOfList } from "./loop-input.js";
import { type Attempt, Progress, type StepState } from "./progress.js";

const failureOf = (thrown: unknown) => asFailure(thrown, "handler_error", "It broke");

/** One call's steps. */
export class StepRun {
  readonly progress: Progress;
  /** Stops with the call, and also when a step fails while reads are under way. */
  readonly #halt: CallControl;
  /** The first failure that ends the call. Once there is one, nothing is begun. */
  #ending: { failure: ToolFailure; state: StepState; index: number | undefined } | undefined;
  #lastQuestion: Promise<unknown> = Promise.resolve();
  #refusals = 0;

  constructor(
    steps: readonly StepPlan[],
    readonly context: CallContext,
  ) {
    const { control, host } = context;
    const states = steps.map(
      (step): StepState => ({
        step,
        isWrite: !onlyReads(step.tool, host.catalog),
        stage: "ahead",
        attempts: [],
        failures: new Map(),
      }),
    );
    this.progress = new Progress(states, context);
    this.#halt = new CallControl(control.clock);
    control.onStop((failure) => this.#halt.stop(failure));
  }

  async takeAll(): Promise<void> {
    const { progress } = this;
    const { control, writes, host } = this.context;
    const mayHaveMoreToTell = ({ step }: StepState) =>
      step.forEach || step.until || step.continuesOnError || callsOthers(step.tool, host.catalog);
    if (progress.states.some(mayHaveMoreToTell)) writes.keep((message) => progress.account(message));
    const endExplaining = control.explainStops((failure) => {
      const running = progress.states.find(({ stage }) => stage === "running");
      return running ? progress.locate(failure, running) : failure;
    });
    try {
      await Promise.all(this.#schedule());
    } catch (thrown) {
      if (control.failure || !this.#ending) throw control.failure ?? thrown;
      const { failure, state, index } = this.#ending;
      const attempt = state.attempts[index ?? 0];
      if (attempt) writes.toldBy(attempt.writes);
      this.#halt.stop(new ToolFailure("cancelled", "Another step has failed."));
      throw progress.locate(failure, state, index);
    } finally {
      endExplaining();
    }
  }

  /** A write runs alone: after all that are written before it, and before all that follow. */
  #schedule(): Promise<void>[] {
    const taken = new Map<string, Promise<void>>();
    let allBefore: Promise<unknown> = Promise.resolve();
    let lastWrite = allBefore;
    for (const state of this.progress.states) {
      const { id, after } = state.step;
      const turn =
        after && !state.isWrite ? Promise.all([lastWrite, ...after.map((other) => taken.get(other))]) : allBefore;
      const taking = turn.then(() => this.#take(state));
      taken.set(id, taking);
      if (state.isWrite) lastWrite = taking;
      allBefore = Promise.all([allBefore, taking]);
      // The failure is heard through the step's own promise.
      allBefore.catch(() => {});
    }
    return [...taken.values()];
  }

  #goOn(): void {
    const failure = this.#halt.failure ?? this.#ending?.failure;
    if (failure) throw failure;
  }

  #end(thrown: unknown, state: StepState, index?: number): never {
    this.#ending ??= { failure: failureOf(thrown), state, index };
    throw this.#ending.failure;
  }

  /** The result that stands for a failure under `on_error`. Any other failure ends the call. */
  #passOver(thrown: unknown, state: StepState, index?: number): unknown {
    const { code, message } = failureOf(thrown);
    const attempt = state.attempts[index ?? 0];
    const isFinal =
      this.#halt.failure || this.#ending || attempt?.wasRefused || /^(?:cancelled|not_approved)$/.test(code);
    if (isFinal || !state.step.continuesOnError) this.#end(thrown, state, index);
    attempt?.writes.passedOver();
    if (attempt) attempt.waiting = undefined;
    const failed = { error: cleanMessage(message, this.context.secrets), code };
    state.failures.set(index ?? 0, failed);
    return failed;
  }

  #traced(facts: Parameters<typeof trace>[1], work: () => Promise<unknown>): Promise<unknown> {
    return this.context.host.onTrace ? traced(this.context, facts, work) : work();
  }

  async #take(state: StepState): Promise<void> {
    this.#goOn();
    const { step } = state;
    const { results } = this.progress;
    state.stage = "running";
    try {
      if (!(await isWanted(step, results, this.context))) {
        state.stage = "skipped";
        if (this.context.host.onTrace) trace(this.context, { type: "step", name: step.id, skipped: true });
        return;
      }
      state.result = await this.#traced({ type: "step", name: step.id }, async () =>
        step.forEach
          ? this.#loop(state, step.forEach, results)
          : this.#call(state, 0, await argumentsOf(step, results, this.context)),
      );
      state.stage = "done";
    } catch (thrown) {
      state.result = this.#passOver(thrown, state);
      state.stage = "passed";
    }
  }

  async #loop(state: StepState, forEach: ExpressionPlan, results: unknown): Promise<unknown> {
    const { context } = this;
    const { step, isWrite } = state;
    const allowance = Allowance.of(context.control);
    const { states } = this.progress;
    refusePartOfList(step, states, context.host.catalog);
    const found = await itemsOf(forEach, results, context);
    const items = found.real;
    allowance.admit(step, items.length);
    state.items = found;
    const failures = failuresAmong(items, step, states);
    if (!step.continuesOnError)
      for (const [index, failed] of failures) this.#end(failureAsItem(failed, step), state, index);
    const argumentsFor = async (index: number) => {
      await allowance.breathe();
      this.#goOn();
      return argumentsOf(step, results, context, items[index]);
    };
    // An item that cannot be made into arguments is found before any is written.
    const rendered: Arguments[] = [];
    if (isWrite && !step.continuesOnError)
      for (const index of items.keys())
        rendered.push(await argumentsFor(index).catch((thrown: unknown) => this.#end(thrown, state, index)));

    const values: unknown[] = items.map(() => null);
    const remaining = items.keys();
    const work = async () => {
      for (const index of remaining) {
        try {
          const failed = failures.get(index);
          if (failed) throw new ToolFailure(failed.code as ToolFailure["code"], failed.error);
          if (rendered.length > 0) await allowance.breathe();
          const args = rendered[index] ?? (await argumentsFor(index));
          values[index] = await this.#traced({ type: "item", name: step.id, number: index + 1 }, () =>
            this.#call(state, index, args),
          );
        } catch (thrown) {
          values[index] = this.#passOver(thrown, state, index);
        }
      }
    };
    const workers = Array.from({ length: Math.min(items.length, concurrencyOf(step, context.host.catalog)) }, work);
    // Cutting off the writes that are under way would leave them in doubt.
    if (isWrite) await Promise.allSettled(workers);
    await Promise.all(workers);
    return joinMasked(values);
  }

  async #call({ step, attempts, items }: StepState, index: number, args: Arguments): Promise<unknown> {
    this.#goOn();
    const { context } = this;
    const { tool, until, everyMs = DEFAULT_EVERY_MS } = step;
    const attempt: Attempt = { args, writes: new WriteRecord(context.writes), waiting: until && { calls: 0 } };
    attempts[index] = attempt;
    const oversight: Oversight = {
      writes: attempt.writes,
      signal: this.#halt.signal,
      ask: (question) => this.#ask(question, attempt),
    };
    const item = items?.real[index];
    const seen = until && items ? { ...context, args: { ...context.args, item } } : context;
    for (let calls = 1; ; calls++) {
      const result = await context.callTool(tool, args, true, oversight);
      if (until) attempt.waiting = { calls, last: result };
      if (!until || isTrue(await evaluateExpression(until, '"until"', { body: realOf(result) }, seen))) {
        attempt.waiting = undefined;
        attempt.isDone = true;
        return result;
      }
      if (context.host.onTrace)
        trace(context, { type: "wait", reason: "poll", name: step.id, number: calls + 1, ms: everyMs });
      const sleeping = this.#halt.sleep(everyMs);
      context.control.clock.skip?.(everyMs);
      await sleeping;
      this.#goOn();
    }
  }

  /** A person gets one question at a time. A no also answers those in line behind it. */
  #ask(question: () => unknown, attempt: Attempt): Promise<boolean> {
    const refusalsBefore = this.#refusals;
    const answer = this.#lastQuestion.then(async () => {
      let isApproved = false;
      try {
        const isMoot = this.#refusals > refusalsBefore || this.#ending || this.#halt.failure;
        isApproved = !isMoot && (await question()) === true;
      } finally {
        if (!isApproved) this.#refusals++;
        attempt.wasRefused ||= !isApproved;
      }
      return isApproved;
    });
    this.#lastQuestion = answer.catch(() => {});
    return answer;
  }
}
