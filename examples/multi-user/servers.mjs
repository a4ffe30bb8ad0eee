// The notes API that the tools call, and a stand-in for a model. All listens on loopback only.
import { once } from "node:events";
import { createServer } from "node:http";

export async function serveJson(answer) {
  const server = createServer(async (request, response) => {
    try {
      const { status = 200, headers, body = null } = await answer(request, new URL(request.url, address));
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    } catch (error) {
      console.error(error);
      response.writeHead(500).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${server.address().port}`;
  // The example ends when its story does.
  server.unref().on("connection", (socket) => socket.unref());
  return address;
}

/** Asks the issuer whose each token is, and shows only that account's notes. */
export function startNotesApi(issuer) {
  const notes = [
    { id: 1, owner: "first", text: "Buy tea" },
    { id: 2, owner: "first", text: "Water the plants" },
    { id: 3, owner: "second", text: "Book the train" },
  ];
  return serveJson(async ({ method, headers: { authorization = "" } }, { pathname }) => {
    const account = await fetch(`${issuer}/me`, { headers: { authorization } });
    const { sub } = await account.json();
    if (!account.ok) return { status: 401 };
    if (method === "GET") return { body: notes.filter(({ owner }) => owner === sub).map(({ text }) => text) };
    const at = notes.findIndex(({ id, owner }) => pathname === `/notes/${id}` && owner === sub);
    return at < 0 ? { status: 404 } : { body: { deleted: notes.splice(at, 1)[0].text } };
  });
}

/** Deletes a note if the text has its number, and then lists the notes. */
export function scriptedModel(text) {
  const id = /\d+/.exec(text)?.[0];
  const calls = [...(id ? [["delete_note", `{"id":${id}}`]] : []), ["list_notes", "{}"]];
  const tool_calls = calls.map(([name, args], at) => ({ id: `call_${at}`, function: { name, arguments: args } }));
  return { role: "assistant", tool_calls };
}
