// Bundles worker-agent.mjs as a Workers project would, and serves it with workerd. No compatibility flag is set.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { scratch, start, writeScratch } from "../scratch.mjs";

const WORKERD = fileURLToPath(new URL("node_modules/.bin/workerd", import.meta.url));
const AGENT = new URL("worker-agent.mjs", import.meta.url);
const LONGEST_REQUEST_MS = 15_000;

/** The first date on which a promise goes on in its own request when another one resolves it. */
const COMPATIBILITY_DATE = "2024-10-14";

const CONFIG = `using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "agent", worker = (modules = [(name = "worker.js", esModule = embed "worker.js")], compatibilityDate = "${COMPATIBILITY_DATE}")),
    (name = "internet", network = (allow = ["local"], tlsOptions = (trustedCertificates = [embed "trusted.pem"]))),
  ],
  sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "agent")],
);`;

export async function inWorkerd(variables) {
  await build({
    stdin: { contents: readFileSync(AGENT, "utf8"), resolveDir: scratch },
    outfile: join(scratch, "worker.js"),
    bundle: true,
    format: "esm",
    platform: "neutral",
    conditions: ["workerd"],
    define: { VARIABLES: JSON.stringify(variables) },
  });
  writeScratch({ "workerd.capnp": CONFIG });
  const ready = /"port":(\d+)/;
  const server = await start(WORKERD, ["serve", "workerd.capnp", "--control-fd=1"], { ready });
  const url = `http://127.0.0.1:${ready.exec(server.output)[1]}`;

  /** One request to the Worker. worker-agent.mjs says what it may hold. */
  async function ask(request, signal = AbortSignal.timeout(LONGEST_REQUEST_MS)) {
    const response = await fetch(url, { method: "POST", body: JSON.stringify(request), signal });
    assert.ok(response.ok, server.output.slice(-2000));
    return response.json();
  }
  /** A registry of its own in the same Worker. */
  function another(env) {
    const own = { label: randomUUID(), options: { isStored: true, env } };
    return { ask: (request) => ask({ ...request, ...own }), close: () => ask({ action: "close", ...own }) };
  }
  return {
    ask,
    another,
    call: (tool, args) => ask({ options: { allowUnboundedWork: true }, tool, args }),
    async close() {
      await server.kill();
      assert.doesNotMatch(server.output, /Uncaught|on behalf of a different request/);
    },
  };
}
