// The request that curl would send. Each option is either used here or named in a note.
import { compact, type Fields } from "../../runtime/core/json/value.js";
import { ImportError } from "../importing/errors.js";
import { unlessBlank } from "../importing/values.js";
import { encodePart } from "../samples/definition.js";
import { inputMark, isMarked } from "../samples/marks.js";
import { type Field, headerOf, type Sample, type SampleBody } from "../samples/sample.js";
import { contentOf, dataOf, formField, queryOf } from "./data.js";
import { type Option, readOptions } from "./options.js";
import type { CommandLine } from "./shell.js";

export const NO_NEED = "a tool has no need of";
const NEEDLESS =
  /^(?:silent|show-error|verbose|include|show-headers|(?:no-)?progress-(?:meter|bar)|styled-output|write-out|stderr|trace.*|fail.*|location|follow|compressed|basic|http1\.1|create-dirs|disable)$/;
const ADVICE: [RegExp, string][] = [
  [/^insecure$/, "certificates are always checked, so name a private CA in tls.ca"],
  [/proxy|^socks/, "set HTTPS_PROXY or HTTP_PROXY to use a proxy"],
  [/^(?:digest|ntlm|ntlm-wb|negotiate|anyauth)$/, "a tool cannot log in that way, so it has no auth"],
  [/^netrc/, "add auth to the tool"],
  [/^config$/, "its file is not read, so write its options in the command"],
  [/^no-buffer$/, "add stream to read a reply that does not end"],
  [/^connect-timeout$/, "timeout covers the whole call"],
  [/^cookie-jar$/, "auth of the type session keeps a login's cookie"],
];

class Options {
  readonly #unused: Set<Option>;

  constructor(readonly list: Option[]) {
    this.#unused = new Set(list);
  }

  has(pattern: RegExp): boolean {
    return this.list.some(({ name }) => pattern.test(name));
  }

  all(...names: string[]): Option[] {
    const found = this.list.filter(({ name }) => names.includes(name));
    for (const option of found) this.#unused.delete(option);
    return found;
  }

  last(...names: string[]): string | undefined {
    return this.all(...names).at(-1)?.value;
  }

  /** Only a value that the tool can take counts as used. */
  matching(name: string, pattern: RegExp): string | undefined {
    return pattern.test(this.list.findLast((option) => option.name === name)?.value ?? "")
      ? this.last(name)
      : undefined;
  }

