// A test of a command or file tool touches nothing real: commands are played back, and files live in a new folder.

import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Policy } from "../../runtime/core/api.js";
import { stringifyExact } from "../../runtime/core/json/exact-numbers.js";
import type { ProjectPlan } from "../../runtime/plan/project.js";
import type { Command, Finished } from "../../runtime/tooling/index.js";
import type { Playback } from "./playback.js";
import { offlineRulesOf } from "./stand-in-table.js";
import { toolsBehind } from "./stand-ins.js";
import type { Script } from "./test-case.js";

/** Whether running it live would run a program or touch a file. */
export function isLocal(test: Script, project: ProjectPlan): boolean {
  return toolsBehind(test.tool, project).some(({ executions }) =>
    executions.some((execution) => !offlineRulesOf(execution).isRecordable),
  );
}

/** The working directory of one test, with its `files`. The caller removes it. */
export function makeTestFolder({ files }: Script): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "hermes-yaml-test-")));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text ?? "");
  }
  return folder;
}

/** The project's policy, with the test's folder as the only path and no sandbox to depend on. */
export function policyUnderTest({ web, filesystem, code_execution }: Policy = {}): Policy {
  return {
    web,
    filesystem: { allow_delete: filesystem?.allow_delete, max_file_size: filesystem?.max_file_size },
    sandbox_type: "none",
    code_execution: { allowed_languages: code_execution?.allowed_languages },
  };
}

export function playCommands(playback: Playback): (command: Command) => Finished {
  return ({ argv, stdin }) => {
    const {
      exitCode = 0,
      stdout = "",
      stderr = "",
    } = playback.next({ method: "", url: new URL("about:blank"), headers: {}, body: undefined, argv, stdin });
    const bytes = (output: unknown) => Buffer.from(typeof output === "string" ? output : stringifyExact(output));
    return { exitCode, stdout: bytes(stdout), stderr: bytes(stderr) };
  };
}
