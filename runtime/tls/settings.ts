// Resolves a `tls` plan to what `node:tls` and the libraries built on it take. No message here holds any PEM.
import { createPrivateKey, X509Certificate } from "node:crypto";
import type { CallContext } from "../context/call-context.js";
import type { Resource } from "../context/host.js";
import { BoundedCache } from "../core/bounded-cache.js";
import type { TlsPlan } from "../plan/tls.js";
import { blocksIn, linesOf, type PemBlock, pemOf } from "./pem.js";
import { settingFailure } from "./setting-failure.js";
import { readSource } from "./source.js";

/** Clean PEM text. Equal settings give the same object for as long as they are remembered. */
export interface TlsSettings {
  ca?: string;
  cert?: string;
  key?: string;
}

interface Checked {
  settings: TlsSettings;
  /** The key and the client's certificate, which the calls of other tools redact too. */
  lasting: string[];
  /** Every block as a server may echo it. Not single lines, which certificates of one CA have in common. */
  spellings: string[];
}

type Name = keyof TlsPlan;

const NAMES = ["ca", "cert", "key"] as const;
const CHECKED: Resource<BoundedCache<string, Checked>> = { open: () => new BoundedCache(256) };
const LINE_ENDS = ["\n", "\r\n", "\n\t", " ", ""];
/** A longer bundle is a list of public ones. */
const MOST_REDACTED_AUTHORITIES = 3;

function check(plan: TlsPlan, texts: Record<Name, string>): Checked {
  const failure = (name: Name, fault: string) => settingFailure(`tls.${name}`, plan[name], fault);
  const blocksOf = (name: Name, kind: string): PemBlock[] => {
    const blocks = blocksIn(texts[name])?.filter(({ label }) => label.endsWith(kind));
    if (!blocks)
      throw failure(name, 'is cut short: it lacks an "-----END" line. In .env, put a value of several lines in quotes');
    if (texts[name] && blocks.length === 0) throw failure(name, `holds no ${kind.toLowerCase()}`);
    return blocks;
  };
  const parse = <Value>(name: Name, block: PemBlock, read: (pem: string) => Value): Value => {
    try {
      return read(pemOf(block));
    } catch {
      throw failure(name, `holds a block "${block.label}" that is damaged or of a kind that cannot be read`);
    }
  };
  const [ca, chain] = [blocksOf("ca", "CERTIFICATE"), blocksOf("cert", "CERTIFICATE")];
  const [key] = blocksOf("key", "PRIVATE KEY");
  for (const block of ca) parse("ca", block, (pem) => new X509Certificate(pem));
  const [leaf] = chain.map((block) => parse("cert", block, (pem) => new X509Certificate(pem)));
  if (leaf && !key) throw failure("key", "is empty, though tls.cert is set");
  if (key && !leaf) throw failure("cert", "is empty, though tls.key is set");
  if (key?.isEncrypted) throw failure("key", "is encrypted with a passphrase. Decrypt it, as with openssl pkey");
  if (key && !leaf?.checkPrivateKey(parse("key", key, createPrivateKey)))
    throw failure("key", "does not match the first certificate of tls.cert");
  const textOf = (blocks: PemBlock[]) => blocks.map(pemOf).join("") || undefined;
  const own = key ? [key, ...chain.slice(0, 1)] : [];
  return {
    settings: { ca: textOf(ca), cert: textOf(chain), key: key && pemOf(key) },
    lasting: own.map((block) => linesOf(block).join("\n")),
    spellings: [...own, ...ca.slice(0, MOST_REDACTED_AUTHORITIES)].flatMap((block) =>
      LINE_ENDS.map((end) => linesOf(block).join(end)),
    ),
  };
}

/** Reads and checks the settings, and has them redacted from then on. Throws `unavailable` for one that is wrong. */
export function resolveTls(plan: TlsPlan, context: Pick<CallContext, "host" | "env" | "secrets">): TlsSettings {
  const [ca = "", cert = "", key = ""] = NAMES.map((name) => readSource(`tls.${name}`, plan[name], context));
  const { settings, lasting, spellings } = context.host
    .resource(CHECKED)
    .obtain(`${ca}\0${cert}\0${key}`, () => check(plan, { ca, cert, key }));
  for (const text of lasting) context.secrets.remember(text);
  for (const text of spellings) context.secrets.add(text);
  return settings;
}

/** Why a server may have refused this client certificate, if the certificate itself shows that. */
export function lapseOf(cert: string): string | undefined {
  const { validFrom, validTo } = new X509Certificate(cert);
  if (Date.parse(validTo) < Date.now()) return `tls.cert expired on ${validTo}.`;
  return Date.parse(validFrom) > Date.now() ? `tls.cert is not valid before ${validFrom}.` : undefined;
}
