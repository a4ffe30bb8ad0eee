import { signal } from "@preact/signals";

export type Route = { page: "tools" } | { page: "new" } | { page: "file"; path: string; tool?: string };

function readRoute(): Route {
  const query = new URLSearchParams(location.hash.slice(1));
  const path = query.get("file");
  if (path) return { page: "file", path, tool: query.get("tool") ?? undefined };
  return { page: query.has("new") ? "new" : "tools" };
}

export const route = signal(readRoute());
addEventListener("hashchange", () => {
  route.value = readRoute();
});

export const TOOLS_LINK = "#tools";
export const NEW_LINK = "#new";
export const fileLink = (file: string, tool?: string) => `#${new URLSearchParams(tool ? { file, tool } : { file })}`;
