// The demo API of docs/tutorial.md: a help desk, and a stand-in for a model. Usage: node server.mjs [PORT]
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const TICKETS = [
  { id: 1, subject: "Login fails after a password reset", state: "open", queue: { id: 7, name: "Accounts" } },
  { id: 2, subject: "Renew the certificate", state: "open", queue: { id: 9, name: "Operations" } },
];

/** Speaks Chat Completions. Whatever it is asked, it looks for the login ticket, closes it, and reports. */
function complete({ messages }) {
  const results = messages.filter(({ role }) => role === "tool").map(({ content }) => JSON.parse(content));
  const [found, closed] = results;
  const calling = (name, args) => ({
    content: null,
    tool_calls: [
      { id: `call_${results.length}`, type: "function", function: { name, arguments: JSON.stringify(args) } },
    ],
  });
  let message = { content: `I could not close it: ${JSON.stringify(results.at(-1))}` };
  if (results.length === 0) message = calling("find_tickets", { words: "login" });
  else if (results.length === 1 && found?.[0]) message = calling("close_ticket", { id: found[0].id });
  else if (closed?.state) message = { content: `Ticket ${closed.id} is now ${closed.state}.` };
  return { choices: [{ message: { role: "assistant", ...message } }] };
}

async function answer(request) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  const route = `${request.method} ${pathname}`;
  if (route === "POST /v1/chat/completions") return [200, complete(await json(request))];
  if (request.headers.authorization !== "Bearer demo-token") return [401, { message: "The token is demo-token." }];
  if (route === "GET /tickets") {
    const words = searchParams.get("q")?.toLowerCase() ?? "";
    return [200, { tickets: TICKETS.filter(({ subject }) => subject.toLowerCase().includes(words)) }];
  }
  const ticket = TICKETS.find(({ id }) => route === `POST /tickets/${id}/close`);
  if (!ticket) return [404, { message: "There is no such ticket or route." }];
  ticket.state = "closed";
  return [200, ticket];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => [400, { message: error.message }]);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(Number(process.argv[2] ?? 4010), "127.0.0.1", () =>
  console.log(`The demo API is at http://127.0.0.1:${server.address().port}`),
);
