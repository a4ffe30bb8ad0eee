import { expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../support/runtime.js";

const parameters = { id: { type: "string", default: "7" } };
const toolWith = (url, TENANT) => httpTool({ parameters, execution: { url } }, { env: { TENANT } });

test.each([
  ...["../other", "..", ".", "a/../b", "a/..", "/../", "%2e%2E/other", "..%2Fother", "..\\other", "..;/other"].map(
    (value) => ["${API}/tenants/${TENANT}/orders", value],
  ),
  ["${API}/tenants/${TENANT}", ".."],
  ["${API}/tenants/${TENANT}?all=1", ".."],
  ["${API}/{{id}}/${TENANT}/orders", "../other"],
  ["${API}/tenants/${TENANT}/{{id}}", "../other"],
  ["${API}/tenants/.${TENANT}/orders", "."],
  ["${API}${TENANT}/orders", "/../other"],
])("%s is refused with %s", async (url, value) => {
  const { api, call } = await toolWith(url, value);
  await expectError(call(), "unavailable", '".."', "TENANT");
  expect(api.requests).toEqual([]);
});

test.each([
  ["${API}/${TENANT}/orders", "v1.2/a..b/.well-known/...", "/v1.2/a..b/.well-known/.../orders"],
  ["${API}/file${TENANT}json", ".", "/file.json"],
  ["${API}/x?from=${TENANT}", "../a", "/x?from=..%2Fa"],
])("%s is sent with %s", async (url, value, want) => {
  const { api, call } = await toolWith(url, value);
  await dataOf(call());
  expect(api.requests[0].url).toBe(want);
});
