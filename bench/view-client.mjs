// Calls one tool, on one registry or through a new view each time.
import { CASES, openRegistry } from "./view-cases.mjs";
import { CALLS } from "./workload.mjs";

const registries = { plain: await openRegistry(false), overridden: await openRegistry(true) };
let request = 0;

process.on("message", async ({ name, hasViews, calls }) => {
  if (calls === 0) {
    globalThis.gc();
    return process.send({ heap: process.memoryUsage().heapUsed });
  }
  const { view, hasOverrides } = CASES[name];
  const registry = hasOverrides ? registries.overridden : registries.plain;
  const outputs = new Set();
  const before = process.cpuUsage();
  for (let made = 0; made < calls; made++) {
    const target = hasViews ? registry.select(view(request++)) : registry;
    outputs.add(await target.dispatch(CALLS.small.tool, CALLS.small.args));
  }
  const { user, system } = process.cpuUsage(before);
  process.send({ microseconds: (user + system) / calls, outputs: [...outputs] });
});
process.on("disconnect", () => process.exit());
process.send("ready");
