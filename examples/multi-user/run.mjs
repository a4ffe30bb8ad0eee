// Two users sign in to one app, each sees only their own notes, and a deletion waits for approval: npm run example:users
// A real authorization server, the notes API and two replicas of the app all run on loopback.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fileTokenStore } from "hermes-compile";
import { signInAt, startProvider } from "../../e2e/identity/provider.mjs";
import { startApp } from "./app.mjs";
import { scriptedModel, startNotesApi } from "./servers.mjs";

const MODULE = "../../generated/multi-user/registry.mjs";
const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const build = ["build", "-C", pathOf("."), "-o", MODULE, "--strict"];
execFileSync(process.execPath, [pathOf("../../dist/compiler/cli/main.js"), ...build], { stdio: "inherit" });
const { createRegistry } = await import(MODULE);

const provider = await startProvider({ clients: [{ client_id: "notes-app" }] });
const env = {
  ISSUER_URL: provider.issuer,
  NOTES_URL: await startNotesApi(provider.issuer),
  HERMES_TOKEN_KEY: randomBytes(32).toString("base64url"),
};
// The replicas share only these variables and this folder.
const folder = mkdtempSync(join(tmpdir(), "notes-app-"));
const registries = [1, 2].map(() => createRegistry({ env, tokenStore: fileTokenStore(folder) }));
const [app, replica] = await Promise.all(registries.map((registry) => startApp(registry, scriptedModel)));

/** A browser with this cookie. */
function visitorWith(cookie) {
  const post = async (url, body) =>
    (await fetch(url, { method: "POST", headers: { cookie }, body: JSON.stringify(body) })).json();
  return {
    says: (text) => post(`${app}/chat`, { text }),
    approves: ({ state, questions }) => post(`${replica}/answers`, { state, answers: { [questions[0].id]: true } }),
  };
}

async function signIn(account) {
  const { headers } = await fetch(`${app}/sign-in`, { redirect: "manual" });
  const [cookie] = headers.get("set-cookie").split(";");
  const callback = await signInAt(headers.get("location"), account);
  assert.equal(await (await fetch(callback, { headers: { cookie } })).json(), "Signed in.");
  return visitorWith(cookie);
}

const resultsOf = ({ results }) => results.map(({ content }) => JSON.parse(content));

function show(what, got, expected) {
  console.log(`${what.padEnd(36)}${JSON.stringify(got)}`);
  assert.deepEqual(got, expected);
}

try {
  show("Before signing in:", resultsOf(await visitorWith("").says("My notes"))[0].code, "sign_in_required");
  const [first, second] = [await signIn("first"), await signIn("second")];
  show("The first user sees:", resultsOf(await first.says("My notes")), [["Buy tea", "Water the plants"]]);
  show("The second user sees:", resultsOf(await second.says("My notes")), [["Book the train"]]);

  const waiting = await first.says("Delete note 1");
  const [{ tool, args }] = waiting.questions;
  show("The first user is asked about:", [tool, args], ["delete_note", { id: 1 }]);
  show("The second user says yes:", (await second.approves(waiting)).code, "wrong_context");
  show("The first does, on another replica:", resultsOf(await first.approves(waiting)), [
    { deleted: "Buy tea" },
    ["Water the plants"],
  ]);
  show("And once more:", (await first.approves(waiting)).code, "already_resumed");
} finally {
  await Promise.all([provider.stop(), ...registries.map((registry) => registry.close())]);
  rmSync(folder, { recursive: true });
}
