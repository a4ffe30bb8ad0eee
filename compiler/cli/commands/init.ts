import { existsSync } from "node:fs";
import { join } from "node:path";
import type { FileKind } from "../../validate/meta-schemas.js";
import { schemaComment } from "../editor-schemas.js";
import type { ProjectOptions } from "../options.js";
import { shownPath } from "../show-diagnostics.js";
import { print, tell } from "../terminal.js";
import { writeIfAbsent } from "../write-files.js";

const HELLO = `name: hello
description: Greet someone by name.
toolset: starter
parameters:
  name: { type: string, default: world, description: Who to greet }
execution:
  type: expression # no I/O: the transform runs on the arguments
output:
  transform: '{ "greeting": "Hello, " & name & "!" }'
`;

const GET_REPOSITORY = `name: get_repository
description: Get a public GitHub repository's description, stars and open issues.
toolset: starter
parameters:
  owner: { type: string, required: true, description: The user or organisation }
  repo: { type: string, required: true, description: The repository's name }
execution:
  # \${NAME} is read from the environment or .env; {{name}} is an argument, encoded for where it stands.
  url: \${GITHUB_API_URL:-https://api.github.com}/repos/{{owner}}/{{repo}}
  headers:
    Accept: application/vnd.github+json
output:
  # JSONata: keep only what the model needs.
  transform: '{ "description": description, "stars": stargazers_count, "open_issues": open_issues_count }'
`;

const TOOLSETS = `toolsets:
  # A tool joins with "toolset: starter", or by being listed here under "tools".
  starter:
    description: Examples to copy and replace
`;

const FILES: [path: string, text: string, schema?: FileKind][] = [
  ["definitions/hello.yaml", HELLO, "tool"],
  ["definitions/get_repository.yaml", GET_REPOSITORY, "tool"],
  ["toolsets.yaml", TOOLSETS, "toolsets"],
  [
    ".env.example",
    "# Copy this to .env, and keep that out of version control.\n# GITHUB_API_URL=https://api.github.com\n",
  ],
  [".gitignore", "node_modules/\n.env\n"],
];

export function init({ directory }: ProjectOptions): number {
  for (const [path, text, schema] of FILES) {
    const hasTwin = existsSync(join(directory, path.replace(/\.yaml$/, ".yml")));
    const created =
      !hasTwin && writeIfAbsent(join(directory, path), (schema ? schemaComment(directory, path, schema) : "") + text);
    print(`${created ? "created" : "kept   "} ${shownPath(directory, path)}`);
  }
  const flag = directory === process.cwd() ? "" : ` -C ${shownPath(directory, ".")}`;
  tell(
    `\nNext: try "hermes-compile${flag} call hello name=you", then write the module with "hermes-compile${flag} build".`,
  );
  return 0;
}
