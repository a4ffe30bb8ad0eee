// Trying the tool of one file: its diagnostics and request as it is typed, its last call, and the fields picked from it.
import { batch, computed, signal } from "@preact/signals";
import type { Call, FieldPath, FormValues, Inspection, Preview } from "../protocol.js";
import { messageOf } from "../words.js";
import type { OpenFile } from "./open-file.js";
import { ask, coalesced, connection } from "./server.js";

const startsWith = (path: FieldPath, start: FieldPath) => start.every((step, index) => path[index] === step);

export class Trial {
  readonly inspection = signal<(Inspection & { text: string }) | undefined>(undefined);
  /** As it was when the file last compiled, so that the form does not vanish with each half-typed line. */
  readonly tool = signal<Inspection["tool"]>(undefined);
  readonly call = signal<Call | undefined>(undefined);
  readonly result = signal<Inspection["result"]>(undefined);
  readonly sending = signal<AbortController | undefined>(undefined);
  readonly question = signal<{ question: string; preview: Preview; answer(yes: boolean): void } | undefined>(undefined);
  readonly picked = signal<FieldPath[]>([]);
  readonly isSavingTest = signal(false);
  readonly failure = signal<string | undefined>(undefined);
  readonly isBroken = computed(() => this.inspection.value !== undefined && !this.inspection.value.tool);
  #wantedTool: string | undefined;
  /** The last picks that were written. They are shown while the file has their transform, so also after an undo. */
  #written: { fields: FieldPath[]; transform: string } | undefined;
  #picking: Promise<void> | undefined;

  constructor(readonly file: OpenFile) {}

  /** The form's values, with the examples in the fields that nobody has touched. */
  values(tool = this.tool.value): FormValues {
    const typed = this.file.values.value;
    const entries = (tool?.parameters ?? []).map(({ name, example }) => [
      name,
      Object.hasOwn(typed, name) ? typed[name] : (example ?? ""),
    ]);
    return Object.fromEntries(entries);
  }

  choose(tool: string | undefined): void {
    if (tool === undefined || tool === this.#wantedTool) return;
    this.#wantedTool = tool;
    const shown = this.tool.peek();
    if (!shown || shown.name === tool) return;
    batch(() => {
      this.tool.value = this.call.value = this.result.value = undefined;
      this.picked.value = [];
      this.#written = undefined;
      this.file.setValues({});
    });
  }

  readonly inspect = coalesced(async () => {
    const { draft } = this.file;
    const [call, wanted, values] = [this.call.peek()?.id, this.#wantedTool, this.file.values.peek()];
    try {
      const inspection = await ask("inspect", { ...draft, tool: wanted, values, call });
      if (wanted !== this.#wantedTool) return;
      const isCurrent = draft.text === this.file.text.peek() && !this.#picking;
      batch(() => {
        this.inspection.value = { ...inspection, text: draft.text };
        this.failure.value = undefined;
        if (inspection.tool || inspection.problems.length === 0) this.tool.value = inspection.tool;
        if (inspection.result && call === this.call.peek()?.id) this.result.value = inspection.result;
        if (isCurrent && inspection.tool)
          this.picked.value =
            this.#written && this.#written.transform === inspection.tool.transform ? this.#written.fields : [];
      });
    } catch (thrown) {
      this.failure.value = messageOf(thrown);
    }
  });

  /** What the user saw is what they confirm, so the second request repeats the first. */
  async send(): Promise<void> {
    // A file that was just opened or just corrected has not been compiled yet.
    if (!this.inspection.peek()?.tool) await this.inspect();
    const tool = this.tool.peek();
    if (!tool || this.sending.peek() || this.isBroken.peek()) return;
    const input = { ...this.file.draft, tool: tool.name, values: this.values() };
    const stop = new AbortController();
    this.sending.value = stop;
    let isConfirmed = false;
    await this.file.attempt(async () => {
      try {
        let sent = await ask("send", { ...input, confirmed: false }, stop.signal);
        isConfirmed = "question" in sent && (await this.#confirm(sent));
        if (isConfirmed) sent = await ask("send", { ...input, confirmed: true }, stop.signal);
        if ("call" in sent) this.#show(sent.call);
      } catch (thrown) {
        if (isConfirmed && (stop.signal.aborted || connection.peek() === "stopped"))
          throw new Error("The call was cut off, but its change may already have been made.");
        if (!stop.signal.aborted) throw thrown;
      }
    });
    this.sending.value = undefined;
  }

  async #confirm(asked: { question: string; preview: Preview }): Promise<boolean> {
    const yes = await new Promise<boolean>((answer) => {
      this.question.value = { ...asked, answer };
    });
    this.question.value = undefined;
    return yes;
  }

  #show(call: Call): void {
    batch(() => {
      this.call.value = call;
      this.result.value = call.result;
      if (this.file.notice.peek()?.tone !== "warning") this.file.notice.value = undefined;
    });
  }

  toggle(field: FieldPath): void {
    const present = this.picked.peek();
    const apart = present.filter((other) => !startsWith(other, field) && !startsWith(field, other));
    const wasPicked = present.some((other) => other.length === field.length && startsWith(other, field));
    this.picked.value = wasPicked ? apart : [...apart, field];
    this.#picking = this.#writePicks().finally(() => {
      this.#picking = undefined;
    });
  }

  readonly #writePicks = coalesced(() =>
    this.file.attempt(async () => {
      const fields = this.picked.peek();
      try {
        const written = await this.file.rewrite((draft) => ask("pick", { ...draft, ...this.#subject, fields }));
        const { transform, replaced = "$" } = written;
        if (!["$", transform, this.#written?.transform].includes(replaced))
          this.file.notice.value = {
            tone: "warning",
            lines: [`The picked fields replaced this transform: ${replaced}`],
            undo: () => void this.#restore(replaced),
          };
        this.#written = { fields, transform };
      } catch (thrown) {
        this.picked.value = this.#written?.fields ?? [];
        throw thrown;
      }
    }),
  );

  /** Only the transform goes back, so what was typed since then stays. */
  #restore(restored: string): Promise<void> {
    return this.file.attempt(async () => {
      await this.#picking;
      await this.file.rewrite((draft) => ask("pick", { ...draft, ...this.#subject, fields: [], restored }));
      this.file.notice.value = undefined;
    });
  }

  async saveAsTest(): Promise<void> {
    if (this.isSavingTest.peek()) return;
    this.isSavingTest.value = true;
    await this.file.attempt(async () => {
      await this.#picking;
      const { note } = await this.file.rewrite((draft) => ask("addTest", { ...draft, ...this.#subject }));
      await this.file.save(note);
    });
    this.isSavingTest.value = false;
  }

  get #subject(): { tool: string; call: string } {
    return { tool: this.tool.peek()?.name ?? "", call: this.call.peek()?.id ?? "" };
  }
}

const trials = new WeakMap<OpenFile, Trial>();

export function trialOf(file: OpenFile): Trial {
  if (!trials.has(file)) trials.set(file, new Trial(file));
  return trials.get(file) as Trial;
}
