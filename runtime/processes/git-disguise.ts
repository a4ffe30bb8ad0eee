// Git's settings in a sandbox. A hidden file is blank there, and Git must never store that. So it is given a filter
// that reads such a file as what is stored already, and that fails where nothing is.
import { relative } from "node:path";
import type { Repository } from "./git-repositories.js";
import type { MadeFile } from "./launch.js";

const FOLDER = "/etc/hermes-git";
/** A blank is told by being read-only and holding no text, since it may have moved with its folder. */
const CLEAN = `if [ -w "$1" ] || [ ! -f "$1" ] || grep -q . "./$1"; then exec cat; fi
# An empty entry may be the mere intent to add.
git cat-file -s ":0:$1" 2>/dev/null | grep -qvx 0 && exec git cat-file blob ":0:$1"
[ -z "$(git --literal-pathspecs ls-files --unmerged -- "$1")" ] && git cat-file blob "HEAD:$1" 2>/dev/null && exit
echo "hermes-compile: $1 is hidden in the sandbox, so Git cannot store it. Move it back or leave it out, or add it from outside the sandbox." >&2
exit 1
`;
const FILTER = `[filter "hermes-hidden"]\nclean = sh ${FOLDER}/clean %f\nsmudge = cat\nrequired\n`;
const ENV_PATTERNS = [".[eE][nN][vV]*", "**/.[eE][nN][vV]*/**"];

/** A pattern for just this path, which Git reads alike in its settings, attributes and excludes. */
const patternFor = (path: string) => path.replace(/[\\*?[]/g, "\\$&").replace(/[ \t\r\n]/g, "[[:space:]]");

export interface Disguise {
  repository: Repository;
  /** What `git add`, `stash` and `clean` are to pass over. */
  excluded: string[];
}

export function gitSettings(disguises: readonly Disguise[], userIgnores: string): MadeFile[] {
  const files = [{ path: `${FOLDER}/ignore`, content: userIgnores }];
  let config = `[core]\nexcludesFile = ${FOLDER}/ignore\n`;
  for (const [number, { repository, excluded }] of disguises.entries()) {
    const at = `${FOLDER}/${number}`;
    const anchored = (path: string) => `/${patternFor(relative(repository.top, path))}`;
    const hidden = repository.hidden.map(({ path, isFolder }) => anchored(path) + (isFolder ? "/**" : ""));
    const attributes = [...ENV_PATTERNS, ...hidden].map((pattern) => `${pattern} filter=hermes-hidden\n`);
    config += `[includeIf "gitdir:${patternFor(repository.gitFolder).replace(/["\\]/g, "\\$&")}"]\npath = ${at}.config\n`;
    files.push(
      { path: `${at}.attributes`, content: attributes.join("") },
      { path: `${at}.exclude`, content: `${[userIgnores, ...excluded.map(anchored)].join("\n")}\n` },
      { path: `${at}.config`, content: `[core]\nattributesFile = ${at}.attributes\nexcludesFile = ${at}.exclude\n` },
    );
  }
  if (disguises.length > 0) files.push({ path: `${FOLDER}/clean`, content: CLEAN });
  return [...files, { path: "/etc/gitconfig", content: (disguises.length > 0 ? FILTER : "") + config }];
}
