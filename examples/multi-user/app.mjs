// The app: one registry for all its visitors. It keeps nothing in memory, so any replica can take any request.
import { randomUUID } from "node:crypto";
import { json } from "node:stream/consumers";
import { resumeChatCalls, startChatCalls } from "hermes-compile/openai";
import { serveJson } from "./servers.mjs";

/** `askModel` gives the model's message for a visitor's text. */
export function startApp(registry, askModel) {
  const routes = {
    async "GET /sign-in"({ url }) {
      const visitor = randomUUID();
      const redirectUri = new URL("/callback", url).href;
      const begun = await registry.beginSignIn("notes", { redirectUri, context: { visitor } });
      if (!begun.ok) return { status: 503, body: begun.error };
      const cookie = `visitor=${visitor}; HttpOnly; SameSite=Lax`;
      return { status: 302, headers: { location: begun.data.url, "set-cookie": cookie } };
    },

    async "GET /callback"({ url, context }) {
      const completed = await registry.completeSignIn("notes", url, { context });
      return completed.ok ? { body: "Signed in." } : { status: 400, body: completed.error };
    },

    // The reply has either results, or questions and a state. The state is encrypted, so the browser may keep it.
    async "POST /chat"({ request, context }) {
      const { text } = await json(request);
      return { body: await startChatCalls(registry, await askModel(text), { context }) };
    },

    async "POST /answers"({ request, context }) {
      const { state, answers } = await json(request);
      return resumeChatCalls(registry, state, answers, { context }).then(
        (body) => ({ body }),
        ({ code, message }) => ({ status: 409, body: { code, message } }),
      );
    },
  };

  return serveJson((request, url) => {
    const visitor = /(?:^|; )visitor=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1] ?? randomUUID();
    const route = routes[`${request.method} ${url.pathname}`];
    return route ? route({ request, url, context: { visitor } }) : { status: 404 };
  });
}
