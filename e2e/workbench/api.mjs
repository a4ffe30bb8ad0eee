// A small help desk on loopback, which echoes its token as careless APIs do.
import { once } from "node:events";
import { createServer } from "node:http";

export const TOKEN = "desk_4f9a1c77e2b84d05a6c3";
export const MARKUP = `<img src=x onerror="document.title='ran'"><script>document.title='ran'</script>`;

const ticket = (id, subject, name) => ({
  id,
  subject,
  state: "open",
  assignee: { id: id - 4000, name, team: "Support" },
  "due-date": `2031-03-${id - 4100}`,
  tags: ["web", "account"],
  created_at: "2031-03-02T09:14:00Z",
  body: "Since this morning the page keeps loading, and then says that something went wrong.",
});

const TICKETS = [ticket(4117, "Cannot sign in", "Ada"), ticket(4121, "Reset link expired", "Grace")];
const LARGE = JSON.stringify({
  tickets: Array.from({ length: 19_500 }, (_, index) => ticket(4117 + index, "Slow", "Ada")),
});

export async function startApi() {
  const requests = [];
  const server = createServer(({ method, url, headers }, response) => {
    requests.push(`${method} ${url}`);
    const send = (body, status = 200, type = "application/json") =>
      response.writeHead(status, { "content-type": type }).end(typeof body === "string" ? body : JSON.stringify(body));
    if (url === "/large") return send(LARGE);
    if (url === "/markup") return send({ [MARKUP]: MARKUP });
    if (url === "/page") return send(MARKUP, 200, "text/html");
    if (url === "/open") return send({ total: 2, tickets: TICKETS });
    if (headers.authorization !== `Bearer ${TOKEN}`) return send({ message: "Sign in first" }, 401);
    send(method === "POST" ? TICKETS[0] : { total: 2, tickets: TICKETS, debug: `seen ${TOKEN}` });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { url: `http://127.0.0.1:${server.address().port}`, requests, largeBytes: LARGE.length };
}
