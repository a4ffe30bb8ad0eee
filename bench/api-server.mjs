// The API, in a process of its own so that its work is not counted. It refuses a request that a peer got wrong.
import { createServer } from "node:http";
import { REPLIES, TOKEN } from "./workload.mjs";

const [small, large] = [Buffer.from(REPLIES.small), Buffer.from(REPLIES.large)];

const SLOW_MS = 50;

function answerSlowly(id, response) {
  const answer = () => response.setHeader("content-type", "application/json").end(`{"id":${id},"user":${small}}`);
  setTimeout(answer, SLOW_MS);
}

const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://api");
  const isAllowed = request.headers.authorization?.startsWith(`Bearer ${TOKEN}`);
  if (isAllowed && pathname.startsWith("/slow/")) return answerSlowly(pathname.slice("/slow/".length), response);
  const isSearch =
    pathname === "/trackers/1/search" &&
    searchParams.get("query") === "login fails & more" &&
    searchParams.get("limit") === "50";
  const body = !isAllowed ? undefined : pathname === "/users/user-42" ? small : isSearch ? large : undefined;
  response.writeHead(body ? 200 : 400, { "content-type": "application/json", "content-length": body?.length ?? 0 });
  response.end(body);
});
server.keepAliveTimeout = 600_000;
server.listen(0, "127.0.0.1", () => process.send(`http://127.0.0.1:${server.address().port}`));
process.on("disconnect", () => process.exit());
