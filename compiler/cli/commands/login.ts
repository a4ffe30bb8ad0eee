import type { CallResult, SignInRegistry } from "../../../runtime/core/api.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import { printable } from "../../diagnostics/render.js";
import { isServicePath } from "../../project/definition-tree.js";
import { settingsIn } from "../../upstream/asking-project.js";
import { listenForCallback } from "../loopback-callback.js";
import { withProject } from "../open-project.js";
import { withServer } from "../open-server.js";
import type { RunOptions } from "../options.js";
import { readProjectFiles } from "../project-files.js";
import { print, UserError } from "../terminal.js";

interface LoginOptions extends RunOptions {
  device?: boolean;
  redirectUri?: string;
}

function dataOf<Data>(result: CallResult<Data>): Data {
  if (result.ok) return result.data;
  throw new UserError(printable(result.error.message));
}

async function byDevice(registry: SignInRegistry, service: string): Promise<void> {
  const { url, userCode, state } = dataOf(await registry.beginSignIn(service));
  print(printable(`To sign in to ${service}, open this address on any device:\n\n  ${url}\n\nThe code is ${userCode}`));
  dataOf(await registry.completeSignIn(service, state));
}

async function byBrowser(registry: SignInRegistry, service: string, stated: string | undefined): Promise<void> {
  const callback = await listenForCallback(stated);
  try {
    const { url, state, expiresAt } = dataOf(await registry.beginSignIn(service, { redirectUri: callback.address }));
    const outcome = callback.outcome(state, expiresAt, (address) => registry.completeSignIn(service, address));
    print(printable(`To sign in to ${service}, open this address in a browser on this machine:\n\n  ${url}\n`));
    dataOf(await outcome);
  } finally {
    callback.close();
  }
}

/** An MCP server may list its tools only after a sign-in, so until then its folder has none. */
async function withService(
  flags: RunOptions,
  name: string,
  use: (opened: OpenRegistry) => Promise<number>,
): Promise<number> {
  const { sources } = readProjectFiles(flags.directory);
  const folder = `definitions/${name}`;
  const [only, another] = Object.keys(sources).filter((path) => path.startsWith(`${folder}/`));
  const isBare = only && !another && isServicePath(only) && settingsIn(sources[only]).mcp;
  return isBare ? withServer(sources, folder, flags, {}, use) : withProject(flags, {}, ({ opened }) => use(opened));
}

export function login(flags: LoginOptions, name: string): Promise<number> {
  return withService(flags, name, async (opened) => {
    const { service, authorizationUrl, deviceUrl } = dataOf(await opened.signInNamed(name));
    if (!opened.keepsTokens)
      throw new UserError("The project's folder is read-only, so a sign-in would be lost. Set HERMES_REDIS_URL.");
    if (flags.device && !deviceUrl) throw new UserError(`${service} has no device_url. Leave out --device.`);
    if (flags.device || !authorizationUrl) await byDevice(opened.registry, service);
    else await byBrowser(opened.registry, service, flags.redirectUri);
    print(`Signed in to ${service}.`);
    return 0;
  });
}

export function logout(flags: RunOptions, service: string): Promise<number> {
  return withService(flags, service, async (opened) => {
    const { wasSignedIn } = dataOf(await opened.registry.signOut(service));
    print(wasSignedIn ? `Signed out of ${service}.` : `You were not signed in to ${service}.`);
    return 0;
  });
}
