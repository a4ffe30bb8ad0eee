// Keeps README.md and docs/ true. "Examples in the docs" in docs/architecture.md says how to mark an example.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { compile } from "hermes-compile/compiler";
import { describe, expect, test } from "vitest";
import { CATALOGUE } from "../dist/compiler/diagnostics/catalogue.js";
import { cli, diagnosticsOf, root, writeProject } from "./support/project.js";
import { typeCheck } from "./support/typescript.js";

const FENCED_BLOCK = /^( *)```(\w*).*\n([\s\S]*?)^\1```$/gm;
const PROJECT_PATH = /^# (definitions\/\S+\.ya?ml|toolsets\.yaml)\n/;
const OTHER_PROGRAM = /^# [A-Z][\w ]*: \S+\.ya?ml\n/;

/** The pages whose TypeScript stands alone. On others it leans on a provider's SDK or on the text around it. */
const TYPE_CHECKED = ["docs/runtime.md", "docs/toolsets.md"];

const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith(".md") && existsSync(join(root, page)),
);

const read = (page) => readFileSync(join(root, page), "utf8");
const proseOf = (page) => read(page).replace(FENCED_BLOCK, "");

function blocksOf(page, ...languages) {
  return [...read(page).matchAll(FENCED_BLOCK)]
    .filter(([, , language]) => languages.includes(language))
    .map(([, indent, , text]) => text.replace(new RegExp(`^${indent}`, "gm"), ""));
}

/** Each marked YAML block, with its path. */
function filesOf(page) {
  return blocksOf(page, "yaml", "yml")
    .filter((text) => PROJECT_PATH.test(text))
    .map((text) => [PROJECT_PATH.exec(text)[1], text]);
}

/** As GitHub makes them. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function resolves(link, page) {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  if (!existsSync(join(root, target))) return false;
  return !anchor || !target.endsWith(".md") || anchorsOf(target).includes(anchor);
}

describe.each(pages)("%s", (page) => {
  const files = filesOf(page);
  const project = Object.fromEntries(files);

  test("each YAML block says which file it is", () => {
    const unmarked = blocksOf(page, "yaml", "yml").filter(
      (text) => !PROJECT_PATH.test(text) && !OTHER_PROGRAM.test(text),
    );
    expect(unmarked).toEqual([]);
    // The tutorial shows a file as it grows, and has a test of its own.
    if (page !== "docs/tutorial.md") expect(files.map(([path]) => path)).toEqual(Object.keys(project));
  });

  test("relative links resolve", () => {
    const prose = proseOf(page).replace(/(`+).*?\1/g, "");
    const links = [...prose.matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, link]) => link);
    expect(links.filter((link) => !resolves(link, page))).toEqual([]);
  });

  if (files.length > 0) {
    test("the YAML compiles with no diagnostics", () => {
      expect(diagnosticsOf(project)).toEqual([]);
    });
  }

  if (files.some(([, text]) => /^tests:/m.test(text))) {
    test("the YAML tests pass", async () => {
      const { status, stdout, stderr } = await cli(["test"], { cwd: writeProject(project) });
      expect(stdout + stderr).toMatch(/ passed, 0 failed/);
      expect(status).toBe(0);
    });
  }

  if (TYPE_CHECKED.includes(page)) {
    test("the TypeScript fits the module that the YAML gives", async () => {
      const examples = Object.fromEntries(blocksOf(page, "ts").map((text, index) => [`example-${index + 1}.ts`, text]));
      const directory = writeProject({ ...compile(project).files, ...examples, "package.json": '{"type":"module"}' });
      expect(await typeCheck(directory, Object.keys(examples))).toEqual({ status: 0, output: "" });
    });
  }
});

test("docs/diagnostics.md lists each code with its severity, and no other", () => {
  const rows = [...read("docs/diagnostics.md").matchAll(/^\| `(\w+)` \| (error|warning) \|/gm)];
  expect(rows.map(([, code, severity]) => [code, severity]).sort()).toEqual(Object.entries(CATALOGUE).sort());
});
