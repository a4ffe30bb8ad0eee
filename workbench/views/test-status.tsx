import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { OutputOf } from "../protocol.js";
import { ask } from "../state/server.js";
import type { Trial } from "../state/trial.js";
import { counted } from "../words.js";
import { Code } from "./parts.js";

/** A file may have many tests, so they wait for a pause in the typing. */
const PAUSE_MS = 400;
const LONGEST_REPORT = 20_000;

export function TestStatus({ trial: { file, inspection } }: { trial: Trial }) {
  const run = useSignal<OutputOf<"test"> | undefined>(undefined);
  const text = inspection.value?.tool && inspection.value.text;
  useEffect(() => {
    if (text === undefined) return;
    const outdated = new AbortController();
    const timer = setTimeout(async () => {
      const outcome = await ask("test", { path: file.path, text }, outdated.signal).catch(() => undefined);
      if (!outdated.signal.aborted) run.value = outcome;
    }, PAUSE_MS);
    return () => {
      clearTimeout(timer);
      outdated.abort();
    };
  }, [file, text, run]);

  if (text === undefined || !run.value?.count) return null;
  const { count, failures } = run.value;
  if (failures.length === 0) return <p class="tests all-clear">{counted(count, "test")} passed</p>;
  const update = () => file.attempt(() => file.rewrite((draft) => ask("updateTests", draft)));
  const report = failures.map(({ name, problem }) => `${name}\n${problem}`).join("\n\n");
  return (
    <div class="tests failed">
      <details class="disclosure">
        <summary>
          <span class="pill error">
            {failures.length} of {counted(count, "test")} failed
          </span>
        </summary>
        <Code label="Failed tests">{report.slice(0, LONGEST_REPORT)}</Code>
      </details>
      <button type="button" class="quiet" title="Expect what the recorded replies give now" onClick={update}>
        Update the tests
      </button>
    </div>
  );
}
