import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cli, writeProject } from "../../../support/project.js";
import { startServer } from "../../../support/server.js";
import { PATH, sending, startWorkbench, toolText } from "./support.js";

const SECRET = "s3cret-4f9a1c77e2b84d05";
const TOOL = toolText("https://api.example.com/a");

describe("who may ask", () => {
  test("the page, its files and each operation need the token", async () => {
    const { path, fetchRaw } = await startWorkbench();
    const other = (await startWorkbench()).path;
    for (const name of ["", "main.js", "pulse"])
      for (const start of ["/", other, `${path.slice(0, -2)}/`, `/${"é".repeat(32)}/`])
        expect((await fetchRaw(encodeURI(start + name))).status).toBe(403);
    const page = await fetchRaw(path);
    const [, nonce] = /nonce="(\w+)"/.exec(page.text);
    expect(page.headers["content-security-policy"]).toContain(
      `default-src 'none'; script-src 'self'; style-src 'self' 'nonce-${nonce}'`,
    );
    expect((await fetchRaw(`${path}main.js`)).status).toBe(200);
    for (const name of ["../../package.json", "constructor", "LICENSES.txt"])
      expect((await fetchRaw(path + name)).status).toBe(404);
  });

  test("Host and Origin must be its own", async () => {
    const { port, post } = await startWorkbench();
    const statusWith = async (headers) => (await post("pulse", {}, headers)).status;
    expect(await statusWith({ origin: `http://127.0.0.1:${port}` })).toBe(200);
    expect(await statusWith({ host: `localhost:${port}`, origin: `http://localhost:${port}` })).toBe(200);
    for (const host of [`site.example:${port}`, "127.0.0.1", `127.0.0.1.site.example:${port}`])
      expect(await statusWith({ host, origin: `http://${host}` })).toBe(403);
    for (const origin of ["http://site.example", "null", `http://127.0.0.1:${port + 1}`])
      expect(await statusWith({ origin })).toBe(403);
  });

  test("a malformed request is refused with its cause", async () => {
    const { path, post, fetchRaw } = await startWorkbench();
    expect((await fetchRaw(`${path}pulse`)).status).toBe(405);
    expect((await post("pulse", {}, { "content-type": "text/plain" })).status).toBe(415);
    expect(await post("save", { path: PATH, text: "" })).toMatchObject({
      status: 400,
      text: expect.stringContaining("base"),
    });
    expect((await post("read", { path: [PATH] })).status).toBe(400);
    expect((await post("save", { path: PATH, text: "#".repeat(6e6), base: null })).text).toMatch(/limit of 5 MB/);
  });
});

