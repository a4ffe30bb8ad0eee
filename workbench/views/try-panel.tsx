import { fileLink } from "../state/route.js";
import type { Trial } from "../state/trial.js";
import { MODIFIER } from "../words.js";
import { ArgumentsForm } from "./arguments-form.js";
import { Outcome } from "./outcome.js";
import { Empty, useShortcut } from "./parts.js";
import { Confirmation, Request } from "./request.js";

function ToolChoice({ trial, name }: { trial: Trial; name: string }) {
  const tools = trial.inspection.value?.tools ?? [];
  if (tools.length < 2) return <code class="muted">{name}</code>;
  return (
    <select
      aria-label="Tool"
      value={name}
      onChange={({ currentTarget }) => location.replace(fileLink(trial.file.path, currentTarget.value))}
    >
      {tools.map((tool) => (
        <option key={tool}>{tool}</option>
      ))}
    </select>
  );
}

export function TryPanel({ trial }: { trial: Trial }) {
  const [tool, sending, isBroken] = [trial.tool.value, trial.sending.value, trial.isBroken.value];
  useShortcut("Enter", () => void trial.send());
  if (!tool) {
    const problems = trial.inspection.value?.problems;
    return (
      <section class="try" aria-label="Try">
        {problems?.length === 0 && (
          <Empty title="This file has no tool yet">A tool needs a name, a description and an execution.</Empty>
        )}
        {!!problems?.length && (
          <Empty title="Fix the errors to try this tool">
            They are listed under the editor. The other tools still work.
          </Empty>
        )}
      </section>
    );
  }
  return (
    <section class="try" aria-label="Try">
      <div class="panel-head">
        <h2>Try</h2>
        <ToolChoice trial={trial} name={tool.name} />
        {tool.writes && <span class="pill warning">Makes changes</span>}
        <span class="spacer" />
        {sending && !trial.question.value && (
          <button type="button" class="quiet" onClick={() => sending.abort()}>
            Stop
          </button>
        )}
        <button
          type="submit"
          form="arguments"
          class={trial.call.value || isBroken ? "" : "primary"}
          aria-disabled={isBroken || sending !== undefined}
          title={isBroken ? "Fix the errors first" : `${MODIFIER}Enter`}
        >
          {sending && !trial.question.value ? "Sending…" : "Send"}
        </button>
      </div>
      <div class={`call ${isBroken ? "stale" : ""}`}>
        <ArgumentsForm trial={trial} parameters={tool.parameters} />
        <Request preview={tool.preview} />
      </div>
      <Outcome trial={trial} />
      {trial.question.value && <Confirmation asked={trial.question.value} />}
    </section>
  );
}
