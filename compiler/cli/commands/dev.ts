import { once } from "node:events";
import { statSync } from "node:fs";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import type { RunOptions } from "../options.js";
import { print, tell, UserError, warn } from "../terminal.js";
import { watchProject } from "../watch.js";
import { handlersFor } from "../workbench/handlers.js";
import { createWorkbenchServer } from "../workbench/server.js";
import { Workspace } from "../workbench/workspace.js";
import { versionOf } from "../workbench/yaml-files.js";

interface DevOptions extends RunOptions {
  port?: string;
}

const HOST = "127.0.0.1";
/** Below the ports that systems hand out, and above the last that browsers refuse. */
const OWN_PORTS = { first: 12_000, count: 8_000 };

/** A browser keeps unsaved edits by port, so a project gets the same one each time. */
const ownPort = (directory: string) =>
  OWN_PORTS.first + (Number.parseInt(versionOf(directory).slice(0, 8), 16) % OWN_PORTS.count);

/** Gives why it could not. */
function listen(server: Server, port: number): Promise<string | undefined> {
  return once(server.listen(port, HOST), "listening").then(
    () => undefined,
    ({ code }: NodeJS.ErrnoException) =>
      `Port ${port} ${code === "EADDRINUSE" ? "is in use" : `cannot be used (${code})`}`,
  );
}

export async function dev(flags: DevOptions): Promise<number> {
  const { directory, port } = flags;
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) <= 65_535))
    throw new UserError(`--port takes a number from 0 to 65535, not "${port}".`, 2);
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`${directory} is not a folder. Create it, or name another with -C.`);
  const workspace = new Workspace(flags);
  // A missing --env-file is better said here than in the page.
  workspace.environment();
  const stopping = new AbortController();
  const { server, path, idle } = createWorkbenchServer(handlersFor(workspace), stopping.signal);
  const refusal = await listen(server, port === undefined ? ownPort(directory) : Number(port));
  if (refusal && (port !== undefined || (await listen(server, 0))))
    throw new UserError(`${refusal}. Name another with --port.`);
  if (refusal) warn(`${refusal}, so another is taken. Edits that a page left unsaved on that port will not show here.`);

  const watching = watchProject(directory, (files) => workspace.update(files));
  tell("The workbench is at this address, which is for you alone. Ctrl+C stops it.");
  print(`http://${HOST}:${(server.address() as AddressInfo).port}${path}`);
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => stopping.abort());
  await Promise.race([watching, once(stopping.signal, "abort")]);
  // Dying at once would leave a command's processes running.
  await idle();
  return 0;
}
