// The command line of Docker.
import type { LocalSettings } from "../local/settings.js";
import type { Command } from "./launch.js";
import type { Mount } from "./mounts.js";
import { MOST_PROCESSES } from "./resource-watch.js";

/** Unless these are set, the client fills them from the `proxies` in its own settings, passwords and all. */
const NO_PROXIES = ["HTTP", "HTTPS", "FTP", "ALL", "NO"].flatMap((kind) => [
  `${kind}_PROXY=`,
  `${kind.toLowerCase()}_proxy=`,
]);

/** Values of variables are not on the command line, where other users could read them: Docker takes them by name. */
export function dockerArguments(
  { argv, cwd }: Command,
  variables: readonly string[],
  mounts: readonly Mount[],
  settings: LocalSettings,
  name: string,
): string[] {
  const field = (key: string, value: string) => `"${key}=${value.replaceAll('"', '""')}"`;
  const mount = ({ path, access, isFolder, isFiller }: Mount) => {
    if (isFiller) return [];
    const source =
      access !== "hidden"
        ? ["type=bind", field("source", path)]
        : isFolder
          ? ["type=tmpfs"]
          : ["type=bind", "source=/dev/null"];
    return ["--mount", [...source, field("target", path), ...(access === "write" ? [] : ["readonly"])].join(",")];
  };
  const { maxMemoryBytes, maxFileBytes, network, image = "" } = settings;
  return [
    ...[
      "run",
      "--rm",
      "--interactive",
      "--init",
      "--pull=never",
      `--name=${name}`,
      "--read-only",
      "--cap-drop=ALL",
      "--security-opt=no-new-privileges",
    ],
    ...[
      `--memory=${maxMemoryBytes}`,
      `--memory-swap=${maxMemoryBytes}`,
      `--pids-limit=${MOST_PROCESSES}`,
      `--ulimit=fsize=${maxFileBytes}`,
      "--tmpfs=/tmp",
    ],
    ...(network ? [] : ["--network=none"]),
    ...(process.getuid ? [`--user=${process.getuid()}:${process.getgid?.()}`] : []),
    ...mounts.flatMap(mount),
    ...["HOME=/tmp", "LANG=C.UTF-8", ...NO_PROXIES, ...variables].map((variable) => `--env=${variable}`),
    ...[`--workdir=${cwd}`, "--entrypoint=", image, ...argv],
  ];
}
