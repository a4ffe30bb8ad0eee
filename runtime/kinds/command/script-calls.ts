// Lets a script call tools. On descriptor 3 it writes a line `NAME JSON` and reads back a line of JSON.
import type { Duplex } from "node:stream";
import type { ScriptAccess } from "../../context/call-context.js";
import { LIMITS } from "../../core/limits.js";
import { fitError } from "../../result/budget.js";

async function* linesOf(channel: Duplex): AsyncGenerator<string> {
  let pending = "";
  for await (const chunk of channel.setEncoding("utf8")) {
    const pieces = (chunk as string).split("\n");
    const last = pieces.pop() as string;
    for (const piece of pieces) {
      yield pending + piece;
      pending = "";
    }
    // What is past the limit is dropped; the call is then refused for its size.
    if (pending.length <= 2 * LIMITS.argumentBytes) pending += last;
  }
}

/** Each call is dispatched in the host, so the script gets redacted text, and never a credential. */
export async function serveScriptCalls(channel: Duplex, { tools, dispatch }: ScriptAccess): Promise<void> {
  // A call does not outlive the script that made it.
  const ended = new AbortController();
  channel.on("error", () => {}).on("close", () => ended.abort());
  try {
    for await (const line of linesOf(channel)) {
      if (channel.destroyed) return;
      const [, name = "", args = ""] = /^(\S*) ?(.*)$/s.exec(line) ?? [];
      const message = `Unknown tool: ${name.slice(0, 100)}. This script can call: ${tools.join(", ") || "none"}.`;
      const reply = tools.includes(name)
        ? await dispatch(name, args, ended.signal)
        : fitError({ code: "unknown_tool", message, retryable: false }, LIMITS.resultChars);
      // Waiting here means that a script which never reads cannot fill the host's memory.
      await new Promise((written) => channel.write(`${reply}\n`, written));
    }
  } catch {
    // The script has ended.
  }
}
