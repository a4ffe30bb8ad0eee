import { structuredPatch } from "diff";
import { Calls } from "./calls.js";
import { complete } from "./completion.js";
import { addTest, pick, start } from "./edits.js";
import { runFileTests, updateFileTests } from "./file-tests.js";
import { inspect } from "./inspection.js";
import { overview } from "./overview.js";
import type { Handlers } from "./server.js";
import type { Workspace } from "./workspace.js";
import { readYamlFile, saveYamlFile } from "./yaml-files.js";

const MOST_CHANGED_LINES = 2_000;

function differences(saved: string, edited: string): string[] {
  const patch = structuredPatch("", "", saved, edited, "", "", { context: 2, maxEditLength: MOST_CHANGED_LINES });
  if (!patch) return ["The two differ in too many lines to show."];
  return patch.hunks.flatMap(({ newStart, lines }) => [`@ line ${newStart}`, ...lines]);
}

export function handlersFor(workspace: Workspace): Handlers {
  const { directory } = workspace.flags;
  const calls = new Calls(workspace);
  return {
    pulse: () => ({ revision: workspace.revision() }),
    overview: ({ selection }) => overview(workspace, selection),
    read: ({ path }) => ({ file: readYamlFile(directory, path) }),
    save(input) {
      const outcome = saveYamlFile(directory, input);
      // The page asks again sooner than the watcher would tell.
      workspace.update();
      return outcome;
    },
    compare: ({ path, text }) => ({ lines: differences(readYamlFile(directory, path)?.text ?? "", text) }),
    inspect: (input) => inspect(calls, input),
    complete: (input) => complete(calls, input),
    send: (input, signal) => calls.send(input, signal),
    pick: (input) => pick(calls, input),
    addTest: (input) => addTest(calls, input),
    test: (draft) => runFileTests(workspace, draft),
    updateTests: (draft) => updateFileTests(workspace, draft),
    start: (input) => start(workspace, input),
  };
}
