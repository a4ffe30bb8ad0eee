// The tools that every adapter is tested with, and one turn that meets each kind of outcome.
import { expect } from "vitest";
import { codeRegistry, gate } from "../../../support/runtime.js";

const text = { text: { type: "string" }, times: { type: "integer", default: 1 } };

export function notesRegistry(options) {
  const notes = [];
  const started = gate();
  const aborted = gate();
  const add = (args) => ({ count: notes.push(args) });
  const hang = (_, { signal }) => {
    started.open();
    return new Promise(() => signal.addEventListener("abort", aborted.open));
  };
  const registry = codeRegistry(
    [
      { name: "add", properties: text, handler: add },
      { name: "guarded", properties: text, handler: add, confirm: true },
      { name: "hang", handler: hang },
      { name: "lookalike", readOnly: true, handler: () => ({ error: "only data" }) },
    ],
    options,
  );
  return { registry, notes, started: started.opened, aborted: aborted.opened };
}

/** A repair with a null for "absent", a result that looks like an error, and a real error. */
export const MIXED_CALLS = [
  { id: "c1", name: "add", args: { text: null, times: "2" } },
  { id: "c2", name: "lookalike", args: {} },
  { id: "c3", name: "add", args: { times: "many" } },
];

export const MIXED_RESULTS = [
  { count: 1 },
  { error: "only data" },
  { error: expect.stringContaining("times"), code: "invalid_arguments", retryable: false },
];

export const GUARDED_CALL = { id: "g1", name: "guarded", args: { text: "hi" } };

/** For a search view: a plain write, a name that is no tool, and a call that needs approval. */
export const SEARCHED_CALLS = ["add", "nope", "guarded"].map((name) => ({
  id: name,
  name: "tool_call",
  args: { name },
}));
