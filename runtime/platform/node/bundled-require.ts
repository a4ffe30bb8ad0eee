import { createRequire } from "node:module";

/**
 * In an ES module bundle, esbuild turns a CommonJS library's `require("node:net")` into a stub that throws unless a
 * global `require` exists. This supplies one in just that case; anywhere else it does nothing.
 */
export function allowBundledRequire(): void {
  if (typeof require !== "function") return;
  try {
    require("node:net");
  } catch {
    Object.assign(globalThis, { require: createRequire(process.execPath) });
  }
}
