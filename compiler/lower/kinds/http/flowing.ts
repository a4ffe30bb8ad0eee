// The two ways to take a reply while it arrives: `stream` and `output.save_to`.
import { LIMITS } from "../../../../runtime/core/limits.js";
import { describeDuration, parseBytes } from "../../../../runtime/core/quantities.js";
import type { DownloadPlan, HttpPlan, StreamPlan } from "../../../../runtime/plan/http.js";
import { entryOf, field, flagOf, isDamaged, type Node, scalarOf, textOf } from "../../../source/nodes.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { millisecondsOf, quantityOf } from "../../literals/quantities.js";
import { lowerExpression } from "../../values/expression.js";
import { AS_LOCAL_TEXT, lowerValue } from "../../values/value-tree.js";

const CONNECTING_MS = 10_000;

function lowerStream(node: Node, settings: Settings, isPaged: boolean, context: ToolContext): StreamPlan {
  const { report } = context;
  const key = entryOf(settings, "stream")?.key ?? node;
  const output = field(settings, "output");
  const [duration, maxItems] = [field(node, "for"), field(node, "max_items")];
  if (isPaged) report("conflicting_keys", key, "A stream has no pages.", 'Remove "stream" or "pagination".');
  if (!isDamaged(settings) && !isDamaged(output) && !/^(?:ndjson|sse)$/.test(textOf(field(output, "format")) ?? ""))
    report(
      "missing_key",
      key,
      '"stream" needs a format that tells where each item ends.',
      'State "format: ndjson" or "format: sse" under "output".',
    );
  if (!duration && !maxItems && !isDamaged(node))
    report("missing_key", key, "This stream has no bound.", 'Add "for", such as 2s, or "max_items".');
  const [forMs = 0, timeoutMs = Infinity] = [millisecondsOf(duration), millisecondsOf(field(settings, "timeout"))];
  if (duration && forMs >= timeoutMs)
    report(
      "stream_outlasts_timeout",
      duration,
      `The stream is never read this long, as the call's timeout is ${describeDuration(timeoutMs)}.`,
      'Raise "timeout", which covers the whole call, or shorten this.',
    );
  const lower = (bound: Node | undefined) => bound && lowerValue(bound, { position: "body", asText: true }, context);
  return { duration: lower(duration), maxItems: lower(maxItems) };
}

function lowerDownload(node: Node, settings: Settings, isPaged: boolean, context: ToolContext): DownloadPlan {
  const output = field(settings, "output");
  const format = field(output, "format");
  // A service's format is meant for its other tools.
  const base64 = scalarOf(field(output, "save_base64"));
  const isDecoded = !base64 && format?.file === node.file && !/^(?:auto|binary)$/.test(textOf(format) ?? "");
  const isHead = textOf(field(settings, "method"))?.toUpperCase() === "HEAD";
  const rival = field(settings, "stream")
    ? "stream"
    : isPaged
      ? "pagination"
      : isHead
        ? "method: HEAD"
        : isDecoded && `format: ${textOf(format)}`;
  if (rival)
    context.report(
      "conflicting_keys",
      entryOf(output, "save_to")?.key ?? node,
      `"save_to" writes one whole body as it is, so it does not go with "${rival}".`,
      "Remove one of them.",
    );
  const { tool } = context;
  const isStatedWrite = flagOf(field(tool, "read_only")) === false;
  return {
    path: lowerValue(node, AS_LOCAL_TEXT, context),
    base64: base64 && lowerExpression(base64, "reply", context).plan,
    isOnlyWrite: !isStatedWrite || undefined,
  };
}

export function lowerFlowing(
  settings: Settings,
  { output }: HttpPlan,
  isPaged: boolean,
  context: ToolContext,
): Partial<HttpPlan> {
  const [stream, path] = [field(settings, "stream"), field(field(settings, "output"), "save_to")];
  if (path && field(field(settings, "output"), "save_base64"))
    return { download: lowerDownload(path, settings, isPaged, context) };
  if (path)
    return {
      download: lowerDownload(path, settings, isPaged, context),
      output: { ...output, format: "binary" },
      // No buffer has to hold it, so it may be larger than for other replies.
      maxResponseBytes: parseBytes(quantityOf(field(settings, "max_response_size"))),
    };
  if (!stream) return {};
  const neededMs = (millisecondsOf(field(stream, "for")) ?? 0) + CONNECTING_MS;
  return {
    stream: lowerStream(stream, settings, isPaged, context),
    // Only for a tool that states no timeout.
    timeoutMs: neededMs > LIMITS.callMs ? neededMs : undefined,
  };
}
