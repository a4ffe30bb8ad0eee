import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { compile } from "hermes-compile/compiler";
import { expect, onTestFinished } from "vitest";
import { sourcesOf, toolFiles, writeProject } from "./project.js";

const PLATFORMS = { node: { platform: "node" }, web: { platform: "neutral", conditions: ["workerd"] } };

/** The generated module of these tools with all that it imports, as a script that sets `tools`. */
export async function bundleOf(tools, platform) {
  const { files, diagnostics } = compile(sourcesOf(toolFiles(tools)), { output: "registry.mjs" });
  expect(diagnostics).toEqual([]);
  const { outputFiles } = await build({
    absWorkingDir: writeProject(files),
    entryPoints: ["registry.mjs"],
    bundle: true,
    write: false,
    format: "iife",
    globalName: "tools",
    mainFields: ["module", "main"],
    logLevel: "silent",
    ...PLATFORMS[platform],
  });
  return outputFiles[0].text;
}

const WEB_GLOBALS =
  `fetch Request Response Headers URL URLSearchParams AbortController AbortSignal TextEncoder TextDecoder
  Blob FormData DecompressionStream ReadableStream crypto atob btoa structuredClone queueMicrotask performance console
  setTimeout clearTimeout setInterval clearInterval Uint8Array ArrayBuffer Error`.split(/\s+/);

export const webRealm = () => Object.fromEntries(WEB_GLOBALS.map((name) => [name, globalThis[name]]));

/** A registry of the web build, in a realm that has no part of Node and runs no generated code. */
export async function webRegistryOf(tools, options = {}) {
  const realm = webRealm();
  runInNewContext(await bundleOf(tools, "web"), realm, { contextCodeGeneration: { strings: false, wasm: false } });
  const registry = realm.tools.createRegistry(options);
  onTestFinished(() => registry.close());
  return registry;
}
