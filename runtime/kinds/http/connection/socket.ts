import { accessSync, constants, statSync } from "node:fs";
import type { Template } from "../../../plan/project.js";
import { renderText, variablesOnly } from "../../../templates/template.js";
import { settingFailure } from "../../../tls/setting-failure.js";
import { absolutePath, type Surroundings } from "../../../tls/source.js";

/** Node would cut a longer path short, and so reach another socket. */
const MOST_PATH_BYTES = process.platform === "darwin" ? 103 : 107;

const FAULTS: Record<string, string> = {
  ENOENT: "does not exist. Start its server, or correct the path",
  ENOTDIR: "does not exist. Correct the path",
  EACCES: "cannot be opened: this user has no permission",
  EPERM: "cannot be opened: this user has no permission",
  ENOTSOCK: "is not a socket",
  ECONNREFUSED: "refused the connection: no server listens there, or it is not a socket",
};

/** Undefined if it is optional and unset. Variables such as DOCKER_HOST start with `unix://`. */
export function resolveSocket(template: Template, surroundings: Surroundings): string | undefined {
  const value = renderText(template, variablesOnly(surroundings.env)).trim();
  if (!value) return undefined;
  const written = value.replace(/^unix:(?:\/\/)?/, "");
  if (/^\w+:\/\//.test(written))
    throw settingFailure("socket", template, "is an address, not the path of a Unix socket");
  const path = absolutePath(written, surroundings);
  if (Buffer.byteLength(path) <= MOST_PATH_BYTES) return path;
  throw settingFailure("socket", template, `is ${path}, but a socket's path has at most ${MOST_PATH_BYTES} bytes`);
}

/** Makes no connection, as one could start the server. */
export function examineSocket(path: string): string | undefined {
  let code: string | undefined;
  try {
    if (process.platform === "win32") return undefined;
    if (statSync(path).isSocket()) accessSync(path, constants.W_OK);
    else code = "ENOTSOCK";
  } catch (thrown) {
    code = (thrown as NodeJS.ErrnoException).code;
  }
  return code && `The socket ${path} ${FAULTS[code] ?? `cannot be opened (${code})`}.`;
}

export function socketFault(path: string, code = ""): string | undefined {
  return FAULTS[code] && `the socket ${path} ${FAULTS[code]} (${code})`;
}
