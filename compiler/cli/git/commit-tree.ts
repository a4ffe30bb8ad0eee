// A commit as a tree of files, laid over the place of its repository, so that links lead where they did.
import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, parse, relative, sep } from "node:path";
import { DISK, type FileTree, findProjectFiles, type ProjectFiles } from "../project-files.js";
import { cannotCompare, findCommit, listCommit, readBlobs, renamesSince } from "./repository.js";

const MOST_LINKS = 40;

interface Blob {
  kind: "file";
  top: string;
  id: string;
}
type Item =
  Blob | { kind: "folder"; names: string[] } | { kind: "link"; target: string } | { kind: "submodule"; commit: string };

class CommitTree implements FileTree<Blob | Uint8Array> {
  readonly #items = new Map<string, Item>();
  /** The links that lead to something which the commit does not hold. */
  readonly strays = new Set<string>();

  constructor(
    readonly top: string,
    commit: string,
  ) {
    this.#mount(top, commit);
  }

  #mount(top: string, commit: string): void {
    this.#items.set(top, { kind: "folder", names: [] });
    const entries = listCommit(top, commit);
    const links = entries.filter(({ mode }) => mode === "120000");
    const targets = readBlobs(
      top,
      links.map(({ id }) => id),
    );
    for (const [index, { path }] of links.entries())
      this.#add(join(top, path), { kind: "link", target: String(targets[index]) });
    for (const { mode, id, path } of entries)
      if (mode !== "120000")
        this.#add(join(top, path), mode === "160000" ? { kind: "submodule", commit: id } : { kind: "file", top, id });
  }

  #add(path: string, item: Item): void {
    this.#items.set(path, item);
    if (!this.#items.has(dirname(path))) this.#add(dirname(path), { kind: "folder", names: [] });
    const parent = this.#items.get(dirname(path));
    if (parent?.kind === "folder") parent.names.push(basename(path));
  }

  #isOutside(path: string): boolean {
    const fromTop = relative(this.top, path);
    return isAbsolute(fromTop) || fromTop.split(sep)[0] === "..";
  }

  #itemAt(path: string): Item | undefined {
    const item = this.#items.get(path);
    if (item?.kind !== "submodule") return item;
    if (!existsSync(join(path, ".git")) || !findCommit(path, item.commit))
      throw cannotCompare(
        `The submodule ${relative(this.top, path)} lacks the commit ${item.commit}. Run "git submodule update --init", and "git fetch" within it.`,
      );
    this.#mount(path, item.commit);
    return this.#items.get(path);
  }

  /** Undefined if it leads nowhere. Outside the repository, the disk is all there is. */
  #resolve(path: string): string | undefined {
    let at = parse(path).root;
    const names = path.slice(at.length).split(sep);
    const links: string[] = [];
    for (let name = names.shift(); name !== undefined && links.length <= MOST_LINKS; name = names.shift()) {
      const next = join(at, name);
      const item = this.#isOutside(next) ? undefined : this.#itemAt(next);
      if (item?.kind === "link") {
        links.push(next);
        const { root } = parse(item.target);
        names.unshift(...item.target.slice(root.length).split("/"));
        at = root || at;
      } else if (item) at = next;
      else if (this.#isOutside(next) && existsSync(next)) at = realpathSync(next);
      else {
        if (links[0]) this.strays.add(links[0]);
        return undefined;
      }
    }
    if (links[0] && this.#isOutside(at)) this.strays.add(links[0]);
    return links.length > MOST_LINKS ? undefined : at;
  }

  exists = (path: string) => this.#resolve(path) !== undefined;

  realPath(path: string): string {
    const real = this.#resolve(path);
    if (real === undefined) throw new Error("it is a link to something that the revision does not hold");
    return real;
  }

  list(folder: string): ReturnType<typeof DISK.list> {
    const real = this.realPath(folder);
    if (this.#isOutside(real)) return DISK.list(real);
    const item = this.#items.get(real);
    if (item?.kind !== "folder") throw new Error("not a directory");
    return item.names.toSorted().map((name) => ({
      name,
      kind: () => {
        const target = this.#resolve(join(real, name));
        const isFolder =
          target &&
          (this.#isOutside(target) ? statSync(target).isDirectory() : this.#items.get(target)?.kind === "folder");
        return isFolder ? "folder" : "file";
      },
    }));
  }

  read(path: string): Blob | Uint8Array {
    const real = this.realPath(path);
    if (this.#isOutside(real)) return DISK.read(real);
    const item = this.#items.get(real);
    if (item?.kind !== "file") throw new Error("it is a folder");
    return item;
  }
}

/** Where a project was, if Git says that its definitions came from a folder that has none now. */
function earlierFolder(top: string, commit: string, project: string): string | undefined {
  for (const { from, to } of renamesSince(top, commit)) {
    const inner = relative(project, join(top, to));
    if (!inner.startsWith(`definitions${sep}`) || !join(top, from).endsWith(sep + inner)) continue;
    const folder = join(top, from).slice(0, -inner.length - 1);
    if (!existsSync(join(folder, "definitions"))) return folder;
  }
  return undefined;
}

/** `files` is absent if the project was not there. `strays` are relative to the repository. */
export function readProjectAt(
  top: string,
  commit: string,
  directory: string,
): { files?: ProjectFiles; strays: string[] } {
  const tree = new CommitTree(top, commit);
  const now = realpathSync(directory);
  const project = tree.exists(join(now, "definitions")) ? now : (earlierFolder(top, commit, now) ?? now);
  const found = tree.exists(join(project, "definitions")) ? findProjectFiles(project, tree) : undefined;
  const strays = [...tree.strays].map((path) => relative(top, path));
  if (!found) return { strays };
  const blobs = Object.values(found.sources).filter((source): source is Blob => !(source instanceof Uint8Array));
  const contents = new Map<Blob | Uint8Array, Uint8Array | undefined>();
  for (const repository of new Set(blobs.map((blob) => blob.top))) {
    const own = blobs.filter((blob) => blob.top === repository);
    for (const [index, bytes] of readBlobs(
      repository,
      own.map(({ id }) => id),
    ).entries())
      contents.set(own[index] as Blob, bytes);
  }
  const sources = Object.entries(found.sources).map(([path, source]) => [path, contents.get(source) ?? source]);
  return { files: { ...found, sources: Object.fromEntries(sources) }, strays };
}
