import type { CallControl } from "../../call/call-control.js";
import type { CallContext } from "../../context/call-context.js";
import type { ChannelRefusal, ChannelRequest, OpenChannel } from "../../context/http-channel.js";
import { readVariable } from "../../core/environment.js";
import { stringifyExact } from "../../core/json/exact-numbers.js";
import { variablesOf } from "../../plan/by-variables.js";
import { contextUseOf } from "../../plan/context-use.js";
import type { HttpPlan } from "../../plan/project.js";
import { sourceOf } from "./auth/token-need.js";
import { Exchange } from "./exchange.js";
import { Inflow, plainBody } from "./flowing/inflow.js";
import { sendRequest } from "./layers/chain.js";
import { connectionIdentity } from "./layers/connection.js";
import { signInIdOf } from "./layers/token.js";
import type { BodyTaker, HttpRequest } from "./message.js";
import { previewRequest } from "./preview.js";
import { readAnyReply } from "./reply.js";
import { renderRequest } from "./request.js";
import { lacksScope, statusFailure } from "./status-error.js";

const inputsByPlan = new WeakMap<HttpPlan, { text: string; variables: string[]; names: string[] }>();

function inputsOf(plan: HttpPlan) {
  const inputs = inputsByPlan.get(plan) ?? {
    text: stringifyExact(plan),
    variables: variablesOf(plan),
    names: [...contextUseOf(plan).names],
  };
  inputsByPlan.set(plan, inputs);
  return inputs;
}

async function identify(plan: HttpPlan, context: CallContext, signInId: string | undefined): Promise<string> {
  const { text, variables, names } = inputsOf(plan);
  const values = [
    signInId ?? null,
    variables.map((name) => readVariable(context.env, name) ?? null),
    names.map((name) => context.context[name] ?? null),
    plan.auth?.type === "session" && (await sourceOf(plan.auth, context)).identity,
    plan.tls !== undefined && (await connectionIdentity(new Exchange(plan, context, context))),
  ];
  return text + stringifyExact(values);
}

async function send(
  plan: HttpPlan,
  base: HttpRequest,
  { read, headers, ...parts }: ChannelRequest,
  context: CallContext,
): Promise<ChannelRefusal | undefined> {
  const take: BodyTaker = (head, flow) => {
    const inflow = new Inflow(flow, context.control);
    const reading = read(head.headers, plainBody(head, inflow));
    return { inflow, taken: reading.then(() => ({ ...head, takenBytes: inflow.receivedBytes })) };
  };
  const request = { ...base, ...parts, headers: { ...base.headers, ...headers }, take, isForChannel: true };
  const reply = await sendRequest(request, new Exchange(plan, context, context));
  if (reply.status < 300) return undefined;
  const { body } = await readAnyReply({ ...plan, output: { format: "text" } }, reply, context);
  const failure = await statusFailure(reply, context.control.clock, plan);
  return { failure, status: reply.status, text: String(body ?? ""), lacksScope: lacksScope(reply) };
}

export const openChannel: OpenChannel = (plan, context) => {
  const base = { ...renderRequest(plan, context, context.secrets) };
  const under = (control: CallControl) => (control === context.control ? context : { ...context, control });
  // Read once, so that nothing in a session, not even its end, goes with the token of a later sign-in.
  const bind = async () => (base.signInId ??= await signInIdOf(plan, context));
  return {
    identify: async () => identify(plan, context, await bind()),
    preview: () =>
      previewRequest(plan, context, context, (shown) => renderRequest(plan, shown, context.secrets)) as object,
    async send(request, control) {
      await bind();
      return send(plan, base, request, under(control));
    },
  };
};
