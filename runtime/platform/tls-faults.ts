// Failed handshakes in plain words. Any tool can meet one, whether or not it has `tls`.

const FAULTS: [codes: RegExp, cause: string][] = [
  [
    /SELF_SIGNED|^UNABLE_TO_(?:GET_ISSUER|VERIFY_LEAF)|^CERT_(?:UNTRUSTED|SIGNATURE_FAILURE)/,
    "its certificate is not signed by a trusted authority. Set tls.ca to the certificate of the CA that signed it",
  ],
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID/,
    "its certificate is for another host name, which tls.ca cannot change. Use a name that the certificate lists",
  ],
  [/^CERT_HAS_EXPIRED/, "its certificate, or that of its CA (tls.ca), has expired"],
  [/^CERT_NOT_YET_VALID/, "its certificate, or that of its CA (tls.ca), is not valid yet"],
  [/ALERT_CERTIFICATE_REQUIRED/, "it requires a client certificate. Set tls.cert and tls.key"],
  [
    /ALERT_(?:UNKNOWN_CA|\w*CERTIFICATE|ACCESS_DENIED|DECRYPT_ERROR)/,
    "it refused the client certificate. Check tls.cert and tls.key",
  ],
  [
    /ALERT_HANDSHAKE_FAILURE/,
    "it refused the TLS handshake. It may require a client certificate: tls.cert and tls.key",
  ],
  [/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/, "it does not answer in TLS. Its address may start with http://"],
];

/** After any of these, the server has read no request. */
export const handshakeFault = (code = ""): string | undefined => FAULTS.find(([codes]) => codes.test(code))?.[1];
