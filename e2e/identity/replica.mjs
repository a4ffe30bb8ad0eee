// One process of a multi-user app. A request names a method of the registry, or of a waiting turn, and gives its arguments.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { createRegistry } = await import(pathToFileURL("registry.mjs"));
const { resumeChatCalls, startChatCalls } = await import(pathToFileURL("openai.mjs"));
const registry = createRegistry({ redis: process.env.REDIS });
const withCode = ({ code, message }) => ({ ok: false, error: { code, message } });
const asMethod =
  (run) =>
  (...given) =>
    run(registry, ...given).then((data) => ({ ok: true, data }), withCode);
const turns = { start: asMethod(startChatCalls), resume: asMethod(resumeChatCalls) };

const server = createServer(async (request, response) => {
  const method = request.url.slice(1);
  const result = await (turns[method] ?? registry[method])(...(await json(request)));
  response.end(JSON.stringify(result));
});
process.once("SIGTERM", () => registry.close().then(() => process.exit(0)));
await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
console.log(`Listening at http://127.0.0.1:${server.address().port}`);
