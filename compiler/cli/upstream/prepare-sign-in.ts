// What an import does about a server that answers 401.
import type { FetchLike } from "@modelcontextprotocol/client";
import type { Dispatcher } from "undici";
import { openTransport } from "../../../runtime/tooling/index.js";
import { prefixOf } from "../../importing/names.js";
import { printYaml } from "../../importing/print-yaml.js";
import type { Project } from "../../importing/project-update.js";
import { fingerprint } from "../../importing/record.js";
import { asText } from "../../importing/values.js";
import { writeImport } from "../importing/files.js";
import { printService, type ServiceDraft } from "./service-draft.js";

const TIMEOUT_MS = 15_000;

export const nextSteps = (name: string) =>
  `Run "hermes-compile login ${name}", and then "hermes-compile import --mcp --name ${name}".`;

/** Writes a service that `login` works with, if it can. Gives what to tell the user. */
export async function prepareSignIn(
  address: unknown,
  { path, settings, usersOwn }: ServiceDraft,
  project: Project,
  { name, directory, dryRun }: { name: string; directory: string; dryRun?: boolean | undefined },
): Promise<string> {
  const prefix = prefixOf(name).toUpperCase();
  const transport = openTransport({ env: process.env });
  const [{ fetch }, { discoverSignIn }] = await Promise.all([import("undici"), import("../../upstream/sign-in.js")]);
  const dispatcher = (await transport.dispatcher()) as Dispatcher;
  const send = (url: string | URL, init?: object) =>
    fetch(url, { ...init, dispatcher, signal: AbortSignal.timeout(TIMEOUT_MS) });
  try {
    const isPlain = URL.canParse(asText(address)) && !asText(address).includes("{");
    const found = isPlain ? await discoverSignIn(new URL(asText(address)), send as unknown as FetchLike) : undefined;
    const withToken = `put the token in .env as ${prefix}_TOKEN, and import with --header 'Authorization: Bearer \${${prefix}_TOKEN}'`;
    if (!found)
      return `The server wants credentials (401), and does not say how to sign in. If you have a token, ${withToken}.`;
    if (dryRun)
      return `The server wants a sign-in at ${found.issuer}. Without --dry-run, this writes a service for it.`;
    const registered = await found.register();
    const auth = { ...found.auth, client_id: registered ?? `\${${prefix}_CLIENT_ID}` };
    const register = registered
      ? ""
      : `Register a client there with the callback http://127.0.0.1/callback, and set ${prefix}_CLIENT_ID. If it has a secret, add "client_secret: \${${prefix}_CLIENT_SECRET}" to "auth".\n`;
    const opening = `The server lists its tools only after a sign-in at ${found.issuer}`;
    if (usersOwn || !settings)
      return `${opening}. Add this to ${path}:\n\n${printYaml({ auth })}\n${register}${nextSteps(name)}`;
    const text = printService({ ...settings, auth });
    const record = { ...project.record, files: new Map(project.record.files).set("_service.yaml", fingerprint(text)) };
    writeImport(
      { files: [{ path, kind: "service", text, outcome: "created" }], record },
      project,
      directory,
      `definitions/${name}`,
    );
    return `${opening}, so only ${path} was written.\n${register}${nextSteps(name)}\nTo use a token instead, ${withToken}.`;
  } finally {
    await transport.close();
  }
}
