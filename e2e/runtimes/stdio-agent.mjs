// Runs under the runtime that is tested. Each line of stdin is a request, and each line of stdout its answer.
// It does not close its registry unless it is asked to, so its end shows that nothing holds the process open.
import process from "node:process";
import { createInterface } from "node:readline";

const { createRegistry } = await import(process.argv[2]);
const { SHARED_ACTIONS } = await import(new URL("../actions.mjs", process.argv[2]).href);
const { fileTokenStore } = await import(new URL("../store.mjs", process.argv[2]).href);
const registry = createRegistry({ tokenStore: fileTokenStore(process.env.STORE) });
const ACTIONS = { ...SHARED_ACTIONS, cpu: () => process.cpuUsage() };

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify(await ACTIONS[request.action ?? "call"](registry, request)));
}
