import { expect, test, vi } from "vitest";
import { Reporter } from "../../../dist/compiler/diagnostics/reporter.js";
import { wholeFile } from "../../../dist/compiler/diagnostics/source-file.js";

test("past the cap, errors are counted but no hint is worked out", () => {
  const reporter = new Reporter();
  const hint = vi.fn(() => "Fix it.");
  for (let count = 0; count < 300; count++) reporter.report("unknown_tool", wholeFile("a.yaml"), "Unknown.", hint);
  expect([reporter.errorCount, reporter.diagnostics.length, hint.mock.calls.length]).toEqual([300, 200, 200]);
});
