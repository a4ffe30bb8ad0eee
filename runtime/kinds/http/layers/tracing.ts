import type { CallContext } from "../../../context/call-context.js";
import { traced } from "../../../context/trace.js";
import { readVariable } from "../../../core/environment.js";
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
  const { secrets, host, tool, env, args, isForStep } = context;
  const given = isForStep ? [] : Object.values(args).flat().map(String);
  // Some are too short to be searched for.
  const keys = [...host.catalog.variablesMetBy(tool).secrets].map((name) => readVariable(env, name));
  const shown = (text: string, isPlain: boolean, value = decodePair(`=${text}`)[1]) =>
    keys.includes(value) ? REDACTED : isPlain || text === REDACTED || given.includes(value) ? text : "...";
  const [folders, pairs] = splitPath(secrets.redactText(path));
  return joinPath(
    secrets.redactText(origin) +
      folders.replace(/[^/]+/g, (part) => shown(part, !/[;=]|^(?=.*[\dA-Z]).{16}/.test(part))),
    pairs.map((pair) =>
      pair.replace(/^([^=]*=)?(.*)/, (_, name = "", text) => name + shown(text, /^\d{0,4}$/.test(text))),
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
