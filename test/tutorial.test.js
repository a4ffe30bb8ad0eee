// Follows docs/tutorial.md and the README's first tool as a reader would, block by block.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cli, cliPath, root, run, writeProject } from "./support/project.js";
import { startServer } from "./support/server.js";

const blocksOf = (page) =>
  [...readFileSync(join(root, page), "utf8").matchAll(/^```(\w+)\n([\s\S]*?)^```$/gm)].map(([, ...block]) => block);

/** The block's first line is a comment with its path. */
function save(cwd, text) {
  const path = join(cwd, /^\S+ (\S+)/.exec(text)[1]);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

async function runLine(line, options) {
  const [program, ...args] = line.replace(/ +#.*/, "").split(" ");
  const ran = await run(process.execPath, program === "npx" ? [cliPath, ...args.slice(1)] : args, options);
  expect(ran, line).toMatchObject({ status: 0 });
  return ran.stdout;
}

async function startDemoApi(line) {
  const server = spawn(process.execPath, [line.replace("node node_modules/hermes-compile/", root), "0"]);
  onTestFinished(() => server.kill());
  return /http\S+/.exec(await once(server.stdout, "data"))[0];
}

test("the tutorial's commands work, and print what it says", async () => {
  const cwd = writeProject();
  let [url, printed, compared] = ["", "", 0];
  for (const [language, text] of blocksOf("docs/tutorial.md")) {
    if (language === "text") {
      expect(printed).toBe(text);
      compared++;
    } else if (language !== "sh") save(cwd, text.replace("http://127.0.0.1:4010", url));
    else if (text.includes("server.mjs")) url = await startDemoApi(text.trim());
    else for (const line of text.trim().split("\n")) printed = await runLine(line, { cwd });
  }
  expect(compared).toBe(4);

  const path = join(cwd, "definitions/desk/find_tickets.yaml");
  writeFileSync(path, readFileSync(path, "utf8").replace("queue.name", "queue.nmae"));
  expect((await cli(["check"], { cwd })).stderr).toMatch(/path_matches_nothing.*nmae/s);
});

test("the README's first tool works after init", async () => {
  const api = await startServer({ json: [{ tag_name: "v1", published_at: "2026-01-01", id: 5 }] });
  const options = { cwd: writeProject(), env: { GITHUB_API_URL: api.url } };
  const printed = [];
  for (const [language, text] of blocksOf("README.md")) {
    if (language === "yaml") save(options.cwd, text);
    for (const line of text.match(/^npx .*/gm) ?? []) printed.push(await runLine(line, options));
  }
  expect(printed).toHaveLength(3);
  expect(printed[1]).toBe('[{"tag":"v1","date":"2026-01-01"}]\n');
});
