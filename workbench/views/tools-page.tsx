import { useSignal } from "@preact/signals";
import type { ListedTool, Overview } from "../protocol.js";
import { fileLink, NEW_LINK } from "../state/route.js";
import { counted, number } from "../words.js";
import { HeldNotice } from "./held-notice.js";
import { Banner, Empty, useFirst } from "./parts.js";
import { ProblemText } from "./problems.js";
import { ToolsetMap } from "./toolset-map.js";

function BrokenFiles({ project }: { project: Overview }) {
  const broken = project.files.flatMap(({ problems }) => problems.find(({ severity }) => severity === "error") ?? []);
  const [shown, more] = useFirst(broken);
  if (broken.length === 0) return null;
  return (
    <section>
      <div class="section-head">
        <h2>{counted(broken.length, "file")} with errors</h2>
        <p>A file with an error is left out. The other tools still work.</p>
      </div>
      <ul class="card problems">
        {shown.map((problem) => (
          <li key={problem.file}>
            <a href={fileLink(problem.file)}>
              <ProblemText problem={problem} place={`${problem.file}:${problem.line}`} />
            </a>
          </li>
        ))}
      </ul>
      {more}
    </section>
  );
}

function ToolRow({ tool: { name, file, offered, description, reasons, tokens } }: { tool: ListedTool }) {
  return (
    <tr>
      <th scope="row">{file ? <a href={fileLink(file, name)}>{name}</a> : name}</th>
      <td>
        <span class={`pill ${offered ? "good" : ""}`}>{offered ? "Offered" : "Not offered"}</span>
      </td>
      <td>
        {offered && <p class="one-line">{description}</p>}
        {reasons.map(({ message, hint }) => (
          <p key={message}>
            {message} <span class="faint">{hint}</span>
          </p>
        ))}
      </td>
      <td class="figure">{number(tokens)}</td>
    </tr>
  );
}

function ToolTable({ tools }: { tools: ListedTool[] }) {
  const filter = useSignal("");
  const wanted = filter.value.trim().toLowerCase();
  const found = tools.filter(({ name, description }) => `${name} ${description}`.toLowerCase().includes(wanted));
  const [shown, more] = useFirst(found);
  return (
    <section>
      <div class="section-head">
        <h2>Tools</h2>
        <input
          type="search"
          aria-label="Filter tools"
          placeholder="Filter by name or description"
          value={filter.value}
          onInput={({ currentTarget }) => (filter.value = currentTarget.value)}
        />
      </div>
      <div class="card">
        <table class="tools">
          <thead>
            <tr>
              <th>Name</th>
              <th>State</th>
              <th>What it does, or why it is not offered</th>
              <th class="figure">Tokens</th>
            </tr>
          </thead>
          <tbody>
            {shown.map((tool) => (
              <ToolRow key={tool.name} tool={tool} />
            ))}
          </tbody>
        </table>
        {tools.length === 0 ? (
          <Empty title="No tool to show">
            <a href={NEW_LINK}>Start one from a curl command.</a>
          </Empty>
        ) : (
          found.length === 0 && <Empty title="No tool matches the filter" />
        )}
      </div>
      {more}
    </section>
  );
}

export function ToolsPage({ project }: { project: Overview }) {
  const offered = project.tools.filter((tool) => tool.offered);
  const tokens = offered.reduce((sum, tool) => sum + tool.tokens, 0);
  return (
    <>
      <HeldNotice />
      {project.failure && <Banner tone="error">{project.failure}</Banner>}
      <div class="page">
        <header>
          <h1>All tools</h1>
          <p role="status">
            {number(offered.length)} of {counted(project.tools.length, "tool")} offered, at about{" "}
            {counted(tokens, "token")} a request.
          </p>
        </header>
        <BrokenFiles project={project} />
        {project.toolsets.length > 0 && <ToolsetMap project={project} />}
        <ToolTable tools={project.tools} />
      </div>
    </>
  );
}
