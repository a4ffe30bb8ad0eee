import { createHash, createHmac } from "node:crypto";
import { describe, expect, it } from "vitest";
import { bundleOf, webRegistryOf } from "../../../support/bundle.js";
import { dataOf, expectError, httpTool } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";

const env = { KEY_ID: "AKIDEXAMPLE", SECRET: "s3cr3t/with+signs" };
const auth = {
  type: "aws_sigv4",
  access_key: "${KEY_ID}",
  secret_key: "${SECRET}",
  session_token: "${SESSION:-}",
  region: "${REGION:-eu-west-1}",
  service: "s3",
};
const AWKWARD = "a+b c'()*!%2F/é日本;=&";

const hash = (data) => createHash("sha256").update(data).digest("hex");
const hmac = (key, data) => createHmac("sha256", key).update(data).digest();
const strict = (text) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);

/** Works the signature out from what arrived, as a server does. */
function expectSigned({ method, path, query, headers, bytes }) {
  const [, scope, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=\w+\/(.+), SignedHeaders=(.+), Signature=(.+)$/.exec(headers.authorization);
  const segments = path.split("/").map((segment) => (scope.includes("/s3/") ? decodeURIComponent(segment) : segment));
  const canonical = [
    method,
    segments.map(strict).join("/"),
    [...query]
      .map((pair) => pair.map(strict).join("="))
      .sort()
      .join("&"),
    ...names.split(";").map((name) => `${name}:${headers[name]}`),
    "",
    names,
    hash(bytes),
  ];
  const text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hash(canonical.join("\n"))].join("\n");
  expect(signature).toBe(hmac(scope.split("/").reduce(hmac, `AWS4${env.SECRET}`), text).toString("hex"));
}

const put = (service) => ({
  parameters: { key: { type: "string", required: true } },
  execution: {
    method: "PUT",
    url: "${API}/a+b/{{segments key}}?flag&written=c+d",
    params: { prefix: "{{key}}" },
    headers: { "X-Amz-Meta-Kind": "note", "X-Other": "é" },
    body: { key: "{{key}}" },
    auth: { ...auth, service },
  },
});

describe("aws_sigv4", () => {
  it.each(["s3", "execute-api"])("signs awkward keys, the query and the body for %s", async (service) => {
    const { api, call } = await httpTool(put(service), { env: { ...env, SESSION: "session-token\n" } });
    await dataOf(call({ key: AWKWARD }));
    const [request] = api.requests;
    expectSigned(request);
    expect(decodeURIComponent(request.path)).toBe(`/a+b/${AWKWARD}`);
    expect(Object.fromEntries(request.query)).toEqual({ flag: "", written: "c d", prefix: AWKWARD });
    expect(request.headers["x-amz-security-token"]).toBe("session-token");
    expect(request.headers.authorization).toContain("x-amz-meta-kind;x-amz-security-token");
  });

  it("signs retries and redirects anew, and gives another origin nothing", async () => {
    const other = await startServer();
    const { api, call } = await httpTool(
      { execution: { auth, retry: { backoff: "1ms" } } },
      {
        env: { ...env, SESSION: "session-token" },
        replies: [
          { status: 503 },
          { status: 307, headers: { location: "/moved?to=a+b" } },
          { status: 302, headers: { location: other.url } },
        ],
      },
    );
    await dataOf(call());
    expect(api.requests).toHaveLength(3);
    api.requests.forEach(expectSigned);
    expect(Object.keys(other.requests[0].headers).join()).not.toMatch(/authorization|x-amz/);
  });

  it("dates a signature after its wait under a rate limit", async () => {
    const { api, call } = await httpTool({ execution: { auth, rate_limit: { per_second: 1 } } }, { env });
    await call();
    await call();
    const [first, second] = api.requests.map(({ headers }) => headers["x-amz-date"]);
    expect(second > first).toBe(true);
  });

  it("names a setting that cannot be right, and sends nothing", async () => {
    const { api, call } = await httpTool({ execution: { auth } }, { env: { ...env, REGION: "EU (Ireland)" } });
    await expectError(call(), "unavailable", "auth.region");
    expect(api.requests).toEqual([]);
  });

  it("signs on the web, and is left out of a bundle that does not use it", async () => {
    const api = await startServer();
    const registry = await webRegistryOf(put("s3"), { env: { ...env, API: api.url } });
    await dataOf(registry.call("t", { key: AWKWARD }));
    expectSigned(api.requests[0]);
    expect(await bundleOf({ execution: { url: "${API}/x" } }, "web")).not.toContain("aws4_request");
  });
});
