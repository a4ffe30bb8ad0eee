import { LIMITS } from "../../runtime/core/limits.js";
import type { ProjectPlan, ToolPlan } from "../../runtime/plan/project.js";
import { requestOf } from "../../runtime/plan/uses.js";
import { decodeText, jsonOrText } from "../../runtime/readers/decode.js";
import { decompress } from "../../runtime/readers/decompress.js";
import type { HttpReply } from "../../runtime/tooling/index.js";

/** The tokens that a recording meets when it calls a login's tool for its own sake, and not to open a session. */
export async function loginTokensIn(
  replies: readonly HttpReply[],
  result: unknown,
  tool: ToolPlan,
  project: ProjectPlan,
): Promise<string[]> {
  const called = new Set([tool.name]);
  for (const name of called)
    for (const execution of project.tools.find((other) => other.name === name)?.executions ?? [])
      if (execution.type === "steps") for (const step of execution.steps) called.add(step.tool);
  const sources = project.tools
    .flatMap(({ executions }) => executions)
    .map((plan) => requestOf(plan)?.auth)
    .flatMap((auth) => (auth?.type === "session" && called.has(auth.tool) ? auth.token.jsonata : []));
  const tokens: unknown[] = [];
  for (const source of new Set(sources)) {
    const { default: jsonata } = await import("jsonata");
    for (const { status, headers, body } of replies) {
      const bytes = await decompress(body, String(headers["content-encoding"] ?? ""), LIMITS.responseBytes);
      for (const input of [result, jsonOrText(decodeText(bytes, String(headers["content-type"] ?? "")))])
        tokens.push(
          await jsonata(source)
            .evaluate(input, { status, headers })
            .catch(() => undefined),
        );
    }
  }
  return tokens
    .flat()
    .flatMap((token) => (typeof token === "string" || typeof token === "number" ? String(token) : []));
}
