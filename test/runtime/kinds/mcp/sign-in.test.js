import { fileTokenStore } from "hermes-compile";
import { resumeChatCalls, startChatCalls } from "hermes-compile/openai";
import { expect, test, vi } from "vitest";
import { webRegistryOf } from "../../../support/bundle.js";
import { registryOf, writeProject } from "../../../support/project.js";
import { dataOf, expectError } from "../../../support/runtime.js";
import { startServer } from "../../../support/server.js";
import { answer, mcpTool, STREAM, serviceAt, startOld } from "../../../support/upstream.js";
import { userIssuer } from "../../../support/user-issuer.js";

/** One account for all callers. Each registry that `open` gives stands for a process. */
async function setUp() {
  const issuer = userIssuer();
  const rest = await startServer(issuer.answer);
  const api = await startOld(({ id, request }) => {
    const { status, json } = issuer.answer(request);
    return status
      ? { status }
      : { headers: STREAM, body: answer(id, { ...json, session: request.headers["mcp-session-id"] }) };
  });
  const auth = { type: "oauth2", authorization_url: `${rest.url}/a`, token_url: `${rest.url}/token`, client_id: "app" };
  const remote = (name, more) => mcpTool(name, { execution: { mcp: { url: `${api.url}/mcp` }, auth }, ...more });
  const plain = (name, path, execution, more) => ({
    name,
    description: "A tool.",
    execution: { url: rest.url + path, auth, ...execution },
    ...more,
  });
  const tools = [
    remote("read"),
    remote("write", { read_only: undefined, confirm: true }),
    plain("me", "/me", {}, { confirm: true }),
    { name: "both", description: "A tool.", execution: { type: "steps", steps: [{ id: "a", tool: "me" }] } },
    plain("records", "/records", {
      pagination: { type: "cursor", param: "after", next: "next", items: "items", max_items: 1 },
    }),
    plain("log_in", "/echo", {}, { internal: true }),
    plain("in_session", "/me", { auth: { type: "session", tool: "log_in", token: "bearer" } }),
  ];
  const tokenStore = fileTokenStore(writeProject());
  const open = () => registryOf(tools, { tokenStore });
  const signIn = async (registry, user) => {
    const { url } = await dataOf(registry.beginSignIn("read", { redirectUri: "http://127.0.0.1/back" }));
    await dataOf(registry.completeSignIn("read", issuer.consent(url, user)));
  };
  return { issuer, api, remote, open, signIn };
}

test.each(["Node", "the web"])("a session outlasts a refresh and no sign-in, on %s", async (platform) => {
  const { issuer, api, remote, open, signIn } = await setUp();
  const registry = await (platform === "Node" ? open() : webRegistryOf(remote("read")));
  const other = platform === "Node" ? await open() : registry;
  await signIn(other, "bob");
  expect(await dataOf(registry.call("read"))).toEqual({ user: "bob", session: "s1" });
  issuer.expire("bob");
  expect(await dataOf(registry.call("read"))).toEqual({ user: "bob", session: "s1" });
  const { length } = api.requests;
  await signIn(other, "carol");
  expect(await dataOf(registry.call("read"))).toEqual({ user: "carol", session: "s2" });
  await registry.close();
  expect(api.requests.slice(length).map(({ headers }) => headers["mcp-session-id"])).not.toContain("s1");
  expect([...api.sessions]).toEqual(["s1"]);
});

test("a cursor and a login's session end with the sign-in", async () => {
  const { issuer, open, signIn } = await setUp();
  const registry = await open();
  await signIn(registry, "bob");
  const { next_cursor: cursor } = await dataOf(registry.call("records"));
  issuer.expire("bob");
  await dataOf(registry.call("read"));
  expect((await dataOf(registry.call("records", { cursor }))).items).toEqual(["bob/1"]);
  expect(await dataOf(registry.call("in_session"))).toEqual({ user: "bob" });
  await registry.signOut("read");
  await expectError(registry.call("in_session"), "sign_in_required");
  await signIn(registry, "carol");
  expect(await dataOf(registry.call("in_session"))).toEqual({ user: "carol" });
  await expectError(registry.call("records", { cursor }), "invalid_arguments", "cursor");
});

test("nobody is asked about a call that lacks its sign-in", async () => {
  const [registry, approve] = [await (await setUp()).open(), vi.fn(() => true)];
  for (const name of ["write", "me", "both"])
    await expectError(registry.call(name, {}, { approve }), "sign_in_required");
  expect(approve).not.toHaveBeenCalled();
});

test("a waiting turn outlasts a refresh and a sign-out, and its yes does not pass to a new sign-in", async () => {
  const { issuer, api, open, signIn } = await setUp();
  const registry = await open();
  await signIn(registry, "bob");
  const call = { id: "c", type: "function", function: { name: "write", arguments: "{}" } };
  const start = () => startChatCalls(registry, { role: "assistant", tool_calls: [call] });
  const resume = ({ state, questions }) => resumeChatCalls(registry, state, { [questions[0].id]: true });
  const [first, second] = [await start(), await start()];
  issuer.expire("bob");
  await dataOf(registry.call("read"));
  expect((await resume(first)).results[0].content).toContain("bob");
  await registry.signOut("read");
  await expect(resume(second)).rejects.toMatchObject({ code: "sign_in_required" });
  await signIn(registry, "carol");
  const { length } = api.requests;
  expect((await resume(second)).results[0].content).toContain("under an earlier sign-in to write");
  expect(api.requests).toHaveLength(length);
});

test("a refusal ends a session only if the whole session is refused, and a trace counts a stream's bytes", async () => {
  let refusal;
  const api = await startOld(undefined, ({ body }) => refusal?.applies.test(body) && refusal);
  const events = [];
  const files = serviceAt(api, { auth: { type: "bearer", token: "${TOKEN}" } });
  const registry = await registryOf(
    [mcpTool("read")],
    { env: { TOKEN: "some-token" }, onTrace: (event) => events.push(event) },
    files,
  );
  await dataOf(registry.call("read"));
  const { id } = JSON.parse(api.requests.at(-1).body);
  expect(events.findLast(({ type }) => type === "request").bytes).toBe(answer(id, { session: "s1" }).length);
  const headers = { "www-authenticate": 'Bearer error="insufficient_scope", scope="a a:write"' };
  for (const [given, words, session] of [
    [{ applies: /./, headers }, 'wants "a a:write". Use a token', "s1"],
    [{ applies: /tools\/call/ }, "403", "s1"],
    [{ applies: /./ }, "403", "s2"],
  ]) {
    refusal = { status: 403, ...given };
    await expectError(registry.call("read"), "http_error", words);
    refusal = undefined;
    expect(await dataOf(registry.call("read"))).toEqual({ session });
  }
});
