// The server that `import --mcp` names. No message quotes a value, which may be a credential.
import { refuseMarks, variableMark } from "../../samples/marks.js";
import type { Server } from "../../upstream/service.js";
import { UserError } from "../terminal.js";

export interface ServerFlags {
  mcp?: string | true;
  env?: string[];
  header?: string[];
}

const withVariables = (text: string) =>
  text.replace(/\$\{([A-Za-z_]\w*(?::-[^{}]*)?)\}/g, (_, name) => variableMark(name));

function variableOf(flag: string): [string, string] {
  const [, name, value] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(flag) ?? [];
  if (!name) throw new UserError("--env takes a variable's NAME, or NAME=value.", 2);
  return [name, value === undefined ? variableMark(name) : withVariables(value)];
}

function headerOf(flag: string): [string, string] {
  const [, name, value] = /^([\w-]+): *(\S.*)$/.exec(flag.trim()) ?? [];
  // A shell leaves the scheme alone when it expands a variable that only .env has.
  if (!name || !value || /^(?:bearer|basic|token)$/i.test(value))
    throw new UserError("--header takes a name and a value, in single quotes: 'Authorization: Bearer ${TOKEN}'.", 2);
  return [name, withVariables(value)];
}

/** Undefined if they name none, which leaves it to the service that is there. */
export function serverOfFlags({ mcp, env = [], header = [] }: ServerFlags, words: string[]): Server | undefined {
  refuseMarks([mcp, ...env, ...header, ...words].join(" "), "The command line");
  const isAddress = (text = "") => /^(?:https?:\/\/|\$\{)/i.test(text);
  const [url, ...argv] =
    typeof mcp === "string" ? [mcp, ...words] : isAddress(words[0]) ? words : [undefined, ...words];
  if (url !== undefined && (!isAddress(url) || argv.length > 0))
    throw new UserError(
      "--mcp takes one http or https address. A command goes last: --name NAME --mcp -- COMMAND...",
      2,
    );
  if (env.length > 0 && argv.length === 0) throw new UserError("--env is for a command, which goes last, after --.", 2);
  if (header.length > 0 && url === undefined) throw new UserError("--header is for an address: --mcp URL.", 2);
  if (url !== undefined) return { url: withVariables(url), headers: header.map(headerOf) };
  return argv.length > 0 ? { argv: argv as string[], env: env.map(variableOf) } : undefined;
}
