// Unsaved edits, in the browser's storage, where they outlive the page and the server.
import { computed, signal } from "@preact/signals";
import type { FormValues } from "../protocol.js";
import { overview } from "./project.js";

export interface KeptDraft {
  text: string;
  /** The version on disk that it began from, or null for a new file. */
  base: string | null;
  values: FormValues;
}

const prefix = computed(() => `draft ${overview.value?.project.id} `);
const changes = signal(0);
addEventListener("storage", () => changes.value++);

/** The drafts that storage had no room for. */
export const unkept = signal<ReadonlySet<string>>(new Set());
addEventListener("beforeunload", (event) => unkept.value.size > 0 && event.preventDefault());

export const draftPaths = computed(() => {
  changes.value;
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix.value));
  return new Set([...keys.map((key) => key.slice(prefix.value.length)), ...unkept.value]);
});

export function keptDraft(path: string): KeptDraft | undefined {
  return JSON.parse(localStorage.getItem(prefix.peek() + path) ?? "null") ?? undefined;
}

/** With no draft, forgets the one that was kept. */
export function keepDraft(path: string, draft: KeptDraft | undefined): void {
  const others = [...unkept.peek()].filter((other) => other !== path);
  try {
    if (draft) localStorage.setItem(prefix.peek() + path, JSON.stringify(draft));
    else localStorage.removeItem(prefix.peek() + path);
    if (unkept.peek().has(path)) unkept.value = new Set(others);
  } catch {
    unkept.value = new Set([...others, path]);
  }
  if (draftPaths.peek().has(path) !== (draft !== undefined)) changes.value = changes.peek() + 1;
}
