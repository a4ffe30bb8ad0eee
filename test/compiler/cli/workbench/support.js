import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { handlersFor } from "../../../../dist/compiler/cli/workbench/handlers.js";
import { createWorkbenchServer } from "../../../../dist/compiler/cli/workbench/server.js";
import { Workspace } from "../../../../dist/compiler/cli/workbench/workspace.js";
import { writeProject } from "../../../support/project.js";

/** The workbench's server in this process, on a project of these files. `prepare` may add links first. */
export async function startWorkbench(files = {}, prepare = () => {}) {
  const directory = writeProject(files);
  prepare(directory);
  const workspace = new Workspace({ directory });
  workspace.update();
  const { server, path } = createWorkbenchServer(handlersFor(workspace), new AbortController().signal);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  const answers = [];

  async function fetchRaw(at, { body, ...options } = {}) {
    const [response] = await once(request({ host: "127.0.0.1", port, path: at, ...options }).end(body), "response");
    answers.push(await text(response));
    return { status: response.statusCode, headers: response.headers, text: answers.at(-1) };
  }
  const post = (name, input, headers) =>
    fetchRaw(path + name, {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify(input),
    });
  async function ask(name, input) {
    const { status, text } = await post(name, input);
    if (status !== 200) throw new Error(text);
    return JSON.parse(text);
  }
  const overview = (selection) => ask("overview", { selection: { enabled: [], disabled: [], ...selection } });
  return { directory, port, path, answers, fetchRaw, post, ask, overview };
}

export const PATH = "definitions/t.yaml";
export const toolText = (url, rest = "") =>
  `# Kept.\nname: t\ndescription: A tool.\nexecution:\n  url: ${url}\n${rest}`;
export const sending = (text, more) => ({ path: PATH, text, tool: "t", values: {}, confirmed: false, ...more });
