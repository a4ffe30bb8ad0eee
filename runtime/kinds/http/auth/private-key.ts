// Reads a private key in the forms that people have, into the one that Web Crypto takes.
import { base64Of, binaryStringOf, fromBase64, joinBytes } from "../../../core/bytes.js";
import { blocksIn, pemOf } from "../../../tls/pem.js";

const bytesOf = (hex: string) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/** Object identifiers, in DER. */
const RSA = bytesOf("06092a864886f70d010101");
const ELLIPTIC = bytesOf("06072a8648ce3d0201");
const KINDS = [
  { id: RSA, name: "an RSA key", algorithm: "RS256", fits: /^[RP]S/ },
  { id: bytesOf("06082a8648ce3d030107"), name: "a P-256 key", algorithm: "ES256", fits: /^ES256$/ },
  { id: bytesOf("06052b81040022"), name: "a P-384 key", algorithm: "ES384", fits: /^ES384$/ },
  { id: bytesOf("06052b81040023"), name: "a P-521 key", algorithm: "ES512", fits: /^ES512$/ },
  { id: bytesOf("300506032b6570"), name: "an Ed25519 key", algorithm: "EdDSA", fits: /^EdDSA$/ },
];
const [SEQUENCE, OCTETS] = [0x30, 0x04];
const [VERSION_0, NULL] = [bytesOf("020100"), bytesOf("0500")];

function element(tag: number, ...parts: Uint8Array[]): Uint8Array {
  const content = joinBytes(parts);
  const { length } = content;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return joinBytes([Uint8Array.of(tag, ...size), content]);
}

/** A key as PKCS#8 with the algorithm to use, or else what is wrong with it, in words that never quote it. */
export function readPrivateKey(pem: string, stated?: string): { pkcs8: string; algorithm: string } | string {
  const blocks = blocksIn(pem);
  if (!blocks) return "is cut short. In .env, put a value of several lines in double quotes";
  const block = blocks.find(({ label }) => label.endsWith("PRIVATE KEY"));
  if (!block) return "holds no private key. A public key or a certificate cannot sign";
  if (block.isEncrypted) return 'is encrypted. Remove its passphrase with "openssl pkey"';
  const form = block.label.slice(0, -"PRIVATE KEY".length);
  if (form === "OPENSSH ") return "is in the format of OpenSSH. Convert it to PKCS#8";
  const der = fromBase64(block.body);
  const kind = form === "RSA " ? KINDS[0] : KINDS.find(({ id }) => binaryStringOf(der).includes(binaryStringOf(id)));
  if (!kind) return "is damaged, or is none of RSA, P-256, P-384, P-521 and Ed25519";
  if (stated && !kind.fits.test(stated))
    return `is ${kind.name}, which cannot sign with ${stated}. Set "algorithm" to ${kind.algorithm}`;
  const identifier = form === "RSA " ? [RSA, NULL] : [ELLIPTIC, kind.id];
  const wrapped = form ? element(SEQUENCE, VERSION_0, element(SEQUENCE, ...identifier), element(OCTETS, der)) : der;
  return {
    pkcs8: pemOf({ ...block, label: "PRIVATE KEY", body: base64Of(wrapped) }),
    algorithm: stated ?? kind.algorithm,
  };
}
