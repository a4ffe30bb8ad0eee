import { join } from "node:path";
import { expect, test } from "vitest";
import { root, run } from "../../../support/project.js";
import { startServer } from "../../../support/server.js";

const example = (env) => run(process.execPath, [join(root, "examples/agent/run.mjs")], { env });

test("the example agent reads, corrects a refused call, gets approval and answers", async () => {
  const { status, stdout } = await example();
  expect(status).toBe(0);
  expect(stdout).toContain("invalid_arguments");
  expect(stdout.match(/^approved:.*/gm)).toEqual(['approved: order_stock {"product":"tea","quantity":50}']);
  expect(stdout).toContain("There are now 52.");
});

test("it uses the endpoint that its variables name", async () => {
  const api = await startServer({ json: { choices: [{ message: { role: "assistant", content: "Hello." } }] } });
  const { stdout } = await example({ AGENT_BASE_URL: `${api.url}/v1/`, AGENT_MODEL: "m", AGENT_API_KEY: "key" });
  expect(stdout).toContain("Hello.");
  expect(api.requests).toMatchObject([{ path: "/v1/chat/completions", headers: { authorization: "Bearer key" } }]);
});
