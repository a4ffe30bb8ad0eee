import { readFileSync } from "node:fs";
import { readVariable } from "../../../runtime/core/environment.js";
import { messageOf } from "../../../runtime/core/failure.js";
import { listNames } from "../../../runtime/core/names.js";
import { claimStdout } from "../../../runtime/integrations/mcp/claim-stdout.js";
import { isLoopback } from "../../../runtime/integrations/mcp/hosts.js";
import {
  type CallRecord,
  type HttpOptions,
  serveHttp,
  serveStdio,
  type ViewChooser,
} from "../../../runtime/integrations/mcp/index.js";
import { cleanMessage } from "../../../runtime/result/error-message.js";
import { type OpenRegistry, projectTokenStore, RedisConnection } from "../../../runtime/tooling/index.js";
import { packageFile } from "../../package-files.js";
import { projectEnvironment } from "../env-file.js";
import { compileInMemory, withProject } from "../open-project.js";
import { checkIssuerFlags, readAddress, readBodyLimit, readRedisUrl, type ServeFlags } from "../serve/flags.js";
import { flushTelemetry } from "../serve/flush-telemetry.js";
import { reloadOnChange } from "../serve/reload.js";
import { noteIdleScopes } from "../serve/scope-notes.js";
import { ServedProject } from "../serve/served-project.js";
import { noteSharedAccounts } from "../serve/shared-accounts.js";
import { type Grant, readGrants, readTokens, TOKEN_VARIABLE } from "../serve/tokens.js";
import { tell, UserError, warn } from "../terminal.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM"];
const LISTEN_PROBLEMS: Record<string, string> = {
  EADDRINUSE: "the port is in use",
  EACCES: "this user may not use that port",
  EADDRNOTAVAIL: "this machine has no such address",
  ENOTFOUND: "the name is not known",
};

function logCall({ tool, outcome, durationMs, caller }: CallRecord): void {
  const time = new Date().toISOString();
  const duration = Number(durationMs.toFixed(1));
  tell(JSON.stringify({ time, tool, ok: outcome === "ok", outcome, duration_ms: duration, caller }));
}

/** A client passes on a variable that it lacks as empty or as `${NAME}`, which would hide the one in `.env`. */
function dropUnfilledVariables(): void {
  for (const name of Object.keys(process.env)) if (!readVariable(process.env, name)) delete process.env[name];
}

function noteMissingSelection({ selection, catalog }: OpenRegistry, grants: readonly Grant[]): void {
  if (selection.request.enabled || (grants.length > 0 && grants.every(({ toolsets }) => toolsets))) return;
  const configured = catalog.graph.names().filter((name) => catalog.graph.plan(name).config);
  const message = "No toolset is selected, so every tool is served and no config applies";
  if (configured.length === 0) tell(`${message}.`);
  else warn(`${message}: the config of ${listNames(configured)} pins nothing. Select with --toolset or --platform.`);
}

/** The server starts all the same, as tools without limits do not need Redis and it may yet come up. */
async function warnIfUnreachable(url: string): Promise<void> {
  const redis = new RedisConnection(url);
  const problem = await redis.problem();
  if (problem) warn(`${problem} Calls that are limited, need approval or must refresh a token fail until it can.`);
  await redis.close();
}

function explainListenFailure(thrown: NodeJS.ErrnoException, { host, port }: HttpOptions): never {
  if (!thrown.syscall) throw thrown;
  throw new UserError(`Cannot listen on ${host}:${port}: ${LISTEN_PROBLEMS[thrown.code ?? ""] ?? thrown.message}.`);
}

export async function serve(flags: ServeFlags): Promise<number> {
  // Before any plugin loads, and never released: a plugin may print until the process ends.
  const stdout = claimStdout();
  const address = readAddress(flags);
  checkIssuerFlags(flags);
  const maxBodyBytes = readBodyLimit(flags);
  if (!address) dropUnfilledVariables();
  const env = projectEnvironment(flags);
  const redis = readRedisUrl(flags, env);
  const grants = readGrants(flags, env);

  const { printConfig } = flags;
  if (printConfig)
    return withProject(flags, {}, async ({ opened }) => {
      const { clientConfig } = await import("../serve/client-config.js");
      const { snippet, note } = clientConfig(printConfig, opened, { flags, address, grants });
      await stdout.write(snippet).catch(() => {});
      tell(note);
      noteMissingSelection(opened, grants);
      return 0;
    });

  const tokens = readTokens(grants, env);
  if (address && !tokens && !flags.issuer && !isLoopback(address.host))
    throw new UserError(
      `${address.host} is not a loopback address, so serving on it needs a bearer token. Set ${TOKEN_VARIABLE}, or name other variables with --token-env. For OAuth, give --issuer and --audience.`,
      2,
    );
  const settings = { flags, grants, redis, tokenStore: projectTokenStore(flags.directory, redis) };
  let project = await ServedProject.open(compileInMemory(flags.directory).project, settings);
  noteMissingSelection(project.opened, grants);
  if (address) noteIdleScopes(project, flags);
  if (flags.issuer) noteSharedAccounts(project);

  const { version } = JSON.parse(readFileSync(packageFile("package.json"), "utf8")) as { version: string };
  const onError = (error: unknown) => warn(cleanMessage(messageOf(error), project.opened.secrets()));
  const common = { version, onCall: logCall, onError };
  const { issuer, audience, allowHost: allowedHosts } = flags;
  const http = address && {
    ...common,
    ...address,
    tokens,
    issuer,
    audience,
    allowedHosts,
    maxBodyBytes,
    redis,
    // A reload may change them.
    get scopes() {
      return issuer ? project.scopes : undefined;
    },
  };
  // A user's name must not be taken for that of a token's variable.
  const chooseView: ViewChooser = ({ caller, claims }) => project.viewOf(claims ? undefined : caller);
  const server = http
    ? await serveHttp(chooseView, http).catch((error) => explainListenFailure(error, http))
    : await serveStdio(() => project.viewOf(undefined), common);
  // A plugin's stray promise must not take every caller's tools away.
  process.on("unhandledRejection", onError);
  // With no listener left, a second signal ends the process at once.
  const stop = () => {
    for (const signal of STOP_SIGNALS) process.off(signal, stop);
    void server.close();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);

  if (flags.watch)
    reloadOnChange(flags.directory, project.plan, async (plan) => {
      const next = await ServedProject.open(plan, settings);
      project.handOverTo(next);
      project = next;
      server.notifyToolsChanged();
    });
  tell(`Serving MCP ${"url" in server ? `at ${server.url}` : "on stdio"}`);
  if (redis) void warnIfUnreachable(redis);

  await server.closed;
  await project.close();
  if (flags.telemetry) await flushTelemetry();
  return 0;
}
