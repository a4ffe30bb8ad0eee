// What a yes is bound to. Stored turns hold these digests, so a change in how they are made refuses their calls.
import type { Offer } from "../../../catalog/offer.js";
import { allVariablesOf, isSecretOf } from "../../../catalog/tool.js";
import { type CallContext, plainContext } from "../../../context/call-context.js";
import { readVariable } from "../../../core/environment.js";
import { canonicalJson, isRecord } from "../../../core/json/value.js";
import type { SignInMark } from "../../../dispatch/call-sign-ins.js";
import { loadCallSignIns } from "../../../dispatch/sign-in-part.js";
import { resolve } from "../../../offers/resolver.js";
import type { Scope } from "../../../offers/scope.js";
import { toolsUsedBy } from "../../../plan/uses.js";
import { digestOf } from "../../../tokens/sealed-entry.js";

/** The offer, and those of all the tools that it may come to call. */
async function offersFrom(first: Offer, scope: Scope): Promise<Offer[]> {
  const offers = new Map([[first.tool.name, first]]);
  for (const { tool, execution, scriptTools = [] } of offers.values()) {
    tool.loadExecutions?.();
    for (const name of [...toolsUsedBy(execution).needs, ...scriptTools]) {
      const used = offers.has(name) ? undefined : scope.host.catalog.get(name);
      const verdict = used && (await resolve(scope, (resolver) => resolver.verdict(used, true)));
      if (verdict && !Array.isArray(verdict)) offers.set(name, verdict);
    }
  }
  return [...offers.values()];
}

/** Each default in a schema, with its place. The rest of a schema cannot change what valid arguments do. */
function defaultsIn(schema: unknown, place = ""): unknown[] {
  if (typeof schema !== "object" || schema === null) return [];
  const own = isRecord(schema) && "default" in schema ? [[place, schema.default]] : [];
  return [...own, ...Object.entries(schema).flatMap(([key, inner]) => defaultsIn(inner, `${place}/${key}`))];
}

/** Secrets are left out, as they may be rotated while a turn waits. A handler's code cannot be seen into. */
function conductOf({ tool, execution, parameters, pins, config }: Offer, { env }: Scope): unknown {
  const settings = allVariablesOf(tool).filter((name) => !isSecretOf(tool, name));
  return [
    tool.name,
    execution.type === "handler" ? "handler" : execution,
    defaultsIn(parameters),
    pins,
    config,
    settings.map((name) => [name, readVariable(env, name)]),
  ];
}

/** The sign-ins that the call may come to use. */
export async function signInsBehind(offer: Offer, call: CallContext, scope: Scope): Promise<SignInMark[]> {
  if (!scope.host.hasPart("signIn")) return [];
  const tools = (await offersFrom(offer, scope)).map(({ tool }) => tool);
  return (await loadCallSignIns(scope.host)).signInsOf(tools, call);
}

/** Differs if the call would do anything else: by its arguments, its context, or the definitions that it runs. */
export async function subjectOf(offer: Offer, call: CallContext, scope: Scope): Promise<string> {
  const conduct = (await offersFrom(offer, scope)).map((each) => conductOf(each, scope));
  return digestOf(canonicalJson([call.args, plainContext(call), conduct]));
}
