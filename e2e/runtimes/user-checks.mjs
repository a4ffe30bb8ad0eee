// Context, sign-ins and waiting turns.
import assert from "node:assert/strict";
import { fails, gives } from "./checks.mjs";
import { consent, expireAccessTokens } from "./identity.mjs";

const as =
  ({ ask }, user) =>
  (action, request) =>
    ask({ action, tool: "me", context: { user }, ...request });

async function signIn(session, user) {
  const { data } = await as(session, user)("beginSignIn", { redirectUri: `${session.api.url}/callback` });
  const done = await as(session, user)("completeSignIn", { callback: consent(data.url, user) });
  assert.equal(done.ok, true, JSON.stringify(done));
}

/** They share only the token store. */
const withTwoAgents =
  (body) =>
  async ({ another, api }) => {
    const agents = [await another(), await another()];
    await body({ ...agents[0], api }, agents[1]).finally(() => Promise.all(agents.map(({ close }) => close())));
  };

const chatCall = (name, id) => ({ id: `${id}`, type: "function", function: { name, arguments: "{}" } });

export const USER_CHECKS = {
  users: {
    "context reaches a template and an expression": async ({ ask }) => {
      gives(await ask({ tool: "placed", context: { user: "é" } }), ["/where?user=%C3%A9", "é"]);
      fails(await ask({ tool: "placed" }), "unavailable", /user/);
      fails(await ask({ tool: "placed", context: { user: 7 } }), "unavailable", /user/);
    },
    "a sign-in is completed elsewhere, once and by its user only": withTwoAgents(async (session, other) => {
      fails(await as(session, "a")("call"), "sign_in_required");
      const { data } = await as(session, "a")("beginSignIn", { redirectUri: `${session.api.url}/callback` });
      const callback = consent(data.url, "a");
      const complete = (user) => as(other, user)("completeSignIn", { callback });
      fails(await complete("b"), "wrong_user");
      assert.equal((await complete("a")).ok, true);
      fails(await complete("a"), "invalid_state");
      gives(await as(session, "a")("call"), { user: "a" });
      fails(await as(session, "b")("call"), "sign_in_required");
      gives(await as(other, "a")("signOut"), { wasSignedIn: true });
      fails(await as(session, "a")("call"), "sign_in_required");
    }),
    "two agents refresh a user's token once between them": withTwoAgents(async (session, other) => {
      await signIn(session, "c");
      const before = session.api.counts["/user-token"];
      for (const round of [1, 2]) {
        expireAccessTokens();
        const calls = [session, other, session, other].map((agent) => as(agent, "c")("call"));
        for (const result of await Promise.all(calls)) gives(result, { user: "c" });
        assert.equal(session.api.counts["/user-token"], before + round);
      }
    }),
    "a sign-in on a device": withTwoAgents(async (session, other) => {
      const { data } = await as(session, "d")("beginSignIn");
      assert.equal(data?.userCode, "ABCD");
      assert.equal((await as(other, "d")("completeSignIn", { callback: data.state })).ok, true);
      gives(await as(session, "d")("call"), { user: "device" });
    }),
    "a turn waits, and is resumed elsewhere, once and by its user only": withTwoAgents(async (session, other) => {
      const message = { tool_calls: ["lowered", "confirmed"].map(chatCall) };
      const { state, questions } = await as(session, "a")("startTurn", { message });
      assert.equal(session.api.counts["/confirmed"], undefined);
      const turn = { state, answers: { [questions[0].id]: true } };
      assert.deepEqual(await as(other, "b")("resumeTurn", turn), { refused: "wrong_context" });
      assert.match(JSON.stringify((await as(other, "a")("resumeTurn", turn)).results), /CD.*reached/);
      assert.deepEqual(await as(session, "a")("resumeTurn", turn), { refused: "already_resumed" });
      assert.equal(session.api.counts["/confirmed"], 1);
    }),
  },
};
