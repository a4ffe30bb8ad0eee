import type { Secrets } from "../../../context/secrets.js";
import type { TokenPlan } from "../../../plan/http.js";

type Headers = Record<string, string>;

const BEARER = { header: "authorization", prefix: "Bearer " };

const placeOf = (auth: TokenPlan) => (auth.type === "session" ? auth : BEARER);

/** A tool's own header wins over the token, but cookies go side by side. */
export function hasRoomForToken(auth: TokenPlan, headers: Headers): boolean {
  const { header } = placeOf(auth);
  return header === "cookie" || !headers[header];
}

export function withToken(auth: TokenPlan, headers: Headers, token: string): Headers {
  const { header, prefix } = placeOf(auth);
  const others = headers[header];
  return { ...headers, [header]: `${others ? `${others}; ` : ""}${prefix}${token}` };
}

/** A session's token may be a whole header, such as `sid=...; csrf=...`, of which a reply can echo one value. */
export function rememberPieces(token: string, secrets: Secrets): void {
  for (const [, value] of token.matchAll(/(?:^[\w.-]+[ =]|; *[\w.-]+=)"?([^;"]{8,})/g)) secrets.remember(value);
}
