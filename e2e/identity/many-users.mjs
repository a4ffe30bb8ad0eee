// Prints the heap after 2,000 users have each signed in, refreshed and called, and again after 20,000. Needs --expose-gc.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { pathToFileURL } from "node:url";

const { createRegistry } = await import(pathToFileURL("registry.mjs"));

/** An issuer that remembers nothing, so that all growth is the registry's. A first token has expired when it arrives. */
async function fetch(url, { body }) {
  if (!url.endsWith("/token")) return Response.json({});
  const seconds = new URLSearchParams(body).has("code") ? 0 : 3600;
  return Response.json({ access_token: randomUUID(), refresh_token: randomUUID(), expires_in: seconds });
}

const registry = createRegistry({ redis: process.env.REDIS, fetch });
let next = 0;

async function heapAfter(users) {
  const work = async () => {
    while (next < users) {
      const view = registry.select({ context: { user: `many-${next++}` } });
      const { data } = await view.beginSignIn("crm", { redirectUri: "https://app.example/callback" });
      const callback = `?code=${randomUUID()}&state=${data.state}&iss=${process.env.ISSUER}`;
      assert.ifError((await view.completeSignIn("crm", callback)).error);
      assert.ifError((await view.call("me")).error);
    }
  };
  await Promise.all(Array.from({ length: 50 }, work));
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

console.log(JSON.stringify([await heapAfter(2_000), await heapAfter(20_000)]));
await registry.close();
