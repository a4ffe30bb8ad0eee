import { signal } from "@preact/signals";
import type { InputOf, Operation, OutputOf } from "../protocol.js";

/** `replaced`: another run has the port, and with it another token. */
export const connection = signal<"up" | "stopped" | "replaced">("up");

export async function ask<Name extends Operation>(
  name: Name,
  input: InputOf<Name>,
  signal?: AbortSignal,
): Promise<OutputOf<Name>> {
  const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(input) };
  const response = await fetch(name, { ...request, signal }).catch((thrown) => {
    if (signal?.aborted) throw thrown;
    connection.value = "stopped";
    throw new Error("The server does not answer.");
  });
  connection.value = response.status === 403 ? "replaced" : "up";
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Runs one at a time. Calls made meanwhile become one more run, so the last word is always the newest. */
export function coalesced(work: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> | undefined;
  let isWanted = false;
  const drain = async () => {
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      running = undefined;
    }
  };
  return () => {
    isWanted = true;
    running ??= drain();
    return running;
  };
}
