import { expect, test } from "vitest";
import { registryOf } from "../../support/project.js";
import { dataOf, expectError } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const tool = { execution: { url: "${API}/${PLACE:-home}", auth: { type: "bearer", token: "${API_TOKEN}" } } };

async function open(options = {}) {
  const api = await startServer();
  const env = { API: api.url, API_TOKEN: "first-token-value" };
  const registry = await registryOf(tool, { env, ...options });
  const sent = async () => {
    await dataOf(registry.call("t"));
    const { url, headers } = api.requests.at(-1);
    return [url, headers.authorization];
  };
  return { env, registry, sent };
}

test("the next call sees a variable that was changed, set or removed", async () => {
  const { env, registry, sent } = await open();
  expect(await sent()).toEqual(["/home", "Bearer first-token-value"]);
  Object.assign(env, { API_TOKEN: "second-token-value", PLACE: "away" });
  expect(await sent()).toEqual(["/away", "Bearer second-token-value"]);
  delete env.API_TOKEN;
  await expectError(registry.call("t"), "unavailable");
});

test("a call sees a variable that its middleware sets", async () => {
  const { env, registry, sent } = await open();
  delete env.API_TOKEN;
  registry.use((call, next) => {
    env.API_TOKEN = "from-middleware";
    return next(call);
  });
  expect(await sent()).toEqual(["/home", "Bearer from-middleware"]);
});

test("a call sees a variable that its check changes", async () => {
  const renew = async () => Boolean(Object.assign(env, { API_TOKEN: "from-the-check" }));
  const { env, sent } = await open({ checks: { t: renew } });
  expect(await sent()).toEqual(["/home", "Bearer from-the-check"]);
});
