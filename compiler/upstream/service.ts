// How to reach a server, as the settings of a service, with variables in place of its credentials.
import { percentDecoded } from "../../runtime/core/escapes.js";
import { compact, type Fields } from "../../runtime/core/json/value.js";
import { Unsupported } from "../importing/errors.js";
import { prefixOf } from "../importing/names.js";
import { unlessBlank } from "../importing/values.js";
import type { SampleVariable } from "../samples/credentials.js";
import { isMarked, MARK, mapText, templateOf, variablesOf } from "../samples/marks.js";
import { isQueryCredential, isRandom } from "./credential-finder.js";
import { argumentPlace, Hider } from "./hider.js";

type Pairs = [name: string, value: string][];
type Remote = { url: string; headers: Pairs };

/** Its texts may hold the marks of variables. `inputs` has the id of the client's prompt that a variable stands for. */
export type Server = ({ argv: string[]; env: Pairs; cwd?: string | undefined } | Remote) & {
  inputs?: ReadonlyMap<string, string>;
};

export interface Service {
  settings: Fields;
  variables: SampleVariable[];
  /** The places of the values that are written as they were given. */
  kept: string[];
  embedded: Hider["embedded"];
}

const URL_PARTS = /^([a-z][\w+.-]*:\/\/)(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?/is;
/** The client sets these itself. */
const CLIENT_HEADER = /^(?:accept|content-(?:type|length)|host|connection|mcp-session-id|mcp-protocol-version)$/i;
/** Nothing, a flag, or a variable with at most a name and a scheme before it. */
const NO_VALUE = /^(?:|--|-[A-Za-z]|--[a-z-]+|(?:[\w.-]+(?:=|: ?))?(?:(?:Bearer|Basic|Token) +)?\ufdd0\w+\ufdd2)$/;

const inTemplate = (text: string) => templateOf(text, String);

/** Each value that may be a credential, with its place in words. */
function valuesOf(server: Server): Pairs {
  if ("url" in server)
    return [["the address", server.url], ...server.headers.map(([name, value]): Pairs[0] => [`header ${name}`, value])];
  return [
    ...server.argv.map((word, index): Pairs[0] => [argumentPlace(server.argv, index), word]),
    ...server.env.map(([name, value]): Pairs[0] => [`env ${name}`, value]),
  ];
}

/** A variable within an address is encoded, so it holds the decoded text. */
function hiddenAddress(url: string, hider: Hider): string {
  const [whole, scheme, , host = "", path = "", query] = URL_PARTS.exec(url) ?? [];
  if (!whole) return hider.credentials.within(url);
  const isExact = (value: string) => isMarked(url) || encodeURIComponent(percentDecoded(value)) === value;
  const taken: string[] = [];
  const take = (role: string, value: string, part: string) => {
    taken.push(value);
    return isExact(value) ? hider.take(role, mapText(value, percentDecoded), `${part} of the address`) : value;
  };
  const segments = path
    .split("/")
    .map((part, index) => (isRandom(percentDecoded(part)) ? take("token", part, `segment ${index}`) : part));
  const pairs = query?.split("&").map((pair) => {
    const [name = "", value] = pair.split(/=(.*)/s);
    if (value === undefined) return isRandom(name) ? take("token", name, "the query") : name;
    return `${name}=${isQueryCredential(name, value) ? take(name, value, `"${name}" in the query`) : value}`;
  });
  // Encoded again, a "+" would be another character to the server.
  if (!taken.every(isExact)) return hider.whole(whole, "url", "the address");
  const hidden = `${scheme}${host}${hider.credentials.within(segments.join("/"), false)}${pairs ? `?${pairs.join("&")}` : ""}`;
  return mapText(hidden, (piece) => piece.replace(/[{}\s\\]/g, encodeURIComponent));
}

function hideRemote({ url, headers }: Remote, hider: Hider): { server: Server; auth: Fields | undefined } {
  const [, scheme, userinfo] = URL_PARTS.exec(url) ?? [];
  if (!url.startsWith("\ufdd0") && !(/^https?:/i.test(scheme ?? "") && URL.canParse(url.replace(MARK, "1"))))
    throw new Unsupported("its address is not a valid http or https URL");
  const take = (...credential: Parameters<Hider["take"]>) => inTemplate(hider.take(...credential));
  const stated = headers.find(([name]) => /^authorization$/i.test(name));
  const token = /^Bearer +(\S.*)$/is.exec(stated?.[1] ?? "")?.[1];
  const [username = "", password] = userinfo?.split(/:(.*)/s).map(percentDecoded) ?? [];
  const basic = () =>
    compact({
      type: "basic",
      username: take("username", username, "the user in the address", !password),
      password: password ? take("password", password, "the password in the address") : undefined,
    });
  const auth = token
    ? { type: "bearer", token: take("token", token, 'header Authorization, without "Bearer"') }
    : userinfo && !stated
      ? basic()
      : undefined;
  const sent = headers
    .filter((header) => !(token && header === stated) && !CLIENT_HEADER.test(header[0]))
    .map(([name, value]): Pairs[0] => [name, hider.named(name, value, `header ${name}`)]);
  const address = hiddenAddress(userinfo === undefined ? url : url.replace(`${userinfo}@`, ""), hider);
  return { server: { url: address, headers: sent }, auth };
}

function hide(server: Server, hider: Hider): { server: Server; auth?: Fields | undefined } {
  if ("url" in server) return hideRemote(server, hider);
  const env = server.env.map(([name, value]): Pairs[0] => [name, hider.named(name, value, `env ${name}`)]);
  return { server: { ...server, env, argv: hider.argv(server.argv) } };
}

function settingsOf(server: Server, auth: Fields | undefined): Fields {
  const templates = (pairs: Pairs) =>
    unlessBlank(Object.fromEntries(pairs.map(([name, value]) => [name, inTemplate(value)])));
  if ("url" in server)
    return compact({ mcp: { url: inTemplate(server.url) }, auth, headers: templates(server.headers) });
  const { argv, env, cwd } = server;
  return { mcp: compact({ argv: argv.map(inTemplate), env: templates(env), cwd: cwd && inTemplate(cwd) }) };
}

export function serviceOf(given: Server, name: string): Service {
  const prefix = prefixOf(name);
  const hider = new Hider(prefix);
  const { credentials, embedded } = hider;
  const folder: Pairs = "argv" in given ? [["cwd", given.cwd ?? ""]] : [];
  for (const [place, value] of [...valuesOf(given), ...folder])
    for (const variable of variablesOf(value).filter((one) => !credentials.variables.has(one))) {
      const input = given.inputs?.get(variable);
      credentials.adopt(variable, `${input ? `the input "${input}", ` : ""}read by ${place}`);
    }
  // A credential is known from where it is first met, so a second run also finds where it was repeated before that.
  hide(given, hider);
  const { server, auth } = hide(given, hider);
  const settings = settingsOf(server, auth);
  const secrets = unlessBlank(credentials.unnamedSecretsIn(JSON.stringify(settings)));
  return {
    settings: compact({ ...settings, toolset: prefix, secrets }),
    variables: [...credentials.variables.values()],
    kept: valuesOf(server).flatMap(([place, value]) => (NO_VALUE.test(value) ? [] : place)),
    embedded,
  };
}
