import fc from "fast-check";
import { expect, test } from "vitest";
import { gitIn, stockTools } from "../../../support/local.js";
import { dataOf } from "../../../support/runtime.js";

const hits = (...paths) => Object.fromEntries(paths.map((path) => [path, "hit"]));
const pathsFound = async (call, args) =>
  (await dataOf(call("search_files", { pattern: "^hit", ...args }))).matches.map(({ path }) => path).sort();

test("search leaves out just what real Git ignores", async () => {
  const folders = ["", "a/", "a/build/", "a/b [1]/", "a/b [1]/build/", "build/", "c/a/"];
  const files = hits(...folders.flatMap((folder) => ["x.log", "X.LOG", "é.ts"].map((name) => folder + name)));
  const { call, cwd, write } = await stockTools({ files });
  const git = gitIn(cwd);
  git("init");
  const patterns = ["*.log", "build/", "/build", "a", "/a/*", "**/build/é.ts", "b \\[1]", "*", "*/", "x.log ", "c/**"];
  const rule = fc.tuple(fc.constantFrom("", "", "!"), fc.constantFrom(...patterns)).map((parts) => parts.join(""));
  const ruleFiles = [".gitignore", "a/.gitignore", "a/b [1]/.gitignore", ".git/info/exclude"];
  const check = async (...rules) => {
    for (const [index, path] of ruleFiles.entries()) write(path, rules[index].join(index % 2 ? "\r\n" : "\n"));
    const listed = git("ls-files", "-z", "--others", "--exclude-standard").split("\0");
    expect(await pathsFound(call)).toEqual(listed.filter((path) => path in files).sort());
  };
  const examples = [[["build/", "*.log"], ["!build/"], [], []]];
  const property = fc.asyncProperty(...ruleFiles.map(() => fc.array(rule, { maxLength: 3 })), check);
  await fc.assert(property, { seed: 1, numRuns: 80, examples });
});

test("search enters an ignored folder that its path names, and obeys the rules above any other", async () => {
  const files = {
    ".gitignore": "\ufeffdist\n*.log\n",
    ".venv/.gitignore": "*\n",
    "nested/.git/HEAD": "",
    ...hits("src/a", "src/a.log", "dist/a.log", ".venv/lib/a", "nested/a.log"),
  };
  const { call } = await stockTools({ files });
  expect(await pathsFound(call)).toEqual(["nested/a.log", "src/a"]);
  for (const [path, found] of [
    ["src", "src/a"],
    ["src/a.log", "src/a.log"],
    ["dist", "dist/a.log"],
    [".venv", ".venv/lib/a"],
    [".venv/lib", ".venv/lib/a"],
  ])
    expect(await pathsFound(call, { path }), path).toEqual([found]);
});

test.for(["2", "3", "4"])(
  "search finds tracked files that a rule names, in an index of version %s",
  async (version) => {
    const long = `build/${"deep/".repeat(40)}a`;
    const tracked = ["a.log", long, "build/é.js", "src/b.log"];
    const files = { ".gitignore": "build\n*.log\n", ...hits(...tracked, "b.log", "build/made.js") };
    const { call, cwd } = await stockTools({ files });
    const git = gitIn(cwd);
    git("init");
    git("add", "--force", ...(version === "3" ? ["--intent-to-add"] : []), ...tracked);
    git("update-index", "--index-version", version);
    expect(await pathsFound(call)).toEqual(tracked);
    expect(await pathsFound(call, { path: "src" })).toEqual(["src/b.log"]);
  },
);

test("search enters what a glob spells out, and names the ignored paths that could have matched", async () => {
  const ignoring = { ".gitignore": "build\n*.log\n", ".venv/.gitignore": "*\n" };
  const files = { ...ignoring, ...hits("build/x/a.js", "a.log", "src/a.js", ".venv/a", "node_modules/p/a.js") };
  const { call } = await stockTools({ files });
  for (const [glob, found] of [
    ["build/**", "build/x/a.js"],
    ["./build/x/*.js", "build/x/a.js"],
    ["build/x/a.js", "build/x/a.js"],
    [".venv/**", ".venv/a"],
    ["node_modules/p/*", "node_modules/p/a.js"],
    ["src/**", "src/a.js"],
  ])
    expect(await dataOf(call("search_files", { pattern: "hit", glob })), glob).toEqual({
      matches: [{ path: found, line: 1, text: "hit" }],
    });
  const noteFor = async (glob) => (await dataOf(call("search_files", { pattern: "hit", glob }))).not_searched;
  expect(await noteFor("*.js")).toBe("Git ignores build. To search one, give it as the path.");
  expect(await noteFor("*.log")).toContain("a.log, build.");
});

test("a listing by glob puts what is ignored last", async () => {
  const { call } = await stockTools({ files: { ".gitignore": ".venv", ...hits(".venv/a.py", "src/deep/b.py") } });
  const { entries } = await dataOf(call("list_files", { glob: "*.py" }));
  expect(entries.map(({ path }) => path)).toEqual(["src/deep/b.py", ".venv/a.py"]);
});

test("a file that the pattern is too slow for is skipped and counted", async () => {
  const minified = "var a=1;".repeat(200_000);
  const files = { "a.js": "var needle", "b.min.js": minified, "c.min.js": minified, "d.js": "var needle" };
  const { call } = await stockTools({ files });
  expect(await dataOf(call("search_files", { pattern: "var.*needle" }))).toMatchObject({
    matches: [{ path: "a.js" }, { path: "d.js" }],
    unreadable_files: 2,
  });
});

test("a pattern is matched against each line by itself", async () => {
  const { call, write } = await stockTools();
  const atoms = [
    "a",
    "b",
    " ",
    ".",
    "^",
    "$",
    "\\s",
    "\\S",
    "\\b",
    "\\B",
    "[^a]",
    "(?!\\s)",
    "(?<!\\s)",
    "a*",
    "|",
    "\\W",
  ];
  const joined = (parts, maxLength) =>
    fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((drawn) => drawn.join(""));
  const property = fc.asyncProperty(
    joined(atoms, 3),
    joined(["a", "b", " ", "\n", "\r\n"], 8),
    async (pattern, text) => {
      write("a", text);
      const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
      const expected = lines.flatMap((line, at) =>
        new RegExp(pattern).test(line) ? { line: at + 1, text: line } : [],
      );
      expect((await dataOf(call("search_files", { pattern, path: "a" }))).matches).toMatchObject(expected);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 300 });
});
