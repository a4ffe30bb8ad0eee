// A whole agent: node examples/agent/run.mjs ["a task"]
// It runs offline against a scripted model. For a real one, set AGENT_BASE_URL (an OpenAI-compatible endpoint,
// up to and including /v1), AGENT_MODEL and, if it needs one, AGENT_API_KEY.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { chatTools, runChatCalls } from "hermes-compile/openai";
import { startScriptedModel, startShop } from "./servers.mjs";

const MOST_TURNS = 10;
const MODULE = "../../generated/agent/registry.mjs";
const { AGENT_BASE_URL, AGENT_MODEL, AGENT_API_KEY } = process.env;
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

if (Boolean(AGENT_BASE_URL) !== Boolean(AGENT_MODEL)) {
  console.error("Set both AGENT_BASE_URL and AGENT_MODEL, or neither.");
  process.exit(2);
}

const build = ["build", "-C", pathOf("."), "-o", MODULE, "--target", "openai"];
execFileSync(process.execPath, [pathOf("../../dist/compiler/cli/main.js"), ...build], { stdio: "inherit" });
const { createRegistry } = await import(MODULE);

const baseUrl = AGENT_BASE_URL?.replace(/\/$/, "") || (await startScriptedModel());
const registry = createRegistry({
  env: { SHOP_URL: await startShop() },
  // The shop is make-believe, so every order is approved. Ask a person here.
  approve({ tool, args }) {
    console.log(`approved: ${tool} ${JSON.stringify(args)}`);
    return true;
  },
});

async function askModel(request) {
  const response = await fetch(`${baseUrl}/chat/completions`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(AGENT_API_KEY && { authorization: `Bearer ${AGENT_API_KEY}` }) },
    body: JSON.stringify({ model: AGENT_MODEL, ...request }),
  });
  if (!response.ok) throw new Error(`The model answered ${response.status}: ${await response.text()}`);
  return (await response.json()).choices[0];
}

async function runAgent(task) {
  const messages = [{ role: "user", content: task }];
  for (let turn = 0; turn < MOST_TURNS; turn++) {
    const choice = await askModel({ messages, tools: await chatTools(registry, { strict: true }) });
    const { message } = choice;
    for (const { function: call } of message.tool_calls ?? []) console.log(`call:     ${call.name} ${call.arguments}`);
    const results = await runChatCalls(registry, choice);
    if (results.length === 0) return message.content;
    for (const { content } of results) console.log(`result:   ${content}`);
    messages.push(message, ...results);
  }
  throw new Error(`The model gave no answer within ${MOST_TURNS} turns.`);
}

try {
  console.log(`answer:   ${await runAgent(process.argv[2] ?? "Check the tea and coffee, and restock what is low.")}`);
} catch (error) {
  console.error([error.message, error.cause?.message].filter(Boolean).join(": "));
  process.exitCode = 1;
} finally {
  await registry.close();
}
