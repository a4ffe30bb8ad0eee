// What an import does about a server that answers 401.
import type { FetchLike } from "@modelcontextprotocol/client";
import type { Dispatcher } from "undici";
import { shellWord } from "../../../runtime/plan/login-command.js";
import { openTransport } from "../../../runtime/tooling/index.js";
import { prefixOf } from "../../importing/names.js";
import { printYaml } from "../../importing/print-yaml.js";
import type { Project } from "../../importing/project-update.js";
import { fingerprint } from "../../importing/record.js";
import { asText } from "../../importing/values.js";
import { writeImport } from "../importing/files.js";
import { printService, type ServiceDraft } from "./service-draft.js";

const TIMEOUT_MS = 15_000;

/** The import keeps its filter, as one without would add every tool. */
export function nextSteps(
  { name, operation }: { name: string; operation?: string[] | undefined },
  contextFlags = "",
): string {
  const filter = operation?.length ? ` --operation ${shellWord(operation.join(","))}` : "";
  return `Run "hermes-compile login ${name}${contextFlags}", and then "hermes-compile import --mcp --name ${name}${filter}${contextFlags}".`;
}

const SHARED =
  'Everyone who calls these tools shares the account that signs in. To give each user their own, add user: "{{@context.NAME}}" to "auth".\n';
const LOOPBACK_ONLY =
  "The client that was registered has only a loopback callback. For a web app's callback, register one yourself and put it in client_id.\n";

/** Writes a service that `login` works with, if it can. Gives what to tell the user. */
export async function prepareSignIn(
  address: unknown,
  { path, settings, usersOwn }: ServiceDraft,
  project: Project,
  options: { name: string; directory: string; dryRun?: boolean | undefined; operation?: string[] | undefined },
): Promise<string> {
  const { name, directory, dryRun } = options;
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
      ? LOOPBACK_ONLY
      : `Register a client there with the callback http://127.0.0.1/callback, and set ${prefix}_CLIENT_ID. If it has a secret, add "client_secret: \${${prefix}_CLIENT_SECRET}" to "auth".\n`;
    const opening = `The server lists its tools only after a sign-in at ${found.issuer}`;
    if (usersOwn || !settings)
      return `${opening}. Add this to ${path}:\n\n${printYaml({ auth })}\n${register}${SHARED}${nextSteps(options)}`;
    const text = printService({ ...settings, auth });
    const record = { ...project.record, files: new Map(project.record.files).set("_service.yaml", fingerprint(text)) };
    writeImport(
      { files: [{ path, kind: "service", text, outcome: "created" }], record },
      project,
      directory,
      `definitions/${name}`,
    );
    return `${opening}, so only ${path} was written.\n${register}${SHARED}${nextSteps(options)}\nTo use a token instead, ${withToken}.`;
  } finally {
    await transport.close();
  }
}
