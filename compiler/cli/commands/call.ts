import { buffer } from "node:stream/consumers";
import { parseArguments, Unreadable } from "../../../runtime/arguments/parse.js";
import type { Arguments, RegistryOptions, TraceEvent } from "../../../runtime/core/api.js";
import { stringifyExact } from "../../../runtime/core/json/exact-numbers.js";
import { signInOf } from "../../../runtime/plan/http.js";
import { requestOf } from "../../../runtime/plan/uses.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import { printable } from "../../diagnostics/render.js";
import { decodeFile } from "../../source/decode.js";
import type { Opener } from "../../testing/run-test.js";
import { describeEvent } from "../../testing/trace-text.js";
import { type Trial, tryCall } from "../../testing/trial.js";
import { askYes, canAsk } from "../ask.js";
import { openRegistry } from "../open-project.js";
import { type AuthoringOptions, projectToCall, recordCall } from "../recording/record-call.js";
import { HIDDEN_ONLY_HERE, tellNotes } from "../recording/record-tests.js";
import { painterFor, print, printJson, tell, UserError } from "../terminal.js";

interface CallOptions extends AuthoringOptions {
  args?: string;
  dryRun?: boolean;
  raw?: boolean;
  trace?: boolean;
  yes?: boolean;
}

/** Values stay text, which the tool's schema then turns into its types. A repeated key makes a list. */
function readPairs(pairs: readonly string[]): Arguments {
  const values = new Map<string, string[]>();
  for (const [index, pair] of pairs.entries()) {
    const [, key, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined)
      throw new UserError(
        `Argument ${index + 1} is not key=value. Quote a value that holds spaces, or pass JSON with --args.`,
        2,
      );
    values.set(key, [...(values.get(key) ?? []), value]);
  }
  return Object.fromEntries([...values].map(([key, list]) => [key, list.length === 1 ? list[0] : list]));
}

async function readArguments({ args }: CallOptions, pairs: readonly string[]): Promise<unknown> {
  const overlay = readPairs(pairs);
  const text = args === "-" ? decodeFile(await buffer(process.stdin)).text : args;
  const parsed = parseArguments(text);
  // Broken JSON goes through as it is, to get the answer that a model would.
  return parsed instanceof Unreadable ? text : { ...parsed, ...overlay };
}

const isPair = (word: unknown): word is string => typeof word === "string" && /^[\w.-]+=/.test(word);

/** `--record` takes the next word for its name, also where that is the tool or an argument. */
function untangled(flags: CallOptions, name: string, pairs: string[]): [CallOptions, string, string[]] {
  const { record } = flags;
  if (isPair(record)) return [{ ...flags, record: true }, name, [record, ...pairs]];
  return typeof record === "string" && isPair(name)
    ? [{ ...flags, record: true }, record, [name, ...pairs]]
    : [flags, name, pairs];
}

/** Gives whether there was a reply that the tool accepts. A transform that breaks on it is why one asks. */
function printRaw({ raw, result, kept, hidesMore }: Trial): boolean {
  if (kept.whyLost) throw new UserError(`The call was made, but ${kept.whyLost}.`);
  const own = raw.filter(({ tool }) => tool === kept.tool);
  const refusal = result.ok || own.length > 0 ? undefined : kept.replies.at(-1);
  if (own.length > 1)
    tellNotes([{ message: `These are ${own.length} pages. The transform gets each item by itself.` }]);
  for (const { body } of own) printJson(body ?? null);
  if (hidesMore) tellNotes([{ message: HIDDEN_ONLY_HERE }]);
  if (refusal && refusal.status >= 300 && refusal.body !== undefined)
    printJson(JSON.parse(stringifyExact(refusal.body)));
  if (result.ok && own.length === 0) printJson(result.data);
  if (!result.ok) tell(result.text);
  return result.ok || (own.length > 0 && result.error.code === "transform_error");
}

const tellEvent = (event: TraceEvent) => tell(painterFor(process.stderr)("faint", printable(describeEvent(event))));

export async function call(...given: [CallOptions, string, string[]]): Promise<number> {
  const [flags, name, pairs] = untangled(...given);
  const args = await readArguments(flags, pairs);
  const project = projectToCall(flags, name);
  let opened: OpenRegistry;
  const open: Opener = async (plan, ...rest) => (opened = await openRegistry(plan, flags, ...rest));
  const ask: RegistryOptions["approve"] = ({ tool, args: final }) =>
    askYes(opened.secrets().redactText(`Run ${tool} with ${JSON.stringify(final)}?`));
  const approve = flags.yes ? () => true : canAsk() ? ask : undefined;
  // The failure may be that of any step, and only its message names the service.
  const tellLogin = (message: string) => {
    const service = /(?:not signed in|Your sign-in) to (.+?)(?: has ended)?\. Please sign in/.exec(message)?.[1];
    const requests = project.tools.flatMap(({ executions }) => executions.flatMap((plan) => requestOf(plan) ?? []));
    const lacking = service && requests.find((request) => signInOf(request)?.service === service);
    if (lacking) tellNotes([{ message: `To sign in, run "${opened.loginCommand(lacking)}".` }]);
  };
  // Dying of the signal would leave a command's processes running.
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interrupt.abort());
  const { signal } = interrupt;

  if (flags.dryRun) {
    const previewing = await open(project, { approve });
    const result = await previewing.dryRun(name, args, { signal }).finally(() => previewing.registry.close());
    if (result.ok) printJson(result.data);
    else print(result.text);
    return result.ok ? 0 : 1;
  }
  const records = flags.record !== undefined;
  const keep = records ? "replies" : flags.raw ? "raw" : "nothing";
  const trial = await tryCall(project, name, args, open, {
    approve,
    signal,
    keep,
    onTrace: flags.trace ? tellEvent : undefined,
  });
  if (!flags.raw) print(trial.result.text);
  const isOk = flags.raw ? printRaw(trial) : trial.result.ok;
  tellNotes(trial.emptyMatches);
  if (!trial.result.ok && trial.result.error.code === "sign_in_required") tellLogin(trial.result.error.message);
  return (!records || (await recordCall(trial, flags))) && isOk ? 0 : 1;
}
