import { isUtf8 } from "node:buffer";
import type { CallResult, Environment, TraceEvent } from "../../runtime/core/api.js";
import { binaryStringOf } from "../../runtime/core/bytes.js";
import { readVariable } from "../../runtime/core/environment.js";
import { parseKeepingSpelling } from "../../runtime/core/json/exact-numbers.js";
import { compact, isRecord } from "../../runtime/core/json/value.js";
import { LIMITS } from "../../runtime/core/limits.js";
import { decodesBase64 } from "../../runtime/jsonata/masking.js";
import type { ProjectPlan, ToolPlan } from "../../runtime/plan/project.js";
import { isUnlabelledLegacy } from "../../runtime/readers/csv/reader.js";
import { decodeMarkup, decodeText, jsonOrText } from "../../runtime/readers/decode.js";
import { decompress } from "../../runtime/readers/decompress.js";
import { REDACTED, withoutPasswords } from "../../runtime/result/redaction.js";
import { isOrdinary } from "../../runtime/result/secret-parts.js";
import type { Answer, Finished, HttpReply, McpAnswer, OpenRegistry, StandIns } from "../../runtime/tooling/index.js";
import { CredentialFields } from "./credential-fields.js";
import { DataBody, TextBodies } from "./data-body.js";
import { type LiveCall, planText } from "./faithful.js";
import { loginTokensIn } from "./login-tokens.js";
import { OutputLog } from "./output-log.js";
import { isTokenRequest } from "./playback.js";
import { withoutPrivateKeys } from "./private-keys.js";
import { holdsMarker, type Opener, projectUnderTest, usesOAuth } from "./run-test.js";
import { addressVariables, offlineEnvironment, toolsBehind } from "./stand-ins.js";
import type { Script, ScriptedReply } from "./test-case.js";

const NEEDED_HEADERS = ["content-type", "link", "location", "retry-after"];

/** Rewrites the live addresses as the ones that the test has offline, so that links in replies still lead home. */
function addressRewriter(test: Script, project: ProjectPlan, live: Environment): (text: string) => string {
  const offline = offlineEnvironment(test, project);
  const pairs = [...addressVariables(toolsBehind(test.tool, project))].flatMap(
    ([name, { fallback }]): [string, string][] => {
      const [real, replacement] = [readVariable(live, name), offline[name] ?? fallback].map((address) =>
        address?.trim().replace(/\/+$/, ""),
      );
      if (!real || !replacement || real === replacement || /^\d+$/.test(real)) return [];
      const origins =
        URL.canParse(real) && URL.canParse(replacement)
          ? [[new URL(real).origin, new URL(replacement).origin] as [string, string]]
          : [];
      return [[withoutPasswords(real), replacement], ...origins];
    },
  );
  return (text) => pairs.reduce((current, [real, replacement]) => current.replaceAll(real, replacement), text);
}

type Seen = HttpReply | Answer | Finished | McpAnswer;

const isHttp = (reply: Seen) => "request" in reply;

function scrub(value: unknown, clean: (text: string) => string): unknown {
  if (value instanceof DataBody) return value.settle((part) => scrub(part, clean));
  if (typeof value === "string") return clean(value);
  if (Buffer.isBuffer(value)) return Buffer.from(clean(value.toString("latin1")), "latin1");
  if (typeof value === "number" || typeof value === "bigint")
    return clean(String(value)) === String(value) ? value : REDACTED;
  if (Array.isArray(value)) return value.map((item) => scrub(item, clean));
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [clean(key), scrub(inner, clean)]));
}

/** A reply as a test has it, without the credentials that it hands out. */
async function scripted(
  { request, status, headers, body: raw, isOpen }: HttpReply,
  headersRead: string,
  texts: TextBodies,
): Promise<ScriptedReply> {
  const { credentials } = texts;
  const kept = Object.entries(headers).filter(
    ([name]) => NEEDED_HEADERS.includes(name) || (headersRead.includes(name) && !/cookie|^content-|^date$/.test(name)),
  );
  const reply = {
    status,
    open: isOpen,
    headers: Object.fromEntries(
      kept.map(([name, value]) => [name, credentials.inHeader(name, [value].flat().join(", "))]),
    ),
  };
  if (raw.length === 0) return reply;
  // The call has failed on a body that cannot be unpacked, or had no use for it.
  const unpack = async () => decompress(raw, String(headers["content-encoding"] ?? ""), LIMITS.responseBytes);
  const bytes = await unpack().catch(() => undefined);
  if (!bytes) return reply;
  const contentType = String(headers["content-type"] ?? "");
  const text = decodeMarkup(bytes, contentType);
  // The CSV reader knows these bytes, and a text would lose them.
  const isMisread = !bytes.includes(0) && isUnlabelledLegacy(bytes, text);
  if (isMisread || (!/charset|^text|xml/.test(contentType) && (!isUtf8(bytes) || bytes.includes(0))))
    return { ...reply, body: texts.hide(binaryStringOf(bytes), bytes, contentType, request.path, true) };
  // One line of NDJSON is JSON too, but would lose the line end that makes it an item.
  const isLines = isOpen || /ndjson|jsonl/.test(contentType);
  const isJson = !isLines && /json/.test(contentType) && typeof jsonOrText(text) === "object" && text.trim() !== "null";
  const body = isJson
    ? credentials.inBody(parseKeepingSpelling(text), request.path)
    : texts.hide(text, bytes, contentType, request.path);
  return compact({ ...reply, body });
}

function scriptedAnswer({ rows, ...rest }: Answer, credentials: CredentialFields): ScriptedReply {
  return { status: 200, headers: {}, answer: { rows: credentials.inBody(rows, "") as Answer["rows"], ...rest } };
}

