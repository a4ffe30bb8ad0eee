// A service's `check` is one request for all its tools, whatever their kinds and their own headers.
import { type Entry, entriesOf, entryOf, field, type Mapping, plainValue, textOf } from "../source/nodes.js";
import type { Settings } from "./context/tool-context.js";
import { picked } from "./service.js";

const holds = ({ value }: Entry, text: string) => JSON.stringify(plainValue(value)).includes(text);
const isAuthorization = ({ key }: Entry) => /^authorization$/i.test(key.spelling);

/** Whether the tool goes to the service's address with credentials, which may be other ones than the service's. */
function bringsCredentials(tool: Settings, service: Mapping): boolean {
  const isAtHome =
    field(service, "base_url") !== undefined &&
    field(tool, "base_url") === field(service, "base_url") &&
    !/^(?:\w+:|\$\{|\{\{)/.test(textOf(field(tool, "url")) ?? "");
  return isAtHome && (tool.entries.has("auth") || entriesOf(field(tool, "headers")).some(isAuthorization));
}

/** The settings of the request. What reads an argument is left out, as a check has none. */
export function serviceCheckSettings(tool: Settings, service: Mapping): Settings {
  const { entries } = picked(service, ["base_url", "tls", "socket"]);
  const signer = bringsCredentials(tool, service) ? tool : service;
  const auth = entryOf(signer, "auth");
  if (auth && !holds(auth, "{{")) entries.set("auth", auth);
  for (const section of ["headers", "params"]) {
    const stated = entryOf(service, section) ?? entryOf(signer, section);
    const kept = [
      ...entriesOf(field(service, section)).filter((entry) => !isAuthorization(entry)),
      ...entriesOf(field(signer, section)).filter(isAuthorization),
    ].filter((entry) => !holds(entry, "{{"));
    const value: Mapping = { ...service, entries: new Map(kept.map((entry) => [entry.key.spelling, entry])) };
    if (stated) entries.set(section, { key: stated.key, value });
  }
  const url = entryOf(field(service, "check"), "url");
  if (url) entries.set("url", url);
  return { ...tool, entries };
}
