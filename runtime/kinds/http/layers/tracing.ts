import type { CallContext } from "../../../context/call-context.js";
import { traced } from "../../../context/trace.js";
import { hasSecretName, readVariable } from "../../../core/environment.js";
import { decodePair } from "../../../core/escapes.js";
import { REDACTED } from "../../../result/redaction.js";
import type { HttpRequest } from "../message.js";
import { joinPath, splitPath } from "../query.js";
import type { Layer } from "./layer.js";

/**
 * A signature, or a token that a server made up, is in no variable. So a value of the query is shown only if it is a
 * small number or the caller's own argument, and the same goes for a long, random part of the path.
 */
export function tracedUrl({ origin, path }: HttpRequest, context: CallContext): string {
  const { secrets, host, tool, env, args, isForStep, notes } = context;
  const given = (isSecret: boolean) =>
    Object.entries(args)
      .flatMap(([name, value]) => (hasSecretName(name) === isSecret ? value : []))
      .map(String);
  // A step's argument may be a token that an earlier step was given.
  const open = isForStep ? [] : given(false);
  // Some are too short to be searched for.
  const keys = [
    ...given(true),
    ...[...host.catalog.variablesMetBy(tool).secrets].map((name) => readVariable(env, name)),
  ];
  const shown = (text: string, isPlain: boolean, value = decodePair(`=${text}`)[1]) =>
    keys.includes(value) ? REDACTED : isPlain || text === REDACTED || open.includes(value) ? text : "...";
  // What a login meets is not yet known to be secret, so only its author's own text is safe.
  const isPlainPart = (part: string) =>
    notes.onLoginReply ? JSON.stringify(tool.executions).includes(part) : !/[;=]|^(?=.*[\dA-Z]).{16}/.test(part);
  const [folders, pairs] = splitPath(secrets.redactText(path));
  return joinPath(
    secrets.redactText(origin) + folders.replace(/[^/]+/g, (part) => shown(part, isPlainPart(part))),
    pairs.map((pair) =>
      pair.replace(
        /^([^=]*=)?(.*)/,
        (_, name = "", text) => name + shown(text, /^\d{0,4}$/.test(text) && !notes.onLoginReply),
      ),
    ),
  );
}

/** Tells of each request that leaves. */
export const tracing: Layer = (next) => (request, call) =>
  call.context.host.onTrace
    ? traced(
        call.context,
        { type: "request", method: request.method, url: tracedUrl(request, call.context) },
        () => next(request, call),
        ({ status, body, takenBytes }) => ({ status, bytes: takenBytes ?? body.length }),
      )
    : next(request, call);