  notes(): string[] {
    const unused = [...this.#unused];
    const needless = new Set(unused.filter(({ name }) => NEEDLESS.test(name)).map(({ written }) => written));
    const lost = unused
      .filter(({ name }) => !NEEDLESS.test(name))
      .map(({ name, written, isUnknown }) => {
        const advice = isUnknown
          ? "it is no option that curl is known to have"
          : ADVICE.find(([of]) => of.test(name))?.[1];
        return `${written} is not carried over${advice ? `: ${advice}` : ""}`;
      });
    return needless.size > 0 ? [...lost, `${NO_NEED} ${[...needless].join(", ")}`] : lost;
  }
}

function addressOf(options: Options): string {
  const [first, second] = options.all("url");
  if (!first) throw new ImportError("The command has no address.");
  if (second || options.has(/^next$/)) {
    const unknown = options.list.find(({ isUnknown }) => isUnknown);
    throw new ImportError(
      unknown
        ? `${unknown.written} is no option that curl is known to have, and what follows it reads as a second address. Remove it.`
        : "The command has more than one address, and a tool makes one request. Import them one at a time, or put a value with spaces in quotes.",
    );
  }
  let url = first.value.trim();
  if (options.all("globoff").length === 0) {
    if (/(?<!\\)(?:\[(?:\d+-\d+|[a-z]-[a-z])(?::\d+)?\]|\{[\w.-]*(?:,[\w.-]*)+\})/i.test(url))
      throw new ImportError(
        "The address has a range or a list, for which curl makes several requests. Keep one value, or add -g if it is text.",
      );
    // Documentation leaves parts of an address for the reader to fill in.
    url = url
      .replace(/^[^?]*/, (path) =>
        path.replace(
          /(?<!\\)\{\{?([\w-]+)\}\}?|(?:<|\bYOUR[_-])([\w -]+)>?|(?<=[^/]\/):([A-Za-z_]\w*)(?=\/|$)/g,
          (_, a, b, c) => inputMark(a ?? b ?? c),
        ),
      )
      .replace(/(?<==)\{([\w-]+)\}(?=&|$)/g, (_, label) => inputMark(label))
      .replace(/\\([[\]{}])/g, "$1");
  }
  const scheme = /^([a-z][a-z\d+.-]*):\/\//i.exec(url)?.[1];
  if (scheme && !/^https?$/i.test(scheme))
    throw new ImportError(`The address is for ${scheme}, and a tool can call only http and https.`);
  const start =
    scheme || isMarked(url.split(/[/:.]/, 1)[0] ?? "") ? "" : `${options.last("proto-default") ?? "http"}://`;
  return start + url.replace(/#.*/s, "");
}

function headersOf(options: Options, notes: string[]): { headers: Field[]; removed: Set<string> } {
  const [headers, removed] = [[] as Field[], new Set<string>()];
  for (const { value: line, written } of options.all("header")) {
    const [, name, sign, value = ""] = /^\s*(:?[\w!#$%&'*+.^`|~-]+) *([:;])\s*(.*)$/s.exec(line.trim()) ?? [];
    if (!name || (sign === ";" && value)) {
      const reason = line.startsWith("@") ? "names a file, which is not read" : 'is not written as "Name: value"';
      notes.push(`one ${written} ${reason}, so it is not carried over`);
    } else if (value || sign === ";") headers.push({ name, value });
    else {
      removed.add(name.toLowerCase());
      if (/^(?:accept|user-agent|content-type|host)/i.test(name))
        notes.push(`${written} cannot take ${name} away from a tool`);
    }
  }
  const cookies = options.all("cookie");
  for (const { written } of cookies.filter(({ value }) => !value.includes("=") && !isMarked(value)))
    notes.push(`${written} names a file of cookies, which is not read; add a Cookie header that reads a variable`);
  const range = options.last("range");
  const implied = {
    "User-Agent": options.last("user-agent"),
    Referer: options.last("referer")?.replace(/;auto$/, ""),
    Range: range && `bytes=${range}`,
    Cookie: cookies
      .map(({ value }) => value)
      .filter((value) => value.includes("=") || isMarked(value))
      .join("; "),
  };
  for (const [name, value] of Object.entries(implied))
    if (value && headerOf(headers, name.toLowerCase()) === undefined) headers.push({ name, value });
  return { headers, removed };
}

function authOf(options: Options, url: string, headers: Field[]): Sample["auth"] {
  const token = options.last("oauth2-bearer");
  if (token) return { type: "bearer", token };
  // Sent as basic, the password would be in the clear.
  if (options.has(/^(?:digest|ntlm|ntlm-wb|negotiate|anyauth)$/)) return undefined;
  const user = options.last("user");
  if (user === undefined) return undefined;
  const [username = "", password] = user.split(/(?<!\ufdd0\w*):(.*)/s);
  const signing = options.matching("aws-sigv4", /^aws(?::amz(?::|$)|$)/i);
  if (!signing) {
    if (options.has(/^aws-sigv4$/)) return undefined;
    if (password === undefined && isMarked(username)) return { type: "basic", username: user, password: "<password>" };
    return { type: "basic", username, password: password ?? "<password>" };
  }
  const [byHost, inRegion] = url.replace(/^.*?\/\//, "").split(".");
  const [, , region = inRegion ?? "", service = byHost ?? ""] = signing.split(/(?<!\ufdd0\w*):/);
  const at = headers.findIndex(({ name }) => name.toLowerCase() === "x-amz-security-token");
  const session = at >= 0 && { session_token: headers.splice(at, 1)[0]?.value ?? "" };
  return { type: "aws_sigv4", access_key: username, secret_key: password ?? "<key>", ...session, region, service };
}

function settingsOf(options: Options, notes: string[]): Fields {
  const [cert, passphrase] = options.last("cert")?.split(/(?<!^[A-Za-z]|\\|\ufdd0\w*):(.*)/s) ?? [];
  if (passphrase) notes.push("the passphrase of --cert is not carried over: a tool needs a key without one");
  const [seconds, retries] = [
    options.matching("max-time", /^(?=.*[1-9])\d*\.?\d+$/),
    options.matching("retry", /^\d\d?$/),
  ];
  const size = options.matching("max-filesize", /^[1-9]\d*[kmg]?$/i);
  const tls = compact({ ca: options.last("cacert"), cert, key: cert && (options.last("key") ?? cert) });
  return compact({
    timeout: seconds && Number(seconds),
    retry: retries && { attempts: Number(retries) + 1 },
    max_response_size: size && (Number(size) || `${size.toUpperCase()}B`),
    tls: unlessBlank(tls),
    socket: options.last("unix-socket"),
  });
}

function saveToOf(options: Options, url: string): string | undefined {
  const named = options.matching("output", /^(?!\/dev\/|nul$)./i);
  const remote = /\/\/[^?]*\/([^/?]+)(?:\?|$)/.exec(url)?.[1];
  const file = named ?? (remote && options.all("remote-name", "remote-name-all").length > 0 ? remote : undefined);
  if (!file || file === "-") return undefined;
  return [options.last("output-dir"), file].filter(Boolean).join("/");
}

export function sampleOf({ words, stdin, notes: shellNotes }: CommandLine): { sample: Sample; notes: string[] } {
  const options = new Options(readOptions(words));
  const notes = [...shellNotes];
  let url = addressOf(options);
  const { headers, removed } = headersOf(options, notes);
  const imply = (name: string, value: string) => {
    if (!removed.has(name.toLowerCase()) && headerOf(headers, name.toLowerCase()) === undefined)
      headers.push({ name, value });
  };
  const data = options.all("data", "data-ascii", "data-binary", "data-raw", "data-urlencode", "json");
  const [form, uploads] = [options.all("form", "form-string"), options.all("upload-file")];
  const rivals = [data[0], form[0], ...uploads].flatMap((option) => option?.written ?? []);
  if (rivals.length > 1)
    throw new ImportError(`${rivals.join(" and ")} each make a body, and a request has one. Remove one.`);

  const isGet = options.all("get").length > 0;
  // curl ignores --url-query once -G has data for the query.
  const query = isGet && data.length > 0 ? [] : queryOf(options.all("url-query"), notes);
  let body: SampleBody | undefined = data.length > 0 ? dataOf(data, stdin, notes) : undefined;
  if (body && isGet) {
    if (body.type !== "text")
      throw new ImportError("-G would put a file's text in the query. Write that text in the command.");
    query.push(body.text);
    body = undefined;
  }
  const isJson = options.has(/^json$/);
  if (body) imply("Content-Type", isJson ? "application/json" : "application/x-www-form-urlencoded");
  if (isJson) imply("Accept", "application/json");
  if (form.length > 0) body = { type: "multipart", fields: form.map((option) => formField(option, stdin, notes)) };
  if (uploads[0]) {
    const content = contentOf(uploads[0].value, stdin);
    body = "text" in content ? { type: "text", ...content } : { type: "file", ...content };
    const name = encodePart(uploads[0].value.replace(/.*[\\/]/, ""));
    if (name !== "-")
      url = url.replace(
        /^(.*?\/\/[^/?]*)(?:(\/(?:[^?]*\/)?))?(?=\?|$)/,
        (_, origin, path = "/") => origin + path + name,
      );
  }
  if (query.length > 0) url += (url.includes("?") ? "&" : "?") + query.join("&");
  const implied = options.all("head").length > 0 ? "HEAD" : uploads[0] ? "PUT" : body ? "POST" : "GET";
  const sample: Sample = {
    method: options.last("request")?.toUpperCase() ?? implied,
    url,
    query: [],
    auth: authOf(options, url, headers),
    headers,
    body: body?.type === "text" && body.text === "" ? undefined : body,
    settings: settingsOf(options, notes),
    saveTo: saveToOf(options, url),
  };
  return { sample, notes: [...notes, ...options.notes()] };
}
