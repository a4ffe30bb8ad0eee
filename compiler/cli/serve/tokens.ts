import type { Environment } from "../../../runtime/core/api.js";
import { readVariable } from "../../../runtime/core/environment.js";
import { UserError, warn } from "../terminal.js";
import type { ServeFlags } from "./flags.js";

export const TOKEN_VARIABLE = "HERMES_MCP_TOKEN";
const SHORTEST_GOOD_TOKEN = 16;

/** A caller, known by the variable that holds its token. Without `toolsets` it gets the whole selection. */
export interface Grant {
  variable: string;
  toolsets?: string[];
}

function readGrant(text: string): Grant {
  const [, variable, list] = /^([A-Z_][A-Z0-9_]*)(?:=(.+))?$/.exec(text) ?? [];
  // What was given may be the token itself, so it is not repeated.
  if (!variable)
    throw new UserError(
      "--token-env takes a variable's name in capitals, not the token: NAME, or NAME=TOOLSET,TOOLSET.",
      2,
    );
  return { variable, toolsets: list?.split(",").map((name) => name.trim()) };
}

export function readGrants({ http, tokenEnv }: ServeFlags, env: Environment): Grant[] {
  if (tokenEnv) return tokenEnv.map(readGrant);
  return http !== undefined && readVariable(env, TOKEN_VARIABLE) ? [{ variable: TOKEN_VARIABLE }] : [];
}

/** Tokens by caller. */
export function readTokens(grants: readonly Grant[], env: Environment): Record<string, string> | undefined {
  const variables = new Map<string, string>();
  for (const { variable } of grants) {
    const token = readVariable(env, variable)?.trim();
    if (!token) throw new UserError(`${variable} is not set. It must hold a bearer token.`);
    if (/[^!-~]/.test(token)) throw new UserError(`${variable} must hold visible ASCII characters only.`);
    if (variables.has(token))
      throw new UserError(`${variables.get(token)} and ${variable} hold the same token. Give each caller its own.`);
    if (token.length < SHORTEST_GOOD_TOKEN)
      warn(`${variable} is short enough to guess. Make one with "openssl rand -hex 32".`);
    variables.set(token, variable);
  }
  return grants.length > 0 ? Object.fromEntries([...variables].map(([token, name]) => [name, token])) : undefined;
}
