// The project as it is on disk now, and as it would be with a draft in place of one file.
import type { Environment, RegistryOptions, Warning } from "../../../runtime/core/api.js";
import { messageOf } from "../../../runtime/core/failure.js";
import type { ProjectPlan } from "../../../runtime/plan/project.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
import type { FileCache } from "../../project/analyze.js";
import type { Sources } from "../../project/definition-tree.js";
import type { Opener } from "../../testing/run-test.js";
import { projectEnvironment } from "../env-file.js";
import { openRegistry } from "../open-project.js";
import type { RunOptions } from "../options.js";
import { type ProjectFiles, readProjectFiles } from "../project-files.js";
import { warn } from "../terminal.js";
import { HeldCredentials } from "./held-credentials.js";
import type { Draft } from "./protocol.js";
import { serves, type UsableProject, usableProject, withoutBrokenFiles } from "./usable-project.js";
import { checkPath, confined, versionOf } from "./yaml-files.js";

export class Workspace {
  readonly credentials = new HeldCredentials();
  readonly #cache: FileCache = new Map();
  #files: ProjectFiles = { sources: {}, folders: [], problems: [] };
  readonly #warned = new Set<string>();
  #revision = 0;
  #variables = "";

  constructor(readonly flags: RunOptions) {}

  get files(): ProjectFiles {
    return this.#files;
  }

  update(files = readProjectFiles(this.flags.directory)): void {
    this.#files = confined(this.flags.directory, files);
    this.#revision++;
  }

  /** Grows with each change to a file or a variable. */
  revision(): number {
    let variables: string;
    try {
      variables = versionOf(JSON.stringify(this.environment()));
    } catch (thrown) {
      variables = messageOf(thrown);
    }
    if (variables !== this.#variables) this.#revision++;
    this.#variables = variables;
    return this.#revision;
  }

  environment(): Environment {
    const env = projectEnvironment(this.flags);
    return { ...env, ...this.credentials.over(env) };
  }

  filesWith({ path, text }: Draft): ProjectFiles {
    checkPath(this.flags.directory, path);
    return { ...this.#files, sources: { ...this.#files.sources, [path]: Buffer.from(text) } };
  }

  compile(draft?: Draft): UsableProject {
    return usableProject(draft ? this.filesWith(draft) : this.#files, this.#cache);
  }

  /** For an edit that is compiled anew to be checked. Most files need only their services for that, which is quicker. */
  soundSources(draft: Draft, extent: "fewest" | "all"): Sources {
    const { sources } = this.filesWith(draft);
    const near = Object.entries(sources).filter(([path]) => path === draft.path || serves(path, draft.path));
    const fewest = extent === "fewest" ? withoutBrokenFiles(Object.fromEntries(near), new Map(this.#cache)) : {};
    return draft.path in fewest ? fewest : withoutBrokenFiles(sources, new Map(this.#cache));
  }

  /** Each keystroke opens a registry, which would say the same again. */
  readonly #warnOnce = ({ message }: Warning) => {
    if (!this.#warned.has(message)) warn(message);
    this.#warned.add(message);
  };

  /** A registry as the commands open it. */
  readonly open: Opener = (project, options, standIns) =>
    openRegistry(project, this.flags, { env: this.environment(), onWarning: this.#warnOnce, ...options }, standIns);

  async withRegistry<Value>(
    project: ProjectPlan,
    options: RegistryOptions,
    use: (opened: OpenRegistry) => Promise<Value>,
  ): Promise<Value> {
    const opened = await this.open(project, options);
    try {
      return await use(opened);
    } finally {
      await opened.registry.close();
    }
  }
}
