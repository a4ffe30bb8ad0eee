// Small pieces that several views share.
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { number } from "../words.js";

export function Banner({
  tone,
  children,
}: {
  tone: "good" | "warning" | "error" | "info";
  children: ComponentChildren;
}) {
  return (
    <div class={`banner ${tone}`} role={tone === "error" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <p class="empty-title">{title}</p>
      {children && <p>{children}</p>}
    </div>
  );
}

/** Text that may scroll, and so must be reachable by keyboard. */
export function Code({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section class="code" aria-label={label} tabIndex={0}>
      <pre>{children}</pre>
    </section>
  );
}

const PAGE = 100;

/** The first of a long list, and a button for more. */
export function useFirst<Item>(items: readonly Item[]): [Item[], ComponentChildren] {
  const limit = useSignal(PAGE);
  const rest = items.length - limit.value;
  const more = rest > 0 && (
    <button type="button" class="quiet more" onClick={() => (limit.value += 3 * PAGE)}>
      Show more ({number(rest)} left)
    </button>
  );
  return [items.slice(0, limit.value), more];
}

/** Ctrl or Command with this key, anywhere in the page. */
export function useShortcut(key: string, run: () => void): void {
  const latest = useRef(run);
  latest.current = run;
  // At once, or a key that is pressed as the page changes would find no listener.
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      if (event.key !== key || !(event.ctrlKey || event.metaKey) || event.altKey) return;
      event.preventDefault();
      if (!event.repeat) latest.current();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, [key]);
}
