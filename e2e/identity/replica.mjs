// One process of a multi-user app. A request names a method of the registry and gives its arguments.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { pathToFileURL } from "node:url";

const { createRegistry } = await import(pathToFileURL("registry.mjs"));
const registry = createRegistry({ redis: process.env.REDIS });

const server = createServer(async (request, response) => {
  const result = await registry[request.url.slice(1)](...(await json(request)));
  response.end(JSON.stringify(result));
});
process.once("SIGTERM", () => registry.close().then(() => process.exit(0)));
await once(server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
console.log(`Listening at http://127.0.0.1:${server.address().port}`);
