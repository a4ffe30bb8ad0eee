// Shorthands for tests of the runtime.

import { createRegistry } from "hermes-compile";
import { expect, onTestFinished } from "vitest";
import { registryOf } from "./project.js";
import { startServer } from "./server.js";

/** The tool `t`, by default a GET of `${API}/x`, with a server that `API` points to. */
export async function httpTool(tool = {}, { replies, env, ...options } = {}) {
  const api = await startServer(replies);
  const definition = { ...tool, execution: { url: "${API}/x", ...tool.execution } };
  const registry = await registryOf(definition, { ...options, env: { API: api.url, ...env } });
  return { api, registry, call: (args, callOptions) => registry.call("t", args, callOptions) };
}

/** A YAML tool that does no I/O and gives back its arguments. */
export function echoTool(name, more = {}) {
  return { name, execution: { type: "expression" }, output: { transform: "$" }, ...more };
}

/** What `register` takes: a tool that gives back its arguments. `properties` is short for a schema. */
export function codeTool({ properties = {}, parameters = { type: "object", properties }, ...more } = {}) {
  return { name: "t", schema: { description: "A tool.", parameters }, handler: (args) => args, ...more };
}

/** A registry of tools in code that is closed when the test ends. */
export function codeRegistry(tools = [], options = {}) {
  const registry = createRegistry({ env: {}, ...options });
  onTestFinished(() => registry.close());
  for (const tool of [tools].flat()) registry.register(codeTool(tool));
  return registry;
}

export async function offeredBy(registry) {
  return (await registry.definitions()).map((definition) => definition.function.name);
}

export async function schemaIn(registry, name = "t") {
  return (await registry.definitions()).find((definition) => definition.function.name === name)?.function;
}

export async function dataOf(pending) {
  const result = await pending;
  expect(result.error).toBeUndefined();
  return result.data;
}

/** Checks that a call failed with this code and mentions each phrase, and gives its error. */
export async function expectError(pending, code, ...phrases) {
  const result = await pending;
  expect(result).toMatchObject({ ok: false, error: { code } });
  for (const phrase of phrases) expect(result.error.message).toContain(phrase);
  return result.error;
}

/** A promise with its `resolve`, to order steps without timers. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export const never = () => new Promise(() => {});
