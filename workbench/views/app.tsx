import { useEffect, useRef } from "preact/hooks";
import { unkept } from "../state/drafts.js";
import { overview, overviewFailure } from "../state/project.js";
import { route } from "../state/route.js";
import { connection } from "../state/server.js";
import { FilePage } from "./file-page.js";
import { Banner, Empty } from "./parts.js";
import { Sidebar } from "./sidebar.js";
import { StartPage } from "./start-page.js";
import { ToolsPage } from "./tools-page.js";

function ConnectionBanner() {
  if (connection.value === "up") return null;
  const edits =
    unkept.value.size > 0 ? "Download your unsaved edits first." : "Unsaved edits are kept in this browser.";
  return (
    <Banner tone="warning">
      {connection.value === "stopped" ? (
        <p>
          <strong>The server has stopped.</strong> {edits} Run <code>hermes-compile dev</code> again, and open the
          address that it prints.
        </p>
      ) : (
        <p>
          <strong>The server was started again.</strong> {edits} Open the new address that it printed.
        </p>
      )}
    </Banner>
  );
}

function Page() {
  const [at, project] = [route.value, overview.value];
  if (!project) return <Empty title={overviewFailure.value ?? "Reading the project…"} />;
  if (at.page === "file") return <FilePage key={at.path} path={at.path} tool={at.tool} />;
  if (at.page === "new" || project.files.length === 0) return <StartPage isFirst={project.files.length === 0} />;
  return <ToolsPage project={project} />;
}

export function App() {
  const main = useRef<HTMLElement>(null);
  const at = route.value;
  const name = overview.value?.project.name;
  useEffect(() => {
    document.title = [at.page === "file" && at.path.split("/").at(-1), name, "hermes-compile"]
      .filter(Boolean)
      .join(" · ");
  }, [at, name]);
  // As a new page would, so that Tab goes on from its top and not through the rest of the list of files.
  useEffect(() => {
    if (!main.current?.contains(document.activeElement)) main.current?.focus();
  }, [at]);
  return (
    <div class="app">
      <Sidebar />
      <main ref={main} tabIndex={-1}>
        <ConnectionBanner />
        <Page />
      </main>
    </div>
  );
}
