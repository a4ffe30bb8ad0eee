// Runs under the runtime that is tested. Each line of stdin is a request, and each line of stdout its answer.
import process from "node:process";
import { createInterface } from "node:readline";

const { createRegistry } = await import(process.argv[2]);
const registry = createRegistry();

for await (const line of createInterface({ input: process.stdin })) {
  const { tool, args } = JSON.parse(line);
  console.log(JSON.stringify(tool ? await registry.call(tool, args) : process.cpuUsage()));
}
await registry.close();
