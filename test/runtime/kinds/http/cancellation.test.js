import { setTimeout as pause } from "node:timers/promises";
import { expect, test } from "vitest";
import { dataOf, expectError, gate, httpTool } from "../../../support/runtime.js";
import { arrival, oauth, pagedExecution, pagesOf, sent, startIssuer } from "../../../support/services.js";

/** Starts a call, and cancels it once `ready` settles and the call has had a moment to reach its wait. */
async function cancel(call, ready) {
  const aborter = new AbortController();
  const pending = call({}, { signal: aborter.signal });
  await ready;
  await pause(30);
  aborter.abort();
  return expectError(pending, "cancelled");
}

/** A request that hangs, and a promise of the client's hanging up. */
function hanging() {
  const { open, opened } = gate();
  return { reply: (_, response) => void response.on("close", open), closed: opened };
}

test("ends the wait before a retry, which is then never sent", async () => {
  const { api, call } = await httpTool({}, { replies: { status: 503, headers: { "retry-after": "1" } } });
  await cancel(call, arrival(api));
  await pause(1200);
  expect(api.requests).toHaveLength(1);
});

test("gives up a turn under a rate limit to the next call", async () => {
  const { api, call } = await httpTool({ execution: { rate_limit: { per_minute: 1 }, timeout: "90s" } });
  await dataOf(call());
  await cancel(call);
  // Had the first kept its turn, this one's would be past the deadline, and it would be rate_limited.
  await cancel(call);
  expect(api.requests).toHaveLength(1);
});

test("leaves the queue of a concurrency cap without taking a place", async () => {
  const held = gate();
  const { api, call } = await httpTool(
    { execution: { rate_limit: { concurrency: 1 } } },
    { replies: () => held.opened },
  );
  const first = call();
  await cancel(call, arrival(api));
  held.open({ json: 1 });
  await dataOf(first);
  await dataOf(call());
  expect(api.requests).toHaveLength(2);
});

test("does not fail the others that wait for the same token", async () => {
  const held = gate();
  const issuer = await startIssuer(() => held.opened);
  const { api, call } = await httpTool({ execution: { auth: oauth } }, { env: issuer.env });
  const cancelled = cancel(call, arrival(issuer));
  const patient = call();
  await cancelled;
  held.open({});
  await dataOf(patient);
  expect(sent(api, "authorization")).toEqual(["Bearer access-token-1"]);
});

test("hangs up on a token request that nobody waits for", async () => {
  const { reply, closed } = hanging();
  const issuer = await startIssuer();
  issuer.replies = [reply, issuer.replies];
  const { call } = await httpTool({ execution: { auth: oauth } }, { env: issuer.env });
  await cancel(call, arrival(issuer));
  await dataOf(call());
  await closed;
  expect(issuer.requests).toHaveLength(2);
});

test("lets a refresh finish, so that the rotated token is not lost", async () => {
  const [held, stored] = [gate(), gate()];
  const issuer = await startIssuer(() => held.opened);
  const { call } = await httpTool(
    { execution: { auth: { ...oauth, refresh_token: "${REFRESH}" } } },
    { env: { ...issuer.env, REFRESH: "refresh-token-0" }, onToken: stored.open },
  );
  await cancel(call, arrival(issuer));
  held.open({ refresh_token: "refresh-token-1" });
  expect(await stored.opened).toMatchObject({ refreshToken: "refresh-token-1" });
});

test("stops paging", async () => {
  const { reply, closed } = hanging();
  const { api, call } = await httpTool(
    { execution: pagedExecution("link") },
    { replies: [pagesOf("link", [1, 2, 3], 1), reply] },
  );
  await cancel(call, arrival(api, 2));
  await closed;
  expect(api.requests).toHaveLength(2);
});

test("says that a write under way may have been applied", async () => {
  const { api, call } = await httpTool({ execution: { method: "POST" } }, { replies: { hang: true } });
  expect(await cancel(call, arrival(api))).toMatchObject({
    retryable: false,
    message: expect.stringContaining("may have been applied"),
  });
});
