import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { draftPaths } from "../state/drafts.js";
import { listedFiles, overview } from "../state/project.js";
import { fileLink, NEW_LINK, route, TOOLS_LINK } from "../state/route.js";
import { counted, MODIFIER, shortPath } from "../words.js";
import { useFirst, useShortcut } from "./parts.js";

function FileLink({ path }: { path: string }) {
  const at = route.value;
  const problems = listedFiles.value.get(path)?.problems ?? [];
  const tone = problems.some(({ severity }) => severity === "error") ? "error" : "warning";
  const [, folder, name] = /^(.*\/)?(.*?)(?:\.ya?ml)?$/is.exec(shortPath(path)) ?? [];
  return (
    <li>
      <a href={fileLink(path)} title={path} aria-current={at.page === "file" && at.path === path ? "page" : undefined}>
        {folder && <span class="folder">{folder}</span>}
        <span class="name">{path.includes("/") ? name : path}</span>
        {draftPaths.value.has(path) && <span class="dot" role="img" aria-label="unsaved" title="Unsaved" />}
        {problems.length > 0 && (
          <span class={`count ${tone}`} role="img" aria-label={counted(problems.length, "problem")}>
            {problems.length}
          </span>
        )}
      </a>
    </li>
  );
}

export function Sidebar() {
  const filter = useSignal("");
  const search = useRef<HTMLInputElement>(null);
  useShortcut("k", () => search.current?.select());
  const files = listedFiles.value;
  const all = [...new Set([...files.keys(), ...draftPaths.value])].sort();
  const wanted = filter.value.trim().toLowerCase();
  const found = all.filter((path) =>
    [shortPath(path), ...(files.get(path)?.tools ?? [])].some((name) => name.toLowerCase().includes(wanted)),
  );
  const [shown, more] = useFirst(found);
  const openFirst = (event: Event) => {
    event.preventDefault();
    if (found[0]) location.hash = fileLink(found[0]);
  };
  const current = (page: string) => (route.value.page === page ? "page" : undefined);
  return (
    <nav class="sidebar" aria-label="Project">
      <header>
        <img src="icon.svg" alt="" width="24" height="24" />
        <div>
          <strong>{overview.value?.project.name}</strong>
          <span>hermes-compile</span>
        </div>
      </header>
      <ul>
        <li>
          <a href={TOOLS_LINK} aria-current={current("tools")}>
            All tools
          </a>
        </li>
        <li>
          <a href={NEW_LINK} aria-current={current("new")}>
            New tool
          </a>
        </li>
      </ul>
      {all.length > 0 && (
        <form onSubmit={openFirst}>
          <input
            ref={search}
            type="search"
            aria-label="Find a file"
            placeholder={`Find a file (${MODIFIER}K)`}
            value={filter.value}
            onInput={({ currentTarget }) => (filter.value = currentTarget.value)}
          />
        </form>
      )}
      <div class="files">
        <ul aria-label="Files">
          {shown.map((path) => (
            <FileLink key={path} path={path} />
          ))}
        </ul>
        {more}
        {found.length === 0 && (
          <p class="faint">{all.length > 0 ? "No file or tool has that name." : "No files yet."}</p>
        )}
      </div>
    </nav>
  );
}
