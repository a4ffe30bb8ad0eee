// Imports the tools of one MCP server.
import { contextFlags } from "../../../runtime/plan/login-command.js";
import type { McpPlan } from "../../../runtime/plan/mcp.js";
import { ImportError } from "../../importing/errors.js";
import type { Filters } from "../../importing/filter.js";
import { prefixOf } from "../../importing/names.js";
import { printYaml } from "../../importing/print-yaml.js";
import { type Project, updateProject } from "../../importing/project-update.js";
import { oneLine } from "../../importing/prose.js";
import { asRecord } from "../../importing/values.js";
import { ASKING_TOOL, settingsIn } from "../../upstream/asking-project.js";
import { serverDefinitions } from "../../upstream/definitions.js";
import { readListing } from "../../upstream/listed-tool.js";
import type { Server } from "../../upstream/service.js";
import { projectEnvironment } from "../env-file.js";
import { readProject, writeImport } from "../importing/files.js";
import { importSummary } from "../importing/summary.js";
import { outerServiceWarning, toolWarnings } from "../importing/warnings.js";
import { withServer } from "../open-server.js";
import type { RunOptions } from "../options.js";
import { print, warn } from "../terminal.js";
import { nextSteps, prepareSignIn } from "./prepare-sign-in.js";
import { draftService, printService, type ServiceDraft, variablesRead } from "./service-draft.js";
import { givenValues, keptSection, refuseUnset, variableWarnings } from "./variable-advice.js";

/** `npx` and `docker` may first have to download the server. */
const START_LIMIT_MS = 60_000;

export interface ServerOptions extends RunOptions, Filters {
  dryRun?: boolean;
  restore?: boolean;
}

async function ask(draft: ServiceDraft, project: Project, name: string, options: ServerOptions) {
  const text = draft.usersOwn ?? printService(draft.settings ?? {});
  const given = givenValues(draft);
  refuseUnset(draft, { ...projectEnvironment(options), ...given });
  let flags = "";
  const found = await withServer(
    { ...project.sources, [draft.path]: text },
    `definitions/${name}`,
    options,
    given,
    (opened) => {
      const tool = opened.catalog.get(ASKING_TOOL);
      tool?.loadExecutions?.();
      const plan = tool?.executions[0] as McpPlan;
      if (plan.request) flags = contextFlags(plan.request, opened.context, opened.contextCredentials());
      return opened.inspectMcp(ASKING_TOOL, plan, { timeoutMs: plan.timeoutMs ?? START_LIMIT_MS });
    },
  );
  if (found.ok) return found.data;
  const { code, status, message } = found.error;
  const { mcp, auth, headers } = settingsIn(text);
  if (code === "sign_in_required")
    throw new ImportError(`You are not signed in to ${name}. ${nextSteps({ ...options, name }, flags)}`);
  if (status === 401 && !auth && !Object.keys(asRecord(headers)).some((header) => /^authorization$/i.test(header)))
    throw new ImportError(await prepareSignIn(asRecord(mcp).url, draft, project, { ...options, name }));
  const fix = / to be set\.$/.test(message)
    ? ` Use .env or the environment; ${draft.path} shows what each is for.`
    : / needs the context /.test(message)
      ? " Give each value as --context NAME=VALUE."
      : "";
  throw new ImportError(`${oneLine(message).replace(/[^.]$/, "$&.")}${fix} Nothing was written.`);
}

/** Without `server`, it is the one that the folder's service names. */
export async function importServer(
  name: string,
  server: Server | undefined,
  options: ServerOptions & { name?: string },
): Promise<void> {
  const { directory, dryRun, restore, operation } = options;
  const [folder, env] = [`definitions/${name}`, projectEnvironment(options)];
  const before = readProject(directory, folder);
  const draft = draftService(before, name, server);
  const { protocol, tools } = await ask(draft, before, name, options);
  // The server may have taken a while, in which files can have been edited.
  const project = readProject(directory, folder);
  const serviceText = draft.settings && printService(draft.settings, protocol);
  // The user's own service may need the rest of the project to compile.
  const service = serviceText ?? printYaml({ mcp: { argv: ["server"] }, toolset: prefixOf(name) });
  const definitions = {
    ...serverDefinitions(await readListing(tools), service, { name, operation, earlier: project.record.operations }),
    serviceText,
    variables: variablesRead(draft),
  };
  const update = updateProject(project, definitions, { name, isNamedByUser: options.name !== undefined, restore });
  const summary = importSummary(update, definitions, { directory, folder, env, dryRun, more: keptSection(draft) });
  if (!dryRun) writeImport(update, project, directory, folder);
  const own = draft.usersOwn === undefined ? undefined : settingsIn(draft.usersOwn);
  const isConflict = update.files.some(({ kind, outcome }) => kind === "service" && outcome === "conflict");
  const warnings = [
    ...toolWarnings(update, new Set()),
    ...variableWarnings(draft, env),
    outerServiceWarning(project),
    isConflict && `The server that was asked is the one in your edited ${draft.path}.`,
    own &&
      !asRecord(own.mcp).protocol &&
      `Add "protocol: ${protocol}" under "mcp" in ${draft.path}, so that calls need not find it out.`,
    own && !own.toolset && `Add "toolset: ${prefixOf(name)}" to ${draft.path}, which puts the tools in that toolset.`,
  ];
  for (const warning of warnings) if (warning) warn(oneLine(warning));
  print(summary);
}
