import { expect, test } from "vitest";
import { cli, toolFiles, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const auth = { type: "bearer", token: "${TOKEN}" };
const cwd = writeProject(
  toolFiles([
    { name: "inner", internal: true, execution: [{ url: "${FIRST}/a" }, { url: "${SECOND}/b", auth }] },
    { name: "loose", internal: true, execution: { url: "${NEVER_SET}" } },
    { name: "outer", toolset: "ops", execution: { type: "steps", steps: [{ id: "one", tool: "inner" }] } },
  ]),
);

test("doctor traces a missing variable through steps and alternatives, and lets internal tools be", async () => {
  const { status, stdout } = await cli(["doctor", "--json"], { cwd });
  expect(JSON.parse(stdout).findings).toMatchObject([
    { tools: ["outer"], message: expect.stringContaining("inner needs either FIRST or SECOND with TOKEN") },
  ]);
  expect(status).toBe(1);
});

test("a dry run shows the request of the alternative in use, and sends nothing", async () => {
  const api = await startServer();
  const { stdout } = await cli(["call", "outer", "--dry-run"], { cwd, env: { SECOND: api.url, TOKEN: "long-secret" } });
  expect(JSON.parse(stdout).steps).toMatchObject([
    { id: "one", request: { url: `${api.url}/b`, headers: { authorization: "Bearer [redacted]" } } },
  ]);
  expect(api.connections).toBe(0);
});
