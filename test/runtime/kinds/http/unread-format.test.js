import { expect, test } from "vitest";
import { registryOf } from "../../../support/project.js";
import { dataOf, expectError } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

async function call(type, output, body = "id\n1\n") {
  const api = await startServer({ headers: { "content-type": type }, body });
  const registry = await registryOf([{ execution: { url: "${API}/x" }, output }], { env: { API: api.url } });
  return registry.call("t", {});
}

test.each([
  ["application/x-ndjson", { transform: "id", list: true }, "ndjson"],
  ["text/csv; charset=utf-8", { transform: '{ "all": $.id }' }, "csv"],
  ["text/event-stream", { transform: "[data.id]" }, "sse"],
  ["application/yaml", { transform: "$[id = 1]" }, "yaml"],
])("%s with %j names the format to state", (type, output, format) =>
  expectError(call(type, output), "invalid_response", `format: ${format}`),
);

test.each([
  ["text/csv", { transform: "$match($, /z/).match" }],
  ["text/csv", { transform: "$match(/z/).match" }],
  ["text/csv", { transform: "$headers.etag" }],
  ["text/csv", { transform: "null" }],
  ["text/csv", { transform: "id", format: "text" }],
  ["text/csv", { transform: "id" }, "\n"],
  ["text/plain", { transform: "id" }],
])("%s with %j still gives nothing", async (type, output, body) => {
  expect(await dataOf(call(type, output, body))).toBeNull();
});