function scriptedCommand({ exitCode, ...streams }: Finished, texts: TextBodies): ScriptedReply {
  const [stdout, stderr] = [streams.stdout, streams.stderr].map((bytes) =>
    texts.hide(decodeText(bytes, ""), bytes, "", ""),
  );
  return { status: 200, headers: {}, exitCode, stdout, stderr: stderr as string };
}

function scriptedMcpAnswer({ body, isError = false }: McpAnswer, texts: TextBodies): ScriptedReply {
  const hidden =
    typeof body === "string" ? texts.hide(body, Buffer.from(body), "", "") : texts.credentials.inBody(body, "");
  return { status: 200, headers: {}, body: hidden, isError };
}

/** Whether a field holds the way to the next page, though it may be called a token. */
function cursorTest(tools: readonly ToolPlan[]): (name: string) => boolean {
  const pagings = tools.flatMap(({ executions }) =>
    executions.flatMap((execution) => (execution.type === "http" && execution.pagination) || []),
  );
  const lastNames = pagings.map(({ next }) => next?.jsonata.match(/[\w-]+/g)?.at(-1));
  return (name) => lastNames.includes(name);
}

/** The present time, if the tool or one that it calls reads the clock. */
export function timeToFix(tool: ToolPlan, project: ProjectPlan): string | undefined {
  return /\$(?:now|millis)\b/.test(planText(tool, project)) ? new Date().toISOString() : undefined;
}

/** Collects what one live call meets. */
export class Capture {
  readonly #seen: Seen[] = [];
  readonly #see = (reply: Seen) => void this.#seen.push(reply);
  readonly observers: StandIns = {
    observeReply: (reply) => !reply.request.isForChannel && this.#see(reply),
    observeMcpAnswer: this.#see,
    observeAnswer: this.#see,
    observeCommand: this.#see,
  };

  /** The replies as a test has them, and a function that takes the same secrets out of a decoded value. */
  async finish(
    test: Script,
    project: ProjectPlan,
    opened: OpenRegistry,
    result: CallResult,
    log: OutputLog,
  ): Promise<{ replies: ScriptedReply[]; redact(value: unknown): unknown; holdsSecret(text: string): boolean }> {
    const seen = this.#seen;
    const secrets = log.secrets ?? opened.secrets();
    for (const { request } of seen.filter(isHttp))
      secrets.add(/^Basic (.+)/.exec(request.headers.authorization ?? "")?.[1]);
    // Playback answers these itself.
    const captured = seen.filter(
      (reply) => !(isHttp(reply) && usesOAuth(test, project) && isTokenRequest(reply.request)),
    );
    // Tokens that the call obtained are known only now.
    secrets.include(undefined);
    for (const token of await loginTokensIn(captured.filter(isHttp), result.ok && result.data, test.tool, project))
      secrets.add(token);
    const tools = toolsBehind(test.tool, project);
    for (const { name } of tools) secrets.include(opened.catalog.get(name));
    const headersRead = (JSON.stringify(tools).match(/\$headers\.`?[\w-]+|\$lookup\(\$headers[^)]*/g) ?? [])
      .join()
      .toLowerCase();
    const credentials = new CredentialFields(cursorTest(tools));
    const bodies = new TextBodies(tools, credentials);
    const replies = await Promise.all(
      captured.map((reply) =>
        isHttp(reply)
          ? scripted(reply, headersRead, bodies)
          : "exitCode" in reply
            ? scriptedCommand(reply, bodies)
            : "body" in reply
              ? scriptedMcpAnswer(reply, bodies)
              : scriptedAnswer(reply, credentials),
      ),
    );
    credentials.inBody(test.args, "");
    // A credential may come again under a name that tells nothing.
    for (const value of credentials.found) if (!isOrdinary(value) && !/\s/.test(value)) secrets.add(value);
    const rewrite = addressRewriter(test, project, opened.env);
    const isDecoded = decodesBase64(JSON.stringify(tools));
    const hide = (text: string) =>
      secrets.redactText(withoutPrivateKeys(isDecoded ? secrets.redactWithinBase64(text) : text));
    const clean = (text: string) => rewrite(hide(text));
    return {
      holdsSecret: (text) => secrets.occurIn(text),
      redact: (value) => scrub(credentials.inBody(value, ""), hide),
      replies: replies.map(({ status, open, exitCode, isError, ...texts }) =>
        compact({
          status,
          open,
          exitCode,
          isError,
          ...Object.fromEntries(Object.entries(texts).map(([key, value]) => [key, scrub(value, clean)])),
        } as ScriptedReply),
      ),
    };
  }
}

export async function recordReplies(
  test: Script,
  project: ProjectPlan,
  env: Environment,
  open: Opener,
): Promise<LiveCall & { replies: ScriptedReply[] }> {
  // A test's own variables are mostly made up, so the real ones win; those that it unsets choose its alternative.
  const unset = Object.entries(test.env).flatMap(([name, value]) => (value === null ? [[name, undefined]] : []));
  const live = { ...test.env, ...env, ...Object.fromEntries(unset) };
  const [capture, log] = [new Capture(), new OutputLog(test.tool.name)];
  const events: TraceEvent[] = [];
  // The real value of a credential comes from --context.
  const context = Object.fromEntries(Object.entries(test.context ?? {}).filter(([, value]) => !holdsMarker(value)));
  const opened = await open(
    projectUnderTest(project, test),
    { env: live, context, approve: () => true, onTrace: (event) => void events.push(event) },
    { ...capture.observers, watchOutput: log },
  );
  try {
    const result = await opened.registry.call(test.tool.name, test.args);
    const { replies, holdsSecret } = await capture.finish(test, project, opened, result, log);
    return { result, events, replies, holdsSecret, plans: planText(test.tool, project) };
  } finally {
    await opened.registry.close();
  }
}
