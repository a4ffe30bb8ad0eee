import { expect, onTestFinished } from "vitest";
import { importCurl } from "../../../dist/compiler/curl/import-curl.js";
import { diagnosticsOf, loadModule } from "../../support/project.js";

const CLIENT_HEADERS = ["user-agent", "accept", "accept-encoding", "connection", "content-length", "expect"];

/** What a request means to a server: neither its spelling nor what the client adds, unless `stated` has that. */
export function meaningOf({ method, path, query, headers, body }, stated = []) {
  const own = Object.entries(headers).filter(([name]) => !CLIENT_HEADERS.includes(name) || stated.includes(name));
  const type = headers["content-type"] ?? "";
  const meaning = { method, path, query: [...query].sort(), headers: Object.fromEntries(own), body };
  if (/^\s*[[{]/.test(body) && !type.includes("ndjson"))
    meaning.body = JSON.parse(body.replace(/(?<=[:,[]\s*)\d{16,}/g, '"digits $&"'));
  else if (type.includes("urlencoded")) meaning.body = [...new URLSearchParams(body)].sort();
  else if (type.startsWith("multipart")) {
    meaning.headers["content-type"] = "multipart";
    meaning.body = body.split(`--${/boundary=(.*)/.exec(type)[1]}`);
  }
  return meaning;
}

/** Imports a command, which must compile without a warning, and calls its tool with the values that were taken out. */
export async function importAndCall(command, { env = {}, args = {}, cwd } = {}) {
  const imported = importCurl(command, "t");
  const files = { [imported.path]: imported.text };
  expect(diagnosticsOf(files), imported.text).toEqual([]);
  const values = Object.fromEntries(imported.variables.map(({ name, value }) => [name, value]));
  const registry = (await loadModule(files)).createRegistry({ env: { ...values, ...env }, cwd });
  onTestFinished(() => registry.close());
  const result = await registry.invoke("t", args);
  expect(result.ok, `${result.text}\n${imported.text}`).toBe(true);
  return imported;
}
