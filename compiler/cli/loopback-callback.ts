// Where a browser comes back to during `login`, by RFC 8252.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { CallResult } from "../../runtime/core/api.js";
import { messageOf } from "../../runtime/core/failure.js";
import { UserError } from "./terminal.js";

const ANY_PORT = "http://127.0.0.1:0/callback";
const LOOPBACK: Record<string, string> = { "127.0.0.1": "127.0.0.1", localhost: "127.0.0.1", "[::1]": "::1" };
const PAGE_HEADERS = {
  "content-type": "text/plain; charset=utf-8",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
  connection: "close",
};

export async function listenForCallback(stated = ANY_PORT) {
  const url = URL.canParse(stated) ? new URL(stated) : undefined;
  const host = url?.protocol === "http:" ? LOOPBACK[url.hostname] : undefined;
  if (!url || !host)
    throw new UserError("--redirect-uri must be on this machine, as http://127.0.0.1:8400/callback is.");
  const server = createServer();
  await once(server.listen(Number(url.port), host), "listening").catch((thrown) => {
    throw new UserError(`Cannot listen at ${stated}: ${messageOf(thrown)}.`);
  });
  const isFixed = Number(url.port) > 0;
  url.port = String((server.address() as AddressInfo).port);
  return {
    // Servers compare it letter by letter.
    address: isFixed ? stated : url.href,

    /** Completes the first request that has this `state`. Any other, such as one from an old tab, ends nothing. */
    outcome: (state: string, expiresAt: number, complete: (address: string) => Promise<CallResult>) =>
      new Promise<CallResult>((resolve, reject) => {
        const expire = () => reject(new UserError("The sign-in has expired. Run the command again."));
        setTimeout(expire, expiresAt - Date.now()).unref();
        let completing: Promise<CallResult> | undefined;
        server.on("request", async ({ url: path = "" }, response) => {
          if (new URLSearchParams(path.replace(/^[^?]*/, "")).get("state") !== state) {
            response.writeHead(400, PAGE_HEADERS).end("This is not the sign-in that the terminal is waiting for.");
            return;
          }
          const closed = once(response, "close");
          completing ??= complete(path);
          const result = await completing;
          response
            .writeHead(result.ok ? 200 : 400, PAGE_HEADERS)
            .end(result.ok ? "You are signed in. You can close this page." : result.error.message);
          await closed;
          resolve(result);
        });
      }),

    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
