// What both agents can be asked to do with a registry. It is copied beside the generated module, to share its runtime.
import { resumeChatCalls, startChatCalls } from "hermes-compile/openai";

export const SHARED_ACTIONS = {
  call: (registry, { tool, args = {}, context, cancelAfterMs }) =>
    registry.call(tool, args, { context, signal: cancelAfterMs && AbortSignal.timeout(cancelAfterMs) }),
  explain: (registry, { tool }) => registry.explain(tool),
  list: async (registry) => (await registry.tools()).map(({ name }) => name),
  beginSignIn: (registry, { tool, redirectUri, context }) => registry.beginSignIn(tool, { redirectUri, context }),
  completeSignIn: (registry, { tool, callback, context }) => registry.completeSignIn(tool, callback, { context }),
  signOut: (registry, { tool, context }) => registry.signOut(tool, { context }),
  startTurn: (registry, { message, context }) => startChatCalls(registry, message, { context }),
  resumeTurn: (registry, { state, answers, context }) =>
    resumeChatCalls(registry, state, answers, { context }).catch(({ code }) => ({ refused: code })),
  close: (registry) => registry.close().then(() => "closed"),
};
