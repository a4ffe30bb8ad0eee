import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { root, writeProject } from "./project.js";

export const SERVER_FILE = join(root, "test/support/upstream-server.mjs");

const PARAMETERS = {
  ...Object.fromEntries(["a", "id", "size"].map((name) => [name, { type: "integer" }])),
  ...Object.fromEntries(["command", "echo", "method", "path", "region"].map((name) => [name, { type: "string" }])),
  result: { type: "object" },
};

/** A tool that passes its arguments to the server's tool of the same name. */
export const mcpTool = (name, { execution, ...more } = {}) => ({
  name,
  read_only: true,
  parameters: PARAMETERS,
  execution: { type: "mcp", tool: name, ...execution },
  ...more,
});

export const serviceFile = (service) => ({ "definitions/_service.yaml": service });

/** The `mcp` setting of the hand-written server, and what it has logged. */
export function stdioServer(quirks = [], { env, ...more } = {}) {
  const LOG = join(writeProject(), "log");
  const lines = () => (existsSync(LOG) ? readFileSync(LOG, "utf8").trim().split("\n") : []);
  const pids = () => lines().map(Number).filter(Boolean);
  const mcp = { argv: [process.execPath, SERVER_FILE, ...quirks], env: { LOG, ...env }, ...more };
  return {
    mcp,
    files: serviceFile({ mcp }),
    pids,
    starts: () => pids().length,
    received: (method) => lines().filter((line) => line.includes(`"method":"${method}"`)),
  };
}

export function isAlive(pid, { countsUnreaped = true } = {}) {
  try {
    process.kill(pid, 0);
    return countsUnreaped || !/\) Z/.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
