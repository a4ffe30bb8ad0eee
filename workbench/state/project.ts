import { computed, signal } from "@preact/signals";
import type { Overview, Selection } from "../protocol.js";
import { messageOf } from "../words.js";
import { ask, coalesced } from "./server.js";

const PULSE_MS = 700;

export const overview = signal<Overview | undefined>(undefined);
export const overviewFailure = signal<string | undefined>(undefined);
export const selection = signal<Selection>({ enabled: [], disabled: [] });
export const listedFiles = computed(() => new Map(overview.value?.files.map((file) => [file.path, file])));

export const refreshOverview = coalesced(async () => {
  try {
    overview.value = await ask("overview", { selection: selection.value });
    overviewFailure.value = undefined;
  } catch (thrown) {
    overviewFailure.value = messageOf(thrown);
  }
});

export function select(change: Partial<Selection>): void {
  selection.value = { ...selection.value, ...change };
  void refreshOverview();
}

/** Notices a change on disk, and a server that has stopped. */
export async function followProject(): Promise<never> {
  for (let seen: number | undefined; ; await new Promise((resolve) => setTimeout(resolve, PULSE_MS))) {
    const pulse = await ask("pulse", {}).catch(() => undefined);
    if (pulse && pulse.revision !== seen) await refreshOverview();
    seen = pulse?.revision;
  }
}
