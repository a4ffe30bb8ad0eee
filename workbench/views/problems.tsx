import { editorOf, goTo } from "../editor/editor.js";
import type { Diagnostic } from "../protocol.js";
import { fileLink } from "../state/route.js";
import type { Trial } from "../state/trial.js";
import { useFirst } from "./parts.js";

export function ProblemText({ problem, place }: { problem: Diagnostic; place: string }) {
  return (
    <>
      <span class={`pill ${problem.severity}`}>{problem.severity}</span>
      <span class="problem-text">
        {problem.message} <span class="faint">{problem.hint}</span>
      </span>
      <span class="place">{place}</span>
    </>
  );
}

export function Problems({ trial }: { trial: Trial }) {
  const problems = trial.inspection.value?.problems;
  const [shown, more] = useFirst(problems ?? []);
  const unchecked = trial.failure.value ? `Not checked. ${trial.failure.value}` : !problems && "Checking…";
  return (
    <section class="file-problems" aria-label="Problems" aria-live="polite">
      {unchecked ? (
        <p class="faint">{unchecked}</p>
      ) : shown.length === 0 ? (
        <p class="all-clear">No problems</p>
      ) : (
        <ul class="problems">
          {shown.map((problem) => (
            <li key={`${problem.file} ${problem.line} ${problem.column} ${problem.message}`}>
              {problem.file === trial.file.path ? (
                <button type="button" onClick={() => goTo(editorOf(trial), problem)}>
                  <ProblemText problem={problem} place={`line ${problem.line}`} />
                </button>
              ) : (
                <a href={fileLink(problem.file)}>
                  <ProblemText problem={problem} place={problem.file.split("/").at(-1) ?? ""} />
                </a>
              )}
            </li>
          ))}
        </ul>
      )}
      {more}
    </section>
  );
}
