import type { ServedRegistry } from "./api.js";

const POLL_MS = 200;

/** A registry has a counter and no event. Views share the counter, so following the latest one is enough. */
export class GenerationWatch {
  #followed: { registry: ServedRegistry; generation: number } | undefined;
  readonly #onChange: () => void;
  readonly #timer = setInterval(() => this.#look(), POLL_MS).unref();

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  follow(registry: ServedRegistry): ServedRegistry {
    this.#look();
    this.#followed = { registry, generation: registry.generation };
    return registry;
  }

  #look(): void {
    const followed = this.#followed;
    if (!followed || followed.generation === followed.registry.generation) return;
    followed.generation = followed.registry.generation;
    this.#onChange();
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}
