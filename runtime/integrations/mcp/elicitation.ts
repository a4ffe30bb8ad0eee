import { randomBytes } from "node:crypto";
import {
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  ProtocolError,
  ProtocolErrorCode,
  type ServerContext,
} from "@modelcontextprotocol/server";
import { unicodeEscape } from "../../core/escapes.js";
import { isRecord } from "../../core/json/value.js";
import { digest, type Question, subjectOf } from "./approval-gate.js";
import type { ApprovalStore } from "./approval-store.js";

const KEY = "approval";
/** Characters that would make the arguments look like something else than they are. */
const INVISIBLE = /[\u007f-\u009f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/g;

/** An empty `elicitation` means forms. */
export function showsForms(capabilities: unknown): boolean {
  const elicitation = isRecord(capabilities) ? capabilities.elicitation : undefined;
  return isRecord(elicitation) && (elicitation.form !== undefined || elicitation.url === undefined);
}

function wording({ tool, args, coversSteps }: Question): string {
  const shown = JSON.stringify(args, null, 2).replace(INVISIBLE, unicodeEscape);
  return `Run ${tool}${coversSteps ? ", and every step of it," : ""} with these arguments?\n${shown}`;
}

export async function ask(question: Question, identity: string, store: ApprovalStore): Promise<InputRequiredResult> {
  const requestState = randomBytes(24).toString("base64url");
  await store.put(digest(identity, requestState), subjectOf(question));
  // Accepting is the answer, so the form has no fields.
  const request = inputRequired.elicit({
    message: wording(question),
    requestedSchema: { type: "object", properties: {} },
  });
  return inputRequired({ inputRequests: { [KEY]: request }, requestState });
}

export interface Answer {
  subject: string;
  isYes: boolean;
}

/** Uses up the question that a request answers. A yes that comes without one counts for nothing. */
export async function takeAnswer(
  { mcpReq }: ServerContext,
  identity: () => string,
  store: ApprovalStore,
): Promise<Answer | undefined> {
  const state = mcpReq.requestState();
  if (state === undefined) return undefined;
  const subject = await store.take(digest(identity(), state));
  if (subject === undefined) {
    const message = "Invalid or expired requestState: an approval serves one call by one caller. This one was not run.";
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, message, { reason: "invalid_request_state" });
  }
  const response = inputResponse(mcpReq.inputResponses, KEY);
  if (response.kind !== "elicit") return undefined;
  // Some clients make up a field for the answer.
  const isYes = response.action === "accept" && !Object.values(response.content ?? {}).includes(false);
  return { subject, isYes };
}
