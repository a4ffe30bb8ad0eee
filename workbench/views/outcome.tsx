// What came of a call: its trace, and the reply beside the result.
import type { Call, Result } from "../protocol.js";
import type { Trial } from "../state/trial.js";
import { counted, MODIFIER, number } from "../words.js";
import { Code, Empty } from "./parts.js";
import { ReplyTree } from "./reply-tree.js";
import { ResultText } from "./result-text.js";

function Trace({ call, isOutdated }: { call: Call; isOutdated: boolean }) {
  return (
    <details class="trace disclosure">
      <summary>
        <strong>Trace</strong>
        {call.status !== undefined && <span class={`pill ${call.status < 400 ? "good" : "error"}`}>{call.status}</span>}
        <span class="one-line faint">
          {counted(call.trace.length, "event")} in {number(call.milliseconds)} ms
        </span>
        {isOutdated && <span class="pill warning">The request has changed since</span>}
      </summary>
      <Code label="Trace">{call.trace.join("\n") || "No request was made."}</Code>
    </details>
  );
}

function Saving({ reply, result }: { reply: Call["reply"]; result: Result }) {
  if (!result.ok) return <span class="pill error">Failed</span>;
  const saved = reply ? reply.tokens - result.tokens : 0;
  if (!reply || saved <= 0 || result.note) return null;
  return (
    <span class="pill good" title={`${counted(saved, "token")} fewer than the reply`}>
      saves {Math.floor((100 * saved) / reply.tokens)}%
    </span>
  );
}

export function Outcome({ trial }: { trial: Trial }) {
  const [call, result, tool] = [trial.call.value, trial.result.value, trial.tool.value];
  if (!call || !result)
    return (
      <Empty title="Nothing sent yet">
        Send the request ({MODIFIER}Enter) to see its reply. Then click the fields that the model needs.
      </Empty>
    );
  const { reply } = call;
  const isBroken = trial.isBroken.value;
  return (
    <>
      <Trace call={call} isOutdated={JSON.stringify(call.preview) !== JSON.stringify(tool?.preview)} />
      <div class="outcome">
        <section aria-label="Reply">
          <div class="panel-head">
            <h2>Reply</h2>
            {reply && <span class="faint">{counted(reply.tokens, "token")}</span>}
          </div>
          {reply ? (
            <ReplyTree key={call.id} trial={trial} reply={reply} />
          ) : call.errorBody ? (
            <Code label="The reply's text">{call.errorBody}</Code>
          ) : (
            <Empty title="No reply to pick from">The call ended before it had data. The result says why.</Empty>
          )}
        </section>
        <section aria-label="Result">
          <div class="panel-head">
            <h2>Result</h2>
            <span class="faint">{counted(result.tokens, "token")}</span>
            <span class="spacer" />
            <Saving reply={reply} result={result} />
          </div>
          {result.note && !isBroken && <p class="refusal">{result.note}</p>}
          <div class={`result ${isBroken ? "stale" : ""}`}>
            <ResultText text={result.text} />
          </div>
          <p class="foot">
            {isBroken ? "From before the file had errors." : "What the model gets."}
            {call.hidesMore &&
              !isBroken &&
              " A key or token that the API hands out shows as [redacted] only here and in the test. The model receives it, unless the transform drops it."}
          </p>
        </section>
      </div>
    </>
  );
}
