// Runs in workerd, bundled beside the generated module. Each request is one action on a registry that outlives it.
import { fileTokenStore } from "hermes-compile";
import { aiSdkTools } from "hermes-compile/ai-sdk";
import { anthropicTools, runAnthropicCalls } from "hermes-compile/anthropic";
import { geminiTools, runGeminiCalls } from "hermes-compile/gemini";
import { langChainTools } from "hermes-compile/langchain";
import { chatTools, responsesTools, runChatCalls, runResponsesCalls } from "hermes-compile/openai";
import { openAIAgentsTools } from "hermes-compile/openai-agents";
import { SHARED_ACTIONS } from "./actions.mjs";
import { createRegistry } from "./generated/registry.ts";

/** Each lists the tools and runs one. The frameworks are not installed here, so their constructors are stand-ins. */
const ADAPTERS = {
  chat: async (registry, name) => [
    await chatTools(registry, { strict: true }),
    await runChatCalls(registry, { tool_calls: [{ id: "1", type: "function", function: { name, arguments: "{}" } }] }),
  ],
  responses: async (registry, name) => [
    await responsesTools(registry),
    await runResponsesCalls(registry, { output: [{ type: "function_call", call_id: "1", name, arguments: "{}" }] }),
  ],
  anthropic: async (registry, name) => [
    await anthropicTools(registry),
    await runAnthropicCalls(registry, { content: [{ type: "tool_use", id: "1", name, input: {} }] }),
  ],
  gemini: async (registry, name) => [
    await geminiTools(registry),
    await runGeminiCalls(registry, { candidates: [{ content: { parts: [{ functionCall: { name, args: {} } }] } }] }),
  ],
  async aiSdk(registry, name) {
    const tools = await aiSdkTools(registry, { jsonSchema: (schema) => schema });
    return [tools, await tools[name].execute({}, {})];
  },
  async langChain(registry, name) {
    class DynamicStructuredTool {
      constructor(fields) {
        Object.assign(this, fields);
      }
    }
    const tools = await langChainTools(registry, { DynamicStructuredTool });
    return [tools, await tools.find((tool) => tool.name === name).func({})];
  },
  async agents(registry, name) {
    const tools = await openAIAgentsTools(registry, { tool: (fields) => fields });
    return [tools, await tools.find((tool) => tool.name === name).execute({})];
  },
};

const [entries, locked] = [new Map(), new Set()];

/** As a Durable Object would be, for the registries that are asked for with `isStored`. */
const STORE = {
  get: (key) => entries.get(key),
  set: (key, value) => entries.set(key, value),
  async lock(key, work) {
    while (locked.has(key)) await scheduler.wait(10);
    locked.add(key);
    return work().finally(() => locked.delete(key));
  },
};

function open({ isStored, ...options } = {}) {
  const tokenStore = isStored ? STORE : undefined;
  const registry = createRegistry({ ...options, tokenStore, env: { ...VARIABLES, ...options.env }, onToken() {} });
  registry.register({
    name: "double",
    schema: {
      description: "A tool.",
      parameters: { type: "object", properties: { n: { type: "integer", maximum: 9 } }, required: ["n"] },
    },
    handler: ({ n }) => n * 2,
  });
  return registry;
}

/** At module scope, Workers allows no timer, random number or I/O. */
const atModuleScope = open();
const listedAtModuleScope = await atModuleScope.select({ disabledTools: ["checked"] }).definitions();
const others = new Map();

/** Requests with the same `options` and `label` share a registry. */
function registryOf({ options, label }) {
  if (!options && !label) return atModuleScope;
  const key = JSON.stringify([options, label]);
  if (!others.has(key)) others.set(key, open(options));
  return others.get(key);
}

const ACTIONS = {
  ...SHARED_ACTIONS,
  listedAtModuleScope: () => listedAtModuleScope.length,
  adapt: (registry, { adapter, tool }) => ADAPTERS[adapter](registry, tool),
  fileTokenStore: () => fileTokenStore("."),
};

export default {
  async fetch(incoming, _, context) {
    const request = await incoming.json();
    const { action = "call", leaveAfterMs } = request;
    const work = (async () => ACTIONS[action](registryOf(request), request))().catch((error) => ({
      thrown: `${error}`,
    }));
    if (request.waitUntil) context.waitUntil(work);
    return Response.json(await (leaveAfterMs ? scheduler.wait(leaveAfterMs).then(() => "left") : work));
  },
};
