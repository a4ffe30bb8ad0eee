// The Server object, as a `base_url` that a variable can replace.
import { type Fields, getOwn } from "../../runtime/core/json/value.js";
import { isRemote, publicAddress, withoutSecrets } from "../importing/address.js";
import { oneLine } from "../importing/prose.js";
import { asList, asRecord, asText } from "../importing/values.js";
import type { Variables } from "../importing/variables.js";
import type { ApiDocument } from "./document.js";
import type { Operation } from "./operation.js";
import { urlText } from "./style.js";
import { upgradeServers } from "./swagger.js";

/** Authors write such a host for the reader to replace. Someone else may own it, so it must never get credentials. */
const STAND_IN_HOST =
  /^https?:\/\/[^/]*\b(?:(?:your|my)[-_]?(?:(?:sub)?domain|company|instance|tenant|site|org|server|host|store|account)|hostname|unknown)\b/i;

/** Strangers run or share such a server, so it must not get the user's credentials unless the user says so. */
const DEMO_HOST = /^https?:\/\/(?:[^/]*[.-])?(?:demo\d*|try|play|playground|mock)[.-][^/]*\./i;
const DEMO_DESCRIPTION = /\b(?:demo(?:nstration)?|playground|mock(?:ing)?|public (?:test|sandbox|trial)\w*)\b/i;

export const isDemoHost = (address: string) => DEMO_HOST.test(address);

function withDefaults({ url, variables }: Fields): string {
  return asText(url)
    .trim()
    .replace(/\{([^{}]+)\}/g, (written, name: string) => {
      const variable = asRecord(getOwn(asRecord(variables), name));
      const value = variable.default ?? asList(variable.enum)[0];
      return value === undefined || asText(value).toLowerCase() === name.toLowerCase() ? written : asText(value);
    });
}

/** A whole address, a path on a host that the document does not name, or text with a blank that only the user can fill. */
export function resolveAddress(text: string, from: string | undefined): string {
  const stated = text
    .replace(/^(?=[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:\/|$))|^\/\//, "https://")
    .replace(/^(?=localhost\b)/, "http://");
  if (/[{}]/.test(stated) || !URL.canParse(stated, from ?? "http://host")) return oneLine(withoutSecrets(stated));
  const address = new URL(stated, from ?? "http://host");
  return from !== undefined || URL.canParse(stated)
    ? isRemote(address)
      ? publicAddress(address)
      : "/"
    : address.pathname;
}

export const isWholeAddress = (text: string) =>
  /^https?:\/\/[^{}]+$/.test(text) && URL.canParse(text) && !STAND_IN_HOST.test(text);

export interface Server {
  url: string;
  isDemo: boolean;
}

/** The first server that an operation may use over HTTP, by https if that is offered too, without a trailing slash. */
export function serverOf({ fields, pathItem }: Operation, { root, address, isSwagger }: ApiDocument): Server {
  const stated = isSwagger
    ? upgradeServers(root, address)
    : [fields, pathItem, root].map(({ servers }) => asList(servers)).find((servers) => servers.length > 0);
  const urls = (stated ?? []).map((server) => withDefaults(asRecord(server)));
  const first = urls.find((one) => !/^(?!https?:)\w+:\/\//i.test(one)) || "/";
  const url = urls.find((one) => one === first.replace(/^http:/, "https:")) ?? first;
  const resolved = resolveAddress(url, isRemote(address) ? publicAddress(address) : undefined).replace(/\/+$/, "");
  const about = asText(asRecord(stated?.[urls.indexOf(url)]).description);
  return { url: resolved, isDemo: isWholeAddress(resolved) && (isDemoHost(resolved) || DEMO_DESCRIPTION.test(about)) };
}

/** `isMain` is for the server that most operations use. A demo is no default. */
export function baseUrlOf({ url: server, isDemo }: Server, isMain: boolean, variables: Variables): string {
  if (server === "" || /^\/[^{}]*$/.test(server))
    return `\${${variables.name("site", "the server's address, such as http://localhost:8080", "url")}}${urlText(server)}`;
  const roles = isMain
    ? ["base_url"]
    : [`${/\/\/([^/]*)/.exec(server)?.[1] ?? "other"}_url`, `${server.replace(/^\w+:/, "")}_url`];
  if (isDemo)
    return `\${${variables.name(`server ${server}`, `the API's address; the document's is a demo, ${server}`, ...roles)}}`;
  return isWholeAddress(server)
    ? `\${${variables.name(`server ${server}`, `in place of ${server}`, ...roles)}:-${server}}`
    : `\${${variables.name(`server ${server}`, `the API's address, in the form ${server}`, ...roles)}}`;
}
