import type { CallContext } from "../../context/call-context.js";
import { ToolFailure } from "../../core/failure.js";
import { LIMITS } from "../../core/limits.js";
import { describeBytes } from "../../core/quantities.js";
import type { CommandPlan } from "../../plan/local.js";
import type { Finished } from "../../processes/launch.js";
import { readBody } from "../../readers/body.js";
import { decodeText, jsonOrText } from "../../readers/decode.js";

const STDERR_TAIL_CHARS = 1_500;
const BLANKS = Buffer.from(" \t\r\n");

function asStreams(finished: Finished, { secrets, tool }: CallContext): unknown {
  const { exitCode, cut } = finished;
  const [stdout, stderr] = (["stdout", "stderr"] as const).map((name) =>
    name === cut ? secrets.redactCut(decodeText(finished[name], "")) : decodeText(finished[name], ""),
  ) as [string, string];
  // A model sees only the start of a result that is over its budget, and the errors should be in it.
  const streams =
    stdout.length > (tool.maxResultChars ?? LIMITS.resultChars) / 2 ? { stderr, stdout } : { stdout, stderr };
  return { exit_code: exitCode, ...(cut && { truncated: true }), ...streams };
}

/** What a transform sees of a command that has ended. */
export function resultOf(finished: Finished, plan: CommandPlan, program: string, context: CallContext): unknown {
  if (!plan.parsesStdout) return asStreams(finished, context);
  const { exitCode, stdout, stderr, cut } = finished;
  if (cut)
    throw new ToolFailure(
      "response_too_large",
      `${program} wrote more than the limit of ${describeBytes(plan.maxOutputBytes ?? LIMITS.responseBytes)} (max_response_size), and was ended. Ask for less.`,
    );
  const tailOf = (stream: Buffer) =>
    context.secrets.redactText(decodeText(stream, "")).trim().slice(-STDERR_TAIL_CHARS);
  if (exitCode !== 0) {
    const detail = tailOf(stderr) || tailOf(stdout);
    throw new ToolFailure("command_error", `${program} exited with status ${exitCode}${detail && `: ${detail}`}`);
  }
  const format = plan.output?.format;
  // Some programs report an error and still exit with 0. Only as text is no output an answer.
  const complaint = format !== "text" && stdout.every((byte) => BLANKS.includes(byte)) && tailOf(stderr);
  if (complaint)
    throw new ToolFailure("command_error", `${program} exited with status 0 but gave no output: ${complaint}`);
  if (format === "text") return decodeText(stdout, "");
  if (format) return readBody(stdout, "", format, "", context);
  return stdout.length === 0 ? null : jsonOrText(decodeText(stdout, ""));
}