describe("which files", () => {
  test("only the project's YAML is read or written, by name and through links", async () => {
    const elsewhere = writeProject({ "private.yaml": `oops: ${SECRET}` });
    const files = { ".env": `TOKEN=${SECRET}`, "compose.yaml": `oops: ${SECRET}`, [PATH]: TOOL };
    const { directory, post, overview, answers } = await startWorkbench(files, (root) => {
      const link = (target, name) => symlinkSync(target, join(root, "definitions", name));
      link("../.env", "env.yaml");
      link("../compose.yaml", "compose.yaml");
      link(elsewhere, "folder");
      link(join(elsewhere, "absent.yaml"), "dangling.yaml");
      link("circle.yaml", "circle.yaml.d");
    });
    const linked = [
      "env.yaml",
      "compose.yaml",
      "folder/private.yaml",
      "folder/new/new.yaml",
      "dangling.yaml",
      "circle.yaml.d/a.yaml",
    ];
    const named = ["../compose.yaml", "..\\compose.yaml", ".hidden.yaml", "a.js", "/t.yaml", "a\0.yaml"];
    const paths = [
      ".env",
      "compose.yaml",
      join(directory, PATH),
      ...[...linked, ...named].map((name) => `definitions/${name}`),
    ];
    for (const path of paths)
      for (const name of ["read", "save", "compare", "inspect"])
        expect(await post(name, { path, text: "a: 1", base: null, values: {} }), `${name} ${path}`).toMatchObject({
          status: 400,
          text: expect.stringContaining("opens only"),
        });
    const listed = await overview();
    expect(listed.tools).toMatchObject([{ name: "t", offered: true }]);
    expect(listed.files.find(({ path }) => path === "definitions/env.yaml").problems[0].message).toMatch(/link/);
    expect(answers.join()).not.toMatch(/oops|TOKEN|s3cret/);
    expect(["new", "absent.yaml"].filter((name) => existsSync(join(elsewhere, name)))).toEqual([]);
  });

  test("a file that changed, appeared or went is not overwritten", async () => {
    const { directory, ask } = await startWorkbench({ [PATH]: TOOL });
    const { version } = (await ask("read", { path: PATH })).file;
    writeFileSync(join(directory, PATH), "# theirs\n");
    for (const base of [version, null])
      expect(await ask("save", { path: PATH, text: "# mine\n", base })).toMatchObject({
        saved: false,
        file: { text: "# theirs\n" },
      });
    expect(readFileSync(join(directory, PATH), "utf8")).toBe("# theirs\n");
    rmSync(join(directory, PATH));
    expect(await ask("save", { path: PATH, text: "# mine\n", base: version })).toEqual({ saved: false, file: null });
    mkdirSync(join(directory, PATH));
    await expect(ask("save", { path: PATH, text: "", base: null })).rejects.toThrow("is not a file");
  });

  test("saving keeps a file's encoding and line breaks", async () => {
    const saved = (text) => Buffer.from(`\ufeff${text.replaceAll("\n", "\r\n")}`, "utf16le");
    const { directory, ask } = await startWorkbench({ [PATH]: saved(TOOL) });
    const { file } = await ask("read", { path: PATH });
    expect(file.text).toBe(TOOL);
    await ask("save", { path: PATH, text: `${TOOL}# café\n`, base: file.version });
    expect(readFileSync(join(directory, PATH))).toEqual(saved(`${TOOL}# café\n`));
  });
});

describe("secrets", () => {
  const echoing = ({ url, headers }) => ({
    json: { url, seen: headers.authorization, access_token: "issued-9d8c7b6a5f4e3d2c" },
  });

  test("no answer holds one from .env, or one that the reply hands out", async () => {
    const api = await startServer(echoing);
    const { ask, overview, answers } = await startWorkbench({ ".env": `API_TOKEN=${SECRET}` });
    const draft = sending(
      toolText(`${api.url}/?key=\${API_TOKEN}`, '  auth: { type: bearer, token: "${API_TOKEN}" }\n'),
    );
    const { call } = await ask("send", draft);
    await ask("inspect", { ...draft, call: call.id });
    await ask("addTest", { ...draft, call: call.id });
    await overview();
    expect(api.requests[0].headers.authorization).toBe(`Bearer ${SECRET}`);
    expect(call.reply.value.seen).toContain("[redacted]");
    api.replies = (request) => ({ ...echoing(request), status: 400 });
    expect((await ask("send", draft)).call.errorBody).toContain("[redacted]");
    expect(answers.join()).not.toMatch(/s3cret|issued-/);
  });

  test("a pasted credential is sent, is only named to the page, and gives way to .env", async () => {
    const api = await startServer(echoing);
    const { directory, ask, overview, answers } = await startWorkbench();
    const curl = `curl ${api.url} -H 'Authorization: Bearer ${SECRET}'`;
    const { text } = await ask("start", { name: "t", curl, taken: [] });
    await ask("send", sending(text));
    expect((await overview()).held).toEqual(["T_TOKEN"]);
    writeFileSync(join(directory, ".env"), "T_TOKEN=rotated-0a1b2c3d4e5f");
    await ask("send", sending(text));
    expect((await overview()).held).toEqual([]);
    expect(api.requests.map(({ headers }) => headers.authorization)).toEqual([
      `Bearer ${SECRET}`,
      "Bearer rotated-0a1b2c3d4e5f",
    ]);
    expect(answers.join()).not.toMatch(/s3cret|rotated-/);
    expect(existsSync(join(directory, "definitions"))).toBe(false);
    await expect(ask("start", { name: "t", curl, taken: [PATH] })).rejects.toThrow("unsaved edits");
  });
});

test("dev says what is wrong with its port", async () => {
  const cwd = writeProject();
  const { port } = await startWorkbench();
  expect(await cli(["dev", "--port", String(port)], { cwd })).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("is in use"),
  });
  expect(await cli(["dev", "--port", "http"], { cwd })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("0 to 65535"),
  });
});
