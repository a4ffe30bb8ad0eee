// AWS Signature Version 4. Only the library's signer is used, as its client has retries of its own.
import { AwsV4Signer } from "aws4fetch";
import { ToolFailure } from "../../../core/failure.js";
import type { SigV4Plan } from "../../../plan/http.js";
import { sha256 } from "../../../platform/crypto.js";
import type { RenderInput } from "../../../templates/template.js";
import type { HttpRequest } from "../message.js";
import { renderCredential } from "./static-auth.js";

/** A platform or a proxy may change these on the way. */
const UNSIGNED = /^(?:accept-encoding|connection|content-length|expect|host|user-agent|x-amzn-trace-id)$/;
const NAME = /^[\w.-]+$/;
const FORMS = { access_key: /^[!-~]+$/, secret_key: /./, session_token: /^[!-~]*$/, region: NAME, service: NAME };

const hex = (byte: number) => byte.toString(16).padStart(2, "0");
const escaped = (character: string) => `%${hex(character.charCodeAt(0)).toUpperCase()}`;

/** Undefined if both keys are optional and unset. */
function renderSettings(plan: SigV4Plan, input: RenderInput): Record<keyof typeof FORMS, string> | undefined {
  const settings = {
    access_key: renderCredential(plan.accessKey, input).trim(),
    secret_key: renderCredential(plan.secretKey, input).trim(),
    session_token: renderCredential(plan.sessionToken, input).trim(),
    region: renderCredential(plan.region, input).trim(),
    service: renderCredential(plan.service, input).trim(),
  };
  if (!settings.access_key && !settings.secret_key) return undefined;
  for (const [key, value] of Object.entries(settings)) {
    if (FORMS[key as keyof typeof FORMS].test(value)) continue;
    const fault = value ? "holds a space or another character that it cannot have" : "is empty";
    throw new ToolFailure("unavailable", `The request cannot be signed: auth.${key} ${fault}.`);
  }
  return settings;
}

/** Servers disagree on a bare `+`, and on punctuation in an object's key, so each is sent in the one spelling that all read alike. */
function unambiguous(path: string, isStorage: boolean): string {
  const [, pathname = "", query = ""] = /^([^?]*)(.*)$/s.exec(path) ?? [];
  const key = isStorage ? pathname.replace(/[^\w.~%/-]|%(?![\da-f]{2})/gi, escaped) : pathname;
  return key + query.replaceAll("+", "%20").replace(/[;!'()*]|%(?![\da-f]{2})/gi, escaped);
}

/** The signer would hash other bytes than are sent for a value beyond ASCII. */
function isSignable([name, value]: [string, string]): boolean {
  if (!/[^\t -~]/.test(value)) return !UNSIGNED.test(name);
  if (!name.startsWith("x-amz-")) return false;
  throw new ToolFailure("invalid_arguments", `The header ${name} must be signed, so it can hold only ASCII.`);
}

export async function signRequest(
  request: HttpRequest,
  plan: SigV4Plan,
  input: RenderInput,
  now: number,
): Promise<HttpRequest> {
  const settings = renderSettings(plan, input);
  if (!settings) return request;
  const { service } = settings;
  const { method, origin, headers, body = "" } = request;
  const isStorage = /^s3(?:$|-|express$)/.test(service);
  const path = unambiguous(request.path, isStorage);
  const signer = new AwsV4Signer({
    method,
    url: (headers.host ? origin.replace(/\/\/.*/, () => `//${headers.host}`) : origin) + path,
    headers: {
      // Without this, the signer leaves the body of an S3 request unsigned.
      "x-amz-content-sha256": Array.from(sha256(body), hex).join(""),
      ...Object.fromEntries(Object.entries(headers).filter(isSignable)),
    },
    allHeaders: true,
    singleEncode: isStorage && service !== "s3",
    accessKeyId: settings.access_key,
    secretAccessKey: settings.secret_key,
    sessionToken: settings.session_token,
    region: settings.region,
    service,
    datetime: new Date(now).toISOString().replace(/[:-]|\.\d+/g, ""),
  });
  return { ...request, path, headers: { ...headers, ...Object.fromEntries((await signer.sign()).headers) } };
}
