import { base64Of, utf8Of } from "../../../core/bytes.js";
import { ToolFailure } from "../../../core/failure.js";
import type { AuthPlan } from "../../../plan/http.js";
import type { Template } from "../../../plan/project.js";
import { type RenderInput, renderText } from "../../../templates/template.js";
import { renderHeaders } from "../headers.js";
import { appendPairs } from "../query.js";

export function basicAuthorization(credentials: string): string {
  return `Basic ${base64Of(utf8Of(credentials))}`;
}

/** A credential's text, less the line break that one read from a file ends in. */
export function renderCredential(template: Template | undefined, input: RenderInput): string {
  return template ? renderText(template, input).replace(/[\r\n]+$/, "") : "";
}

function headerValue(name: string, template: Template, input: RenderInput): string {
  return renderHeaders([[name, { text: template }]], input)[name] ?? "";
}

/** Adds credentials that need no request of their own. An empty one is optional and unset, so nothing is sent. */
export function applyStaticAuth(
  auth: AuthPlan,
  headers: Record<string, string>,
  pairs: string[],
  input: RenderInput,
): void {
  if (auth.type === "bearer") {
    const token = headerValue("authorization", auth.token, input);
    if (token) headers.authorization ??= `Bearer ${token}`;
  } else if (auth.type === "basic") {
    const [username, password] = [renderCredential(auth.username, input), renderCredential(auth.password, input)];
    if (username.includes(":"))
      throw new ToolFailure("unavailable", 'The username of Basic authentication cannot hold ":".');
    if (username || password) headers.authorization ??= basicAuthorization(`${username}:${password}`);
  } else if (auth.type === "api_key") {
    const name = auth.in === "cookie" ? "cookie" : auth.name.toLowerCase();
    const value = auth.in === "query" ? renderCredential(auth.value, input) : headerValue(name, auth.value, input);
    if (!value) return;
    if (auth.in === "query") appendPairs(pairs, auth.name, value);
    else if (auth.in === "header") headers[name] ??= value;
    else headers.cookie = `${headers.cookie ? `${headers.cookie}; ` : ""}${auth.name}=${value.replaceAll(";", "%3B")}`;
  }
}
