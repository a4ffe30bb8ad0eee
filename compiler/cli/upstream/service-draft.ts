// Which service an import asks, and which it leaves in the folder.
import { type Fields, sameJson } from "../../../runtime/core/json/value.js";
import { variablesIn } from "../../importing/definitions.js";
import { ImportError } from "../../importing/errors.js";
import { printYaml } from "../../importing/print-yaml.js";
import type { Project } from "../../importing/project-update.js";
import { fingerprint } from "../../importing/record.js";
import { asRecord } from "../../importing/values.js";
import type { SampleVariable } from "../../samples/credentials.js";
import { decodeFile } from "../../source/decode.js";
import { settingsIn } from "../../upstream/asking-project.js";
import { type Server, type Service, serviceOf } from "../../upstream/service.js";

export interface ServiceDraft extends Partial<Pick<Service, "kept" | "embedded">> {
  path: string;
  /** What the import would write, less the protocol. Absent if it has nothing to write. */
  settings: Fields | undefined;
  variables: SampleVariable[];
  /** The file, if the user wrote or edited it. The tools will use it, so it is the one to ask. */
  usersOwn: string | undefined;
}

export function printService(settings: Fields, protocol?: string): string {
  const mcp = protocol ? { ...asRecord(settings.mcp), protocol } : settings.mcp;
  return printYaml({ ...settings, mcp }, [
    "An MCP server. A model sees the files beside this one, never what the server says.",
  ]);
}

export const variablesRead = ({ settings, variables }: ServiceDraft) =>
  variablesIn(printService(settings ?? { mcp: {} }), variables);

/** Unlike a document's import, this one sends a request, so a warning would come too late. */
function refuseOuterCredentials(sources: Project["sources"]): void {
  for (const path of ["definitions/_service.yaml", "definitions/_service.yml"]) {
    const settings = settingsIn(sources[path]);
    const shared = ["auth", "headers", "params"].find((key) => settings[key]);
    if (shared)
      throw new ImportError(
        `The server would be sent the "${shared}" of ${path}. Move that file into a folder with the tools that it is for.`,
      );
  }
}

export function draftService({ sources, record }: Project, name: string, server: Server | undefined): ServiceDraft {
  const folder = `definitions/${name}`;
  const path = [`${folder}/_service.yml`].find((other) => sources[other]) ?? `${folder}/_service.yaml`;
  const present = sources[path];
  const written = record.files.get("_service.yaml");
  const { mcp: stated, ...rest } = settingsIn(present);
  const { protocol: _, ...mcp } = asRecord(stated);
  const usersOwn = present && fingerprint(present) !== written ? decodeFile(present).text : undefined;
  if (record.operations.size > 0 && record.listed.size === 0)
    throw new ImportError(`${folder} holds the import of a document. Choose another folder with --name.`);
  if (!server) {
    if (!present)
      throw new ImportError(`There is no ${path}. Give the server's address after --mcp, or its command after --.`);
    return { path, settings: usersOwn ? undefined : { mcp, ...rest }, variables: [], usersOwn };
  }
  if (present && (written === undefined || !path.endsWith(".yaml")))
    throw new ImportError(
      `${path} was not written by an import. To import the tools of the server that it names, run "hermes-compile import --mcp --name ${name}". Or choose another folder with --name.`,
    );
  if ("url" in server && !usersOwn) refuseOuterCredentials(sources);
  const { settings, ...found } = serviceOf(server, name);
  // An earlier import found this, and the user's sign-in is bound to it.
  const hasSignIn = !usersOwn && asRecord(rest.auth).type === "oauth2" && !settings.auth && sameJson(mcp, settings.mcp);
  return { path, settings: hasSignIn ? { ...settings, auth: rest.auth } : settings, ...found, usersOwn };
}
