// The `tls` key, for any kind that makes connections.
import type { Template } from "../../../runtime/plan/project.js";
import type { TlsPlan } from "../../../runtime/plan/tls.js";
import { entryOf, field, isDamaged, type Node, scalarOf } from "../../source/nodes.js";
import type { ToolContext } from "../context/tool-context.js";
import { lowerTemplate } from "../template/lowering.js";
import { CONTEXT_PLACEHOLDER } from "../template/plain-text.js";

const PLACEHOLDER = /\{\{|^\{[\w.]+\}$/;

/** A setting of connections. They are shared between calls, and decide who is trusted, so no argument has a say. */
export function lowerConnectionSetting(
  node: Node | undefined,
  name: string,
  context: ToolContext,
  isSecret = false,
): Template | undefined {
  const scalar = scalarOf(node);
  if (!scalar) return undefined;
  if (!PLACEHOLDER.test(scalar.spelling)) return lowerTemplate(scalar, "plain", context, isSecret).template;
  const hint = "Write it out, or take it from a variable such as ${NAME}.";
  if (CONTEXT_PLACEHOLDER.test(scalar.spelling))
    context.report(
      "misplaced_context",
      scalar,
      `"${name}" cannot come from the context, as users share connections.`,
      hint,
    );
  else context.report("invalid_value", scalar, `"${name}" cannot come from an argument.`, hint);
  return undefined;
}

export function lowerTls(node: Node | undefined, context: ToolContext): TlsPlan | undefined {
  const [ca, cert, key] = ["ca", "cert", "key"].map((name) =>
    lowerConnectionSetting(field(node, name), `tls.${name}`, context, name === "key"),
  );
  for (const name of ["ca", "cert", "key"]) {
    const scalar = scalarOf(field(node, name));
    if (!scalar?.spelling.includes("PRIVATE KEY-----")) continue;
    const message = `"tls.${name}" holds a private key, which would be stored in the generated module.`;
    context.report("literal_secret", scalar, message, "Give its file's path, or a variable such as ${CLIENT_KEY}.");
  }
  const [only, other] = [entryOf(node, "cert"), entryOf(node, "key")].filter((entry) => entry !== undefined);
  if (only && !other && !isDamaged(node)) {
    const message = `"tls.${only.key.spelling}" needs "tls.${only.key.spelling === "cert" ? "key" : "cert"}" beside it.`;
    context.report("missing_key", only.key, message, "Add it. If one file holds both, name it twice.");
  }
  return ca || cert || key ? { ca, cert, key } : undefined;
}
