// The AI SDK does not tell `execute` whether a call was approved. Being executed proves nothing: `execute` can be
// called directly, and a setting can turn `needsApproval` off.
import { isRecord } from "../../core/json/value.js";

export interface Execution {
  toolCallId: string;
  messages?: readonly { content: unknown }[];
  abortSignal?: AbortSignal | undefined;
}

interface Part {
  type: string;
  toolCallId?: string;
  approvalId?: string;
  approved?: boolean;
}

const partsOf = (message?: { content: unknown }): Part[] => (Array.isArray(message?.content) ? message.content : []);

/** The SDK hands one object to `toolApproval` and then to `execute`. Call ids would not do, as they recur between runs. */
const approvedInputs = new WeakSet<object>();

async function noting(verdict: unknown, input: unknown): Promise<unknown> {
  const status = await verdict;
  if (isRecord(input) && (isRecord(status) ? status.type : status) === "approved") approvedInputs.add(input);
  return status;
}

/**
 * Wraps the `toolApproval` setting of AI SDK 7, so that its "approved" counts for a `confirm` tool. The SDK runs such a
 * call just as one that the setting passes over, which must still be refused.
 */
export function aiSdkApproval<Setting extends object | undefined>(setting: Setting): Setting {
  if (typeof setting === "function")
    return ((options: { toolCall: { input: unknown } }) => noting(setting(options), options.toolCall.input)) as Setting;
  const rules = Object.entries(setting ?? {}).map(([name, rule]) => [
    name,
    rule &&
      ((input: unknown, options: unknown) => noting(typeof rule === "function" ? rule(input, options) : rule, input)),
  ]);
  return Object.fromEntries(rules);
}

/** What a person or the setting decided about a call, if anything. A setting's yes serves one execution. */
export function decisionOn(input: unknown, { toolCallId, messages = [] }: Execution): boolean | undefined {
  if (isRecord(input) && approvedInputs.delete(input)) return true;
  const request = messages
    .flatMap(partsOf)
    .findLast((part) => part.type === "tool-approval-request" && part.toolCallId === toolCallId);
  if (!request) return undefined;
  return partsOf(messages.at(-1)).find(
    (part) => part.type === "tool-approval-response" && part.approvalId === request.approvalId,
  )?.approved;
}
