// Drives a real Gitea through generated modules: of the stock YAML tools, and of its own Swagger document.
// Needs a built package, and Gitea in GITEA_BIN or on PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { withGitea } from "./gitea-server.mjs";
import { runAndReport, check as tallyCheck } from "./tally.mjs";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const ISSUE_COUNT = 120;
/** Room for about a dozen issues, so that it cuts each of Gitea's pages of 50 several times. */
const BUDGET = 1200;
const AWKWARD_TEXTS = [
  `"double" and 'single' quotes`,
  "back\\slash \\n \\\\ C:\\temp\\",
  "${GITEA_TOKEN} and ${X:-y}",
  "{{owner}} {{#if x}} {repo}",
  "a&b=c&amp;d",
  "#hash ?query /slash",
  "100% %20 %zz +plus",
  "emoji 🎉 👩‍💻",
  "日本語の題名 中文 한국어",
  '<b>tags</b> `ticks` {"json": [1]}',
];
const titleOf = (number) => `${number}: ${AWKWARD_TEXTS[number % AWKWARD_TEXTS.length]}`;
const NUMBERS = Array.from({ length: ISSUE_COUNT }, (_, index) => index + 1);

const interruption = new AbortController();
const { signal } = interruption;

function check(name, body) {
  signal.throwIfAborted();
  return tallyCheck(name, body);
}

/** Builds a copy of the Gitea tools in which the list has a small budget, and imports the module. */
function compileInto(project) {
  const tools = join(project, "definitions/gitea");
  cpSync(join(ROOT, "definitions/gitea"), tools, { recursive: true });
  appendFileSync(join(tools, "gitea_list_issues.yaml"), `max_result_size_chars: ${BUDGET}\n`);
  mkdirSync(join(project, "node_modules"));
  symlinkSync(ROOT, join(project, "node_modules/hermes-compile"), "junction");
  const command = [join(ROOT, "dist/compiler/cli/main.js"), "build", "--strict", "-o", "registry.mjs"];
  execFileSync(process.execPath, command, { cwd: project, env: {}, stdio: "pipe" });
  return import(pathToFileURL(join(project, "registry.mjs")));
}

async function runChecks(registry, { url, user, token: ownToken }) {
  const repository = { owner: user, repo: "app" };

  async function dataOf(tool, args) {
    const result = await registry.call(tool, args, { signal });
    assert.ok(result.ok, `${tool}: ${result.error?.message}`);
    return result.data;
  }

  async function expectStatus(status, tool, args, through = registry) {
    const { error, ...rest } = JSON.parse(await through.dispatch(tool, args, { signal }));
    assert.deepEqual(rest, { code: "http_error", retryable: false, status });
    return error;
  }

  /** Follows next_cursor as a model would, and checks that each issue came once, in order. Gives the call count. */
  async function expectEveryIssue(limit) {
    const seen = [];
    let [cursor, calls] = [undefined, 0];
    do {
      assert.ok(++calls <= ISSUE_COUNT, "The cursor never ends.");
      const text = await registry.dispatch("gitea_list_issues", { ...repository, limit, cursor }, { signal });
      const page = JSON.parse(text);
      assert.equal(page.total, ISSUE_COUNT, text);
      assert.ok(text.length <= BUDGET, `A result has ${text.length} characters.`);
      assert.ok(page.items.length <= limit, `A result has ${page.items.length} items.`);
      seen.push(...page.items.map(({ number, title }) => [number, title]));
      cursor = page.next_cursor;
    } while (cursor);
    assert.deepEqual(seen, NUMBERS.map((number) => [number, titleOf(number)]).reverse());
    return calls;
  }

  await check("creates a repository", async () => {
    assert.deepEqual(await dataOf("gitea_create_repository", { name: "app" }), {
      ...repository,
      default_branch: "main",
      url: `${url}/${user}/app`,
    });
  });

  await check(`creates ${ISSUE_COUNT} issues with awkward titles`, async () => {
    for (const number of NUMBERS) {
      const created = await dataOf("gitea_create_issue", { ...repository, title: titleOf(number) });
      assert.equal(created.number, number);
    }
  });

  await check(`pages through them under a budget of ${BUDGET} characters, none lost or repeated`, async () => {
    const calls = await expectEveryIssue(100);
    assert.ok(calls >= 10, `The budget cut too little: ${calls} calls were enough.`);
  });

  await check("pages through them 7 at a time", async () => {
    assert.equal(await expectEveryIssue(7), Math.ceil(ISSUE_COUNT / 7));
  });

  await check("gives a program two whole pages in one call", async () => {
    assert.equal((await dataOf("gitea_list_issues", { ...repository, limit: 100 })).items.length, 100);
  });

  await check("edits an issue, and leaves its other fields alone", async () => {
    const [issue, body] = [{ ...repository, number: 42 }, AWKWARD_TEXTS.join("\n")];
    await dataOf("gitea_update_issue", { ...issue, body, state: "closed" });
    const read = await dataOf("gitea_get_issue", issue);
    assert.deepEqual([read.title, read.body, read.state], [titleOf(42), body, "closed"]);
    assert.deepEqual(await dataOf("gitea_list_issues", { ...repository, state: "closed" }), {
      items: [{ number: 42, title: titleOf(42), state: "closed", author: user }],
      total: 1,
    });
  });

  await check("writes and reads a file with a slash in its path", async () => {
    const [path, text] = ["docs/50% done #1/メモ.md", `${AWKWARD_TEXTS.join("\n")}\n`];
    const written = await dataOf("gitea_create_file", { ...repository, path, text, message: "Add a note" });
    assert.equal(written.path, path);
    assert.deepEqual(await dataOf("gitea_get_file", { ...repository, path }), { path, text });
    assert.deepEqual(await dataOf("gitea_get_file", { ...repository, path, ref: written.commit }), { path, text });
  });

  await check("a wrong token is a 401 that does not show the token", async () => {
    const token = "0123456789abcdef0123456789abcdef01234567";
    const view = registry.select({ env: { GITEA_URL: url, GITEA_TOKEN: token } });
    const message = await expectStatus(401, "gitea_list_issues", repository, view);
    assert.ok(!message.includes(token), message);
  });

  await check("a missing issue is a 404", () => expectStatus(404, "gitea_get_issue", { ...repository, number: 999 }));

  await check("an empty title is a 422 with Gitea's reason", async () => {
    assert.match(await expectStatus(422, "gitea_create_issue", { ...repository, title: "" }), /title/i);
  });

  await check("after a rename, each write to the old name is reported as what it did", async () => {
    const renaming = await fetch(`${url}/api/v1/repos/${user}/app`, {
      method: "PATCH",
      headers: { authorization: `token ${ownToken}`, "content-type": "application/json" },
      body: JSON.stringify({ name: "renamed" }),
    });
    assert.equal(renaming.status, 200);
    const renamed = { ...repository, repo: "renamed" };
    const countIssues = async () => (await dataOf("gitea_list_issues", { ...renamed, state: "all" })).total;

    const message = await expectStatus(301, "gitea_create_issue", { ...repository, title: "Lost" });
    assert.match(message, /\/renamed\/issues.*Nothing was written/);
    assert.equal(await countIssues(), ISSUE_COUNT);

    // A PATCH keeps its method and body through a 301, so it is made at the new address.
    await dataOf("gitea_update_issue", { ...repository, number: 1, title: "Moved" });
    assert.equal((await dataOf("gitea_get_issue", { ...renamed, number: 1 })).title, "Moved");
  });
}

