import { pathToFileURL } from "node:url";
import { compile } from "hermes-compile/compiler";
import { expect, onTestFinished } from "vitest";
import { parse } from "yaml";
import { definitionsOf } from "../../../dist/compiler/openapi/definitions.js";
import { loadDocument } from "../../../dist/compiler/openapi/document.js";
import { loadModule } from "../../support/project.js";
import { startServer } from "../../support/server.js";

export const STRING = { type: "string" };
export const object = (properties, required) => ({ type: "object", properties, required });
export const body = (schema, type = "application/json", media = {}) => ({
  requestBody: { required: true, content: { [type]: { schema, ...media } } },
});
export const reply = (schema, extra) => ({
  responses: { 200: { content: { "application/json": { schema } }, ...extra } },
});

export function documentOf(paths, extra = {}) {
  const version = extra.swagger
    ? { host: "api.example.com" }
    : { openapi: "3.1.0", servers: [{ url: "https://api.example.com" }] };
  return { ...version, info: { title: "Shop API" }, paths, ...extra };
}

/** Imports in this process, and holds the result to compiling with no diagnostic, also for the provider that is strictest on names. */
export async function imported(paths, extra, options) {
  const bytes = Buffer.from(JSON.stringify(documentOf(paths, extra)));
  const document = await loadDocument(pathToFileURL("openapi.json"), { read: async () => bytes });
  const result = definitionsOf(document, { name: "shop", earlier: new Map(), ...options });
  const files = Object.fromEntries(result.tools.map(({ plan, text }) => [`definitions/${plan.name}.yaml`, text]));
  files["definitions/_service.yaml"] = result.serviceText;
  expect(compile(files, { targets: ["anthropic"] }).diagnostics).toEqual([]);
  const written = result.tools.map(({ text }) => parse(text));
  return { ...result, files, written, tool: written[0], service: parse(result.serviceText) };
}

/** Calls the first tool on a loopback server. `env` is given that server's address. */
export async function called(paths, args, { extra, env, replies } = {}) {
  const [{ files, tool }, api] = [await imported(paths, extra), await startServer(replies)];
  const registry = (await loadModule(files)).createRegistry({ env: { SHOP_BASE_URL: api.url, ...env?.(api.url) } });
  onTestFinished(() => registry.close());
  return { result: await registry.call(tool.name, args), requests: api.requests };
}

/** The request that the first tool sends. */
export async function requestOf(paths, args, extra, variables) {
  const { result, requests } = await called(paths, args, { extra, env: () => variables });
  expect(result.error).toBeUndefined();
  return requests[0];
}
