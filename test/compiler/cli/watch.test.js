import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { cliPath } from "../../support/project.js";
import { sampleProject } from "../../support/sample-project.js";

const tool = (name) => `name: ${name}\ndescription: A tool.\ntoolset: web\nexecution:\n  url: \${API}/x\n`;
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 });

test("--watch follows new folders, replaced and deleted files and toolsets.yaml, and outlives an error", async () => {
  const { directory } = sampleProject();
  const at = (path) => join(directory, path);
  const output = () => readFileSync(at("generated/registry.ts"), "utf8");
  const child = spawn(process.execPath, [cliPath, "build", "--watch"], { cwd: directory });
  onTestFinished(() => child.kill());
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  await eventually(() => expect(output()).toContain("search"));

  mkdirSync(at("definitions/new"));
  writeFileSync(at("definitions/new/a.yaml"), tool("first_name"));
  await eventually(() => expect(output()).toContain("first_name"));

  writeFileSync(at("definitions/new/a.yaml"), "name: [");
  await eventually(() => expect(stderr).toContain("yaml_syntax"));

  writeFileSync(at("saved"), tool("second_name"));
  renameSync(at("saved"), at("definitions/new/a.yaml"));
  await eventually(() => expect(output()).toContain("second_name"));

  rmSync(at("definitions/new"), { recursive: true });
  await eventually(() => expect(output()).not.toContain("second_name"));

  writeFileSync(at("toolsets.yaml"), "toolsets:\n  everything: { includes: [web, local] }\n");
  await eventually(() => expect(output()).toContain("everything"));
});
