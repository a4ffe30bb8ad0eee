// The packed package, its workbench, and a browser to use it with.
import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { manifest, root } from "../../scripts/package-files.mjs";
import { scratch, start, writeScratch } from "../scratch.mjs";

const COMMAND = join(scratch, "installed/node_modules/.bin/hermes-compile");

/** Chromium talks to nothing but the loopback servers of this run. */
const QUIET = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-domain-reliability",
  "--disable-sync",
  "--disable-breakpad",
  "--metrics-recording-only",
  "--no-pings",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export function installPacked() {
  const staging = join(scratch, "staging");
  // A copy without scripts is packed, as `prepare` would build again.
  for (const path of new Set(manifest.files.map((pattern) => pattern.split("/")[0])))
    cpSync(join(root, path), join(staging, path), { recursive: true });
  writeScratch({ "staging/package.json": { ...manifest, scripts: {} }, "installed/package.json": {} });
  const npm = (args, cwd) => execFileSync("npm", args, { cwd, encoding: "utf8" }).trim();
  const packed = join(staging, npm(["pack", "--silent"], staging));
  npm(["install", "--silent", "--prefer-offline", "--no-audit", "--no-fund", packed], join(scratch, "installed"));
}

export const launchBrowser = () =>
  chromium.launch({ executablePath: process.env.CHROMIUM_BIN ?? "/usr/bin/chromium", args: QUIET });

/** Waits until `read` gives what is expected, or text that matches it. */
export async function eventually(read, expected) {
  const compare = expected instanceof RegExp ? assert.match : assert.deepEqual;
  for (const deadline = Date.now() + 30_000; ; await new Promise((resolve) => setTimeout(resolve, 40)))
    try {
      return compare(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
}

/** A folder with these files, its workbench, and a page on it. */
export class Bench {
  /** Script errors, breaches of the Content-Security-Policy, and requests to anywhere else. */
  faults = [];
  /** All that the server sent to the page. */
  received = [];

  static async open(browser, name, files = {}) {
    const bench = new Bench();
    bench.directory = join(scratch, name);
    mkdirSync(bench.directory);
    writeScratch(Object.fromEntries(Object.entries(files).map(([path, content]) => [`${name}/${path}`, content])));
    const context = await browser.newContext({ viewport: { width: 1280, height: 760 } });
    const page = await context.newPage();
    bench.page = page;
    page.on("pageerror", ({ message }) => bench.faults.push(message));
    page.on("console", (line) => /Security Policy|Trusted/.test(line.text()) && bench.faults.push(line.text()));
    page.on("request", (sent) => sent.url().startsWith(new URL(bench.url).origin) || bench.faults.push(sent.url()));
    page.on("response", (response) => bench.received.push(response.text().catch(() => "")));
    await bench.start();
    await page.goto(bench.url);
    return bench;
  }

  async start() {
    const ready = /http:\S+\n/;
    this.server = await start(COMMAND, ["dev", "-C", this.directory], { ready });
    this.url = ready.exec(this.server.output)[0].trim();
  }

  async close() {
    await this.page.context().close();
    await this.server.kill();
  }

  /** Throws unless the command succeeds. */
  async run(...args) {
    const options = { cwd: this.directory, env: { PATH: process.env.PATH } };
    const { stdout, stderr } = await promisify(execFile)(COMMAND, args, options);
    return stdout + stderr;
  }

  read = (path) => readFileSync(join(this.directory, path), "utf8");
  write = (path, text) => writeFileSync(join(this.directory, path), text);
  button = (name) => this.page.getByRole("button", { name, exact: true });
  field = (name) => this.page.getByRole("treeitem", { name: RegExp(`^${name} `) }).first();
  region = (name) => this.page.getByRole("region", { name, exact: true }).first().innerText();
  shown = () => this.page.locator("main").innerText();
  editorText = () => this.page.locator(".cm-content").innerText();
  result = async () => JSON.parse(await this.region("The result's text"));

  async openFile(name) {
    await this.page.getByRole("navigation").getByRole("link", { name }).click();
    await this.page.locator(".cm-content").waitFor();
  }

  async typeAtEnd(text) {
    await this.page.locator(".cm-content").focus();
    await this.page.keyboard.press("Control+End");
    await this.page.keyboard.insertText(text);
  }

  async paste(curl, name) {
    await this.page.getByLabel("curl command").fill(curl);
    await this.page.getByLabel("Name of the tool").fill(name);
    await this.button("Start the tool").click();
  }

  /** With SCREENSHOTS set to a folder, saves the page there in light and in dark. */
  async picture(name) {
    for (const colorScheme of process.env.SCREENSHOTS ? ["dark", "light"] : []) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
    }
  }
}
