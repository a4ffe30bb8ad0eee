// `execution.stream`: reads a reply until a bound or its end.
import type { CallContext } from "../../../context/call-context.js";
import type { PreparedCall } from "../../../context/kind.js";
import { isRecord } from "../../../core/json/value.js";
import { LIMITS } from "../../../core/limits.js";
import { parseMilliseconds } from "../../../core/quantities.js";
import { Masked } from "../../../jsonata/masked.js";
import type { HttpPlan, ValuePlan } from "../../../plan/project.js";
import { fitResult } from "../../../result/budget.js";
import type { RenderInput } from "../../../templates/template.js";
import { blameFor, renderValue } from "../../../templates/value-tree.js";
import { Exchange } from "../exchange.js";
import type { BodyTaker, HttpReply } from "../message.js";
import { previewRequest } from "../preview.js";
import { readReply } from "../reply.js";
import { renderRequest } from "../request.js";
import { Inflow } from "./inflow.js";
import { type Bounds, StreamReading } from "./stream-reading.js";

function boundsOf({ stream, maxResponseBytes }: HttpPlan, input: RenderInput): Bounds {
  const bound = (plan: ValuePlan | undefined, parse: (given: unknown) => number | undefined, text: string) => {
    const given = plan && renderValue(plan, input);
    if (!plan || given === undefined || given === null) return Infinity;
    const value = parse(given) ?? 0;
    if (!(value >= 1)) input.problems.push({ path: blameFor(plan, input), text });
    return value;
  };
  return {
    ms: bound(stream?.duration, parseMilliseconds, "must be seconds above 0, or a duration such as 500ms"),
    items: bound(stream?.maxItems, (given) => Math.floor(Number(given)), "must be 1 or more"),
    bytes: maxResponseBytes ?? LIMITS.responseBytes,
  };
}

/** Cuts at a whole item. What is cut is not complete, whatever the stream was. */
function fitItems(data: unknown, budget: number): string | undefined {
  if (!isRecord(data) || !Array.isArray(data.items) || typeof data.complete !== "boolean") return undefined;
  const { items, ...rest } = data;
  const frame = (kept: unknown[]) =>
    JSON.stringify({ truncated: true, items: kept, ...rest, complete: false, omitted: items.length - kept.length });
  const room = budget - frame([]).length;
  let used = -1;
  const count = items.findIndex((item) => {
    used += JSON.stringify(item).length + 1;
    return used > room;
  });
  if (count > 0) return frame(items.slice(0, count));
  // An item that is too long by itself is shown in part.
  const part = count === 0 && room >= LIMITS.minResultChars ? fitResult(items[0], JSON.stringify(items[0]), room) : "";
  return room < 0 ? JSON.stringify({ truncated: true, complete: false }) : frame(part ? [JSON.parse(part)] : []);
}

export async function prepareStream(plan: HttpPlan, context: CallContext, input: RenderInput): Promise<PreparedCall> {
  const { output = {} } = plan;
  const request = renderRequest(plan, { ...input, env: context.variables ?? input.env }, context.secrets);
  const bounds = boundsOf(plan, input);
  const { format } = await (output.format === "sse"
    ? import("../../../readers/lines/sse.js")
    : import("../../../readers/lines/ndjson.js"));
  let latest: StreamReading | undefined;

  const take: BodyTaker = (head, flow) => {
    const inflow = new Inflow(flow, context.control);
    latest = new StreamReading(head, output, bounds, context);
    return { inflow, taken: latest.read(inflow, format) };
  };

  /** The body of a status that `accept_status` lets through is no stream, but one item. */
  async function readWhole(reply: HttpReply): Promise<StreamReading> {
    const reading = new StreamReading(reply, output, bounds, context);
    const { body } = await readReply(plan, reply, context);
    await reading.take([body]);
    reading.isComplete = true;
    return reading;
  }

  return {
    preview: () => ({
      ...(previewRequest(plan, input, context, (shown) => renderRequest(plan, shown, context.secrets)) as object),
      stream: {
        ...(bounds.ms < Infinity && { for: `${bounds.ms}ms` }),
        ...(bounds.items < Infinity && { max_items: bounds.items }),
      },
    }),
    async run() {
      const reading = await new Exchange(plan, input, context).perform({ ...request, take }, (reply) => {
        if (reply.status >= 300 || !latest) return readWhole(reply);
        // Thrown here, an error says that a write was refused. After other items it cannot mean that.
        if (latest.failure && !latest.hasBegun) throw latest.failure;
        return latest;
      });
      const { failure, shown, real, isComplete: complete } = reading;
      if (failure) throw failure;
      context.notes.fit = fitItems;
      const result = { items: shown, complete };
      return shown.every((item, index) => item === real[index])
        ? result
        : new Masked(result, { items: real, complete });
    },
  };
}
