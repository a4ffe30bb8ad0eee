// How to reach a server, as the settings of a service, with variables in place of its credentials.
import { percentDecoded } from "../../runtime/core/escapes.js";
import { compact, type Fields } from "../../runtime/core/json/value.js";
import { Unsupported } from "../importing/errors.js";
import { prefixOf } from "../importing/names.js";
import { unlessBlank } from "../importing/values.js";
import { Credentials, isCredential, type SampleVariable } from "../samples/credentials.js";
import { isMarked, MARK, mapText, templateOf, variablesOf } from "../samples/marks.js";

type Pairs = [name: string, value: string][];

/** Its texts may hold the marks of variables. */
export type Server = { argv: string[]; env: Pairs; cwd?: string | undefined } | { url: string; headers: Pairs };

const URL_PARTS = /^([a-z][\w+.-]*:\/\/)(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?/is;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** The client sets these itself. */
const CLIENT_HEADER = /^(?:accept|content-(?:type|length)|host|connection|mcp-session-id|mcp-protocol-version)$/i;

/** Settings have no name for many of their keys, and a needless variable does less harm than a key in a repository. */
function isRandom(text: string): boolean {
  const isMixed = (run: string) => /\d/.test(run) && /[A-Za-z]/.test(run);
  if (!/^[\w+=][\w+/=.:~-]*$/.test(text) || /^[a-z][\w.-]*\/|^[A-Z]:|\.[a-z]{1,4}$/.test(text)) return false;
  return UUID.test(text) || (text.match(/[A-Za-z\d]{16,}/g) ?? []).some(isMixed);
}

const isPath = (text: string) => /^(?:[.~]{0,2}[/\\]|[A-Z]:[/\\]).*[/\\.]/s.test(text) && !/[+=]/.test(text);
const inTemplate = (text: string) => templateOf(text, String);

class Hider {
  constructor(readonly credentials: Credentials) {}

  /** `encoded`: the variables will be encoded where they stand, so they hold the decoded text. */
  address(text: string, encoded: boolean): string {
    const [whole, scheme, userinfo, host = "", path = "", query] = URL_PARTS.exec(text) ?? [];
    if (!whole) return this.credentials.within(text);
    const take = (role: string, value: string) =>
      this.credentials.take(role, encoded ? mapText(value, percentDecoded) : value, `the ${role} in the address`);
    const [user = "", password] = userinfo?.split(/:(.*)/s) ?? [];
    const login = userinfo ? `${password ? `${user}:${take("password", password)}` : take("token", user)}@` : "";
    const segments = path.split("/").map((part) => (isRandom(percentDecoded(part)) ? take("token", part) : part));
    const pairs = query?.split("&").map((pair) => {
      const [name = "", value] = pair.split(/=(.*)/s);
      if (value === undefined) return isRandom(name) ? take("token", name) : name;
      const isSecret = isCredential(name, value, "query") || isRandom(percentDecoded(value));
      return `${name}=${isSecret ? take(name, value) : value}`;
    });
    const rest = this.credentials.within(segments.join("/"), false) + (pairs ? `?${pairs.join("&")}` : "");
    return `${scheme}${login}${host}${rest}${encoded ? "" : this.credentials.within(text.slice(whole.length))}`;
  }

  /** A value with no name of its own. */
  word(text: string): string {
    if (URL_PARTS.test(text)) return this.address(text, false);
    if (isRandom(text)) return this.credentials.take("token", text, "a key in the command");
    const [, name, sign, value] = /^(-{0,2}[A-Za-z][\w.-]*)(=|: ?)(.+)$/s.exec(text) ?? [];
    if (name && value && !/^[^\s;]*;\s*[\w ]+=/.test(value))
      return `${name}${sign}${this.named(name, value, `in the argument ${name}`)}`;
    // As in a connection string, or a line for a shell.
    const pieces = this.credentials
      .within(text)
      .split(/((?<=(?:^|\s)--[\w-]{1,60} )[^\s-]\S*|(?<=Bearer )[^\s"']+|(?<=(?:password|pwd)=)[^;\s]+)/i);
    return pieces
      .map((piece, index) => {
        if (index % 2 === 0 || isMarked(piece)) return piece;
        const role = /(?:--([\w-]+) |(\w+)[ =])$/.exec(pieces[index - 1] ?? "");
        return this.named(role?.[1] ?? role?.[2] ?? "", piece, "in the command");
      })
      .join("");
  }

  named(name: string, value: string, about: string): string {
    const bare = name.replace(/^-+/, "");
    const isChoice = /^(?:\d{1,3}|none|yes|no|on|off|basic|bearer|oauth2?)$/i.test(value);
    if (isChoice || (isPath(value) && !/pass|secret|token/i.test(bare))) return value;
    if (!isCredential(bare, value, "header") && !isRandom(value)) return this.word(value);
    const [, scheme = "", rest = value] = /^((?:Bearer|Basic|Token) +)(\S.*)$/is.exec(value) ?? [];
    return scheme + this.credentials.take(bare, rest, scheme ? `${about}, after "${scheme.trim()}"` : about);
  }

  argv([program = "", ...words]: string[]): string[] {
    const hidden = words.map((word, index) => {
      const flag = words[index - 1] ?? "";
      // Docker's `-e NAME` and a package's name follow flags too, but no flag that names a credential.
      const isValue =
        /^--?[A-Za-z][\w-]+$/.test(flag) && !/^--no-/.test(flag) && !/^--?[A-Za-z][a-z-]*(?:=|$)/.test(word);
      return isValue ? this.named(flag, word, `the argument after ${flag}`) : this.word(word);
    });
    return [/\s/.test(program) ? this.word(program) : program, ...hidden];
  }
}

function remoteSettings({ url, headers }: { url: string; headers: Pairs }, hider: Hider): Fields {
  const [, scheme, userinfo] = URL_PARTS.exec(url) ?? [];
  if (!url.startsWith("\ufdd0") && !(/^https?:/i.test(scheme ?? "") && URL.canParse(url.replace(MARK, "1"))))
    throw new Unsupported("its address is not a valid http or https URL");
  const { credentials } = hider;
  const take = (...credential: Parameters<Credentials["take"]>) => inTemplate(credentials.take(...credential));
  const stated = headers.find(([name]) => /^authorization$/i.test(name));
  const token = /^Bearer +(\S.*)$/is.exec(stated?.[1] ?? "")?.[1];
  const [username = "", password] = userinfo?.split(/:(.*)/s).map(percentDecoded) ?? [];
  const basic = () =>
    compact({
      type: "basic",
      username: take("username", username, "the user name", !password),
      password: password ? take("password", password, "the password") : undefined,
    });
  const auth = token
    ? { type: "bearer", token: take("token", token, "sent as the bearer token") }
    : userinfo && !stated
      ? basic()
      : undefined;
  const sent = headers
    .filter((header) => !(token && header === stated) && !CLIENT_HEADER.test(header[0]))
    .map(([name, value]) => [name, inTemplate(hider.named(name, value, `sent as the header ${name}`))]);
  const address = hider.address(userinfo === undefined ? url : url.replace(`${userinfo}@`, ""), true);
  return compact({
    mcp: { url: inTemplate(mapText(address, (piece) => piece.replace(/[{}\s\\]/g, encodeURIComponent))) },
    auth,
    headers: unlessBlank(Object.fromEntries(sent)),
  });
}

function settingsOf(server: Server, hider: Hider): Fields {
  if ("url" in server) return remoteSettings(server, hider);
  const env = server.env.map(([name, value]) => [
    name,
    inTemplate(hider.named(name, value, `the server gets it as ${name}`)),
  ]);
  const argv = hider.argv(server.argv).map(inTemplate);
  return {
    mcp: compact({ argv, env: unlessBlank(Object.fromEntries(env)), cwd: server.cwd && inTemplate(server.cwd) }),
  };
}

export function serviceOf(server: Server, name: string): { settings: Fields; variables: SampleVariable[] } {
  const prefix = prefixOf(name);
  const hider = new Hider(new Credentials(prefix));
  const { credentials } = hider;
  for (const variable of variablesOf(JSON.stringify(server))) credentials.adopt(variable, "for the server");
  // A credential is known from where it is first met, so a second run also finds where it was repeated before that.
  settingsOf(server, hider);
  const { mcp, ...rest } = settingsOf(server, hider);
  const secrets = unlessBlank(credentials.unnamedSecretsIn(JSON.stringify([mcp, rest])));
  return {
    settings: compact({ mcp, ...rest, toolset: prefix, secrets }),
    variables: [...credentials.variables.values()],
  };
}