/** Imports the server's own description of its API, and uses the tools as they were written. */
async function runImportChecks(project, { url, user, token }) {
  const command = (...args) =>
    execFileSync(process.execPath, [join(ROOT, "dist/compiler/cli/main.js"), ...args], {
      cwd: project,
      env: {},
      stdio: "pipe",
      encoding: "utf8",
    });
  let registry;

  async function dataOf(tool, args) {
    const result = await registry.call(tool, args, { signal });
    assert.ok(result.ok, `${tool}: ${result.error?.message}`);
    return result.data;
  }

  await check("imports every operation of the live Swagger document, and builds with no warning", async () => {
    mkdirSync(project);
    assert.match(command("import", `${url}/swagger.v1.json`), /Imported (\d+) of \1 operations/);
    command("build", "--strict", "-o", "registry.mjs");
    const { createRegistry } = await import(pathToFileURL(join(project, "registry.mjs")));
    registry = createRegistry({ env: { GITEA_AUTHORIZATION: `token ${token}` } });
  });
  if (!registry) return;

  const repository = { owner: user, repo: "imported" };
  await check("the imported tools create and read a repository", async () => {
    await dataOf("gitea_create_current_user_repo", { name: repository.repo, private: true });
    const read = await dataOf("gitea_repo_get", repository);
    assert.deepEqual([read.full_name, read.private], [`${user}/imported`, true]);
  });

  await check("the imported tools create and read an issue", async () => {
    const [title, body] = [titleOf(2), AWKWARD_TEXTS.join("\n")];
    const { number } = await dataOf("gitea_issue_create_issue", { ...repository, title, body });
    const read = await dataOf("gitea_issue_get_issue", { ...repository, index: number });
    assert.deepEqual([read.title, read.body], [title, body]);
  });

  await check("an imported tool uploads a file", async () => {
    const file = { attachment: "AAEC/w==", attachment_encoding: "base64", attachment_filename: "four.zip" };
    const { name, size } = await dataOf("gitea_issue_create_issue_attachment", { ...repository, index: 1, ...file });
    assert.deepEqual([name, size], ["four.zip", 4]);
  });

  await check("an imported list gives each of 35 statuses once, and their combined state is kept", async () => {
    const file = { filepath: "a.txt", content: btoa("a") };
    const { sha } = (await dataOf("gitea_repo_create_file", { ...repository, ...file })).commit;
    const contexts = Array.from({ length: 35 }, (_, index) => `check ${index}`);
    for (const context of contexts)
      await dataOf("gitea_repo_create_status", { ...repository, sha, context, state: "success" });
    const { items } = await dataOf("gitea_repo_list_statuses", { ...repository, sha, sort: "leastindex" });
    assert.deepEqual(items.map(({ context }) => context).sort(), contexts.sort());
    const combined = await dataOf("gitea_repo_get_combined_status_by_ref", { ...repository, ref: sha, page: 2 });
    assert.deepEqual([combined.state, combined.statuses.length], ["success", 5]);
  });
  await registry.close();
}

async function main() {
  const project = mkdtempSync(join(tmpdir(), "hermes-e2e-"));
  try {
    const { createRegistry } = await compileInto(project);
    await withGitea(async (gitea) => {
      console.log(`Gitea ${gitea.version} at ${gitea.url}`);
      const registry = createRegistry({ env: { GITEA_URL: gitea.url, GITEA_TOKEN: gitea.token } });
      try {
        await runChecks(registry, gitea);
        await runImportChecks(join(project, "imported"), gitea);
      } finally {
        await registry.close();
      }
    }, signal);
  } finally {
    rmSync(project, { recursive: true, force: true });
  }
}

// A signal cancels the work instead of ending the process, so that Gitea is stopped and the folders are removed.
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(name, () => interruption.abort(new Error(`Interrupted by ${name}.`)));

await runAndReport("gitea", main);
