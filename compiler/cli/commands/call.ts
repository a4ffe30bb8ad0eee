import { buffer } from "node:stream/consumers";
import { parseArguments, Unreadable } from "../../../runtime/arguments/parse.js";
import type { Arguments, RegistryOptions } from "../../../runtime/core/api.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import { decodeFile } from "../../source/decode.js";
import { askYes, canAsk } from "../ask.js";
import { withProject } from "../open-project.js";
import type { RunOptions } from "../options.js";
import { print, printJson, UserError } from "../terminal.js";

interface CallOptions extends RunOptions {
  args?: string;
  dryRun?: boolean;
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

export async function call(flags: CallOptions, name: string, pairs: string[]): Promise<number> {
  const args = await readArguments(flags, pairs);
  let asking: OpenRegistry;
  const ask: RegistryOptions["approve"] = ({ tool, args: final }) =>
    askYes(asking.secrets().redactText(`Run ${tool} with ${JSON.stringify(final)}?`));
  return withProject(flags, { approve: flags.yes ? () => true : canAsk() ? ask : undefined }, async ({ opened }) => {
    asking = opened;
    // Dying of the signal would leave a command's processes running.
    const interrupt = new AbortController();
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => interrupt.abort());
    const options = { signal: interrupt.signal };
    const result = await (flags.dryRun
      ? opened.dryRun(name, args, options)
      : opened.registry.invoke(name, args, options));
    if (flags.dryRun && result.ok) printJson(result.data);
    else print(result.text);
    return result.ok ? 0 : 1;
  });
}
