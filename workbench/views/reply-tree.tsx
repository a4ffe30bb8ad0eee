import { useSignal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import type { Call } from "../protocol.js";
import type { Trial } from "../state/trial.js";
import { counted } from "../words.js";
import { Code } from "./parts.js";
import { isBranch, type Row, rowsOf, type Unfolding, withMore, withOpen } from "./reply-rows.js";

const LONGEST_TEXT = 50_000;

function Tree({ trial, value }: { trial: Trial; value: object }) {
  const unfolding = useSignal<Unfolding>({ open: new Map(), shown: new Map() });
  const current = useSignal(0);
  const tree = useRef<HTMLDivElement>(null);
  const rows = useMemo(() => rowsOf(value, unfolding.value), [value, unfolding.value]);
  const picked = new Set(trial.picked.value.map((field) => JSON.stringify(field)));

  const fold = (row: Row) => (unfolding.value = withOpen(unfolding.value, row, !row.isOpen));
  const activate = (row: Row) => {
    if (row.kind === "more") unfolding.value = withMore(unfolding.value, row);
    else if (row.field) trial.toggle(row.field);
    else if (row.isOpen !== undefined) fold(row);
  };
  const moveTo = (index: number) => (tree.current?.children[index] as HTMLElement | undefined)?.focus();
  const onKeyDown = (event: KeyboardEvent, row: Row, index: number) => {
    const actions: Record<string, () => unknown> = {
      ArrowDown: () => moveTo(index + 1),
      ArrowUp: () => moveTo(index - 1),
      ArrowRight: () => (row.isOpen === false ? fold(row) : row.isOpen && moveTo(index + 1)),
      ArrowLeft: () => (row.isOpen ? fold(row) : moveTo(rows.findIndex(({ id }) => id === row.parent))),
      Home: () => moveTo(0),
      End: () => moveTo(rows.length - 1),
      Enter: () => activate(row),
      " ": () => activate(row),
    };
    const action = event.ctrlKey || event.metaKey || event.altKey ? undefined : actions[event.key];
    if (action) event.preventDefault();
    action?.();
  };

  return (
    <div ref={tree} class="tree" role="tree" aria-label="Fields of the reply" aria-multiselectable>
      {rows.map((row, index) => (
        // Keyed by place, so that the focus stays when "Show more" gives way to what it stood for.
        <div
          key={index}
          role="treeitem"
          tabIndex={index === Math.min(current.value, rows.length - 1) ? 0 : -1}
          aria-level={row.depth + 1}
          aria-expanded={row.isOpen}
          aria-checked={row.field && picked.has(JSON.stringify(row.field))}
          style={{ paddingLeft: `${4 + 14 * row.depth}px` }}
          title={row.kind === "string" ? row.summary : undefined}
          onFocus={() => (current.value = index)}
          onKeyDown={(event) => onKeyDown(event, row, index)}
          onClick={({ target }) =>
            row.isOpen !== undefined && (target as Element).matches(".twist") ? fold(row) : activate(row)
          }
        >
          <span class="twist" />
          {row.field && <span class="tick" />}
          {row.kind !== "more" && <span class={row.field ? "key" : "faint"}>{row.label}</span>}{" "}
          <span class={`value ${row.kind}`}>{row.summary}</span>
        </div>
      ))}
    </div>
  );
}

export function ReplyTree({ trial, reply: { value, isItem } }: { trial: Trial; reply: NonNullable<Call["reply"]> }) {
  const hasFields = useMemo(() => isBranch(value) && Object.keys(value).length > 0, [value]);
  if (!hasFields) {
    const text = typeof value === "string" ? value : JSON.stringify(value ?? null);
    const left = text.length - LONGEST_TEXT;
    return (
      <>
        <Code label="The reply's text">{text.slice(0, LONGEST_TEXT)}</Code>
        <p class="foot">{left > 0 ? `${counted(left, "more character")} not shown.` : "It has no fields to pick."}</p>
      </>
    );
  }
  const replaces = trial.picked.value.length === 0 && (trial.tool.value?.transform ?? "$") !== "$";
  return (
    <>
      <Tree trial={trial} value={value as object} />
      <p class="foot">
        {isItem && "The transform sees each item. "}
        {replaces ? "Picking a field replaces the transform." : "Click a field to keep it."}
      </p>
    </>
  );
}
