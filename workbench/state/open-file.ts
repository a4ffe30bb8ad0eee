// One file's text in the page, and how it stands to the file on disk.
import { batch, computed, signal } from "@preact/signals";
import type { Draft, FileContent, FormValues } from "../protocol.js";
import { messageOf } from "../words.js";
import { type KeptDraft, keepDraft, keptDraft } from "./drafts.js";
import { refreshOverview } from "./project.js";
import { ask, coalesced } from "./server.js";

export interface Notice {
  tone: "good" | "warning" | "error";
  lines: string[];
  undo?(): void;
}

export class OpenFile {
  readonly text = signal("");
  /** The form of the Try panel, which is kept with a draft since a new tool has no test to take it from. */
  readonly values = signal<FormValues>({});
  /** Undefined until it is read, and null if there is no such file. */
  readonly disk = signal<FileContent | null | undefined>(undefined);
  readonly notice = signal<Notice | undefined>(undefined);
  /** A new file that is discarded has no editor left to undo in. */
  readonly discarded = signal<string | undefined>(undefined);
  readonly #base = signal<string | null>(null);
  readonly isEdited = signal(false);
  readonly hasConflict = computed(
    () =>
      this.isEdited.value && this.disk.value !== undefined && (this.disk.value?.version ?? null) !== this.#base.value,
  );
  /** Reads and saves take turns, or a slow read could bring back what a save has just replaced. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(readonly path: string) {
    const kept = keptDraft(path);
    if (kept) this.adopt(kept);
  }

  adopt({ text, values, base }: KeptDraft): void {
    batch(() => {
      this.text.value = text;
      this.values.value = values;
      this.#base.value = base;
      this.isEdited.value = true;
    });
  }

  get draft(): Draft {
    return { path: this.path, text: this.text.peek() };
  }

  edit(text: string): void {
    const disk = this.disk.peek();
    batch(() => {
      this.text.value = text;
      this.isEdited.value = text !== disk?.text;
      if (text === disk?.text) this.#base.value = disk.version;
      if (this.notice.peek()?.tone === "good") this.notice.value = undefined;
    });
    this.#keep();
  }

  /** Has the server change the text, and again if the user typed meanwhile, so that no keystroke is lost. */
  async rewrite<Changed extends { text: string }>(change: (draft: Draft) => Promise<Changed>): Promise<Changed> {
    const { draft } = this;
    const changed = await change(draft);
    if (this.text.peek() !== draft.text) return this.rewrite(change);
    if (this.notice.peek()?.tone === "error") this.notice.value = undefined;
    this.edit(changed.text);
    return changed;
  }

  setValues(values: FormValues): void {
    this.values.value = values;
    if (this.isEdited.peek()) this.#keep();
  }

  #keep(): void {
    const draft = { text: this.text.peek(), base: this.#base.peek(), values: this.values.peek() };
    keepDraft(this.path, this.isEdited.peek() ? draft : undefined);
  }

  /** Shows what goes wrong, in place of throwing it. */
  async attempt(work: () => Promise<unknown>): Promise<void> {
    try {
      await work();
    } catch (thrown) {
      this.notice.value = { tone: "error", lines: [messageOf(thrown)] };
    }
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    this.#turn = this.#turn.then(() => this.attempt(work));
    return this.#turn as Promise<void>;
  }

  /** An edited text stays as it is, and any other follows the disk. */
  readonly reread = coalesced(() =>
    this.#inTurn(async () => {
      const { file } = await ask("read", { path: this.path });
      batch(() => {
        this.disk.value = file;
        if (file?.text === this.text.peek() && this.isEdited.peek()) this.edit(file.text);
        else if (!this.isEdited.peek()) {
          this.text.value = file?.text ?? "";
          this.#base.value = file?.version ?? null;
        }
      });
    }),
  );

  save(done?: string): Promise<void> {
    return this.#inTurn(async () => {
      if (!this.isEdited.peek()) return;
      const { draft } = this;
      const { saved, file } = await ask("save", { ...draft, base: this.#base.peek() });
      batch(() => {
        this.disk.value = file;
        if (!saved || !file) return;
        this.#base.value = file.version;
        this.edit(this.text.peek() === draft.text ? file.text : this.text.peek());
        this.notice.value = done ? { tone: "good", lines: [done] } : undefined;
      });
      void refreshOverview();
    });
  }

  /** Goes back to the file on disk. The editor's undo brings the edit back. */
  discard(): void {
    const disk = this.disk.peek();
    batch(() => {
      this.discarded.value = this.text.peek();
      this.text.value = disk?.text ?? "";
      this.#base.value = disk?.version ?? null;
      this.isEdited.value = false;
    });
    this.#keep();
  }

  /** Saves over the version on disk that the user was shown, and no later one. */
  overrule(): Promise<void> {
    this.#base.value = this.disk.peek()?.version ?? null;
    return this.save();
  }
}

const files = new Map<string, OpenFile>();

export function openFile(path: string): OpenFile {
  if (!files.has(path)) files.set(path, new OpenFile(path));
  return files.get(path) as OpenFile;
}

// Two tabs on one file would otherwise overwrite each other's draft.
addEventListener("storage", ({ key }) => {
  for (const file of files.values()) {
    const kept = key?.endsWith(` ${file.path}`) ? keptDraft(file.path) : undefined;
    if (kept && kept.text !== file.text.peek()) file.adopt(kept);
  }
});
