// curl's options, read as curl reads them. All are known, so that none's value is taken for the address.
import { ImportError } from "../importing/errors.js";

const wordsOf = (text: string) => text.split(/\s+/);

const WITH_VALUE = new Set(
  wordsOf(`abstract-unix-socket alt-svc aws-sigv4 cacert capath cert cert-type ciphers config connect-timeout connect-to
  continue-at cookie cookie-jar create-file-mode crlfile curves data data-ascii data-binary data-raw data-urlencode
  delegation dns-interface dns-ipv4-addr dns-ipv6-addr dns-servers doh-url dump-header ech egd-file engine
  etag-compare etag-save expect100-timeout form form-string ftp-account ftp-alternative-to-user ftp-method ftp-port
  ftp-ssl-ccc-mode happy-eyeballs-timeout-ms haproxy-clientip header hostpubmd5 hostpubsha256 hsts interface ip-tos
  ipfs-gateway json keepalive-cnt keepalive-time key key-type knownhosts krb libcurl limit-rate local-port
  login-options mail-auth mail-from mail-rcpt max-filesize max-redirs max-time netrc-file noproxy oauth2-bearer
  output output-dir parallel-max parallel-max-host pass pinnedpubkey preproxy proto proto-default proto-redir proxy
  proxy-cacert proxy-capath proxy-cert proxy-cert-type proxy-ciphers proxy-crlfile proxy-header proxy-key
  proxy-key-type proxy-pass proxy-pinnedpubkey proxy-service-name proxy-tls13-ciphers proxy-tlsauthtype
  proxy-tlspassword proxy-tlsuser proxy-user proxy1.0 pubkey quote random-file range rate referer request
  request-target resolve retry retry-delay retry-max-time sasl-authzid service-name sigalgs socks4 socks4a socks5
  socks5-gssapi-service socks5-hostname speed-limit speed-time ssl-sessions stderr telnet-option tftp-blksize
  time-cond tls-max tls13-ciphers tlsauthtype tlspassword tlsuser trace trace-ascii trace-config unix-socket
  upload-file upload-flags url url-query user user-agent variable vlan-priority write-out`),
);
const FLAGS = new Set(
  wordsOf(`alpn anyauth append basic buffer ca-native cert-status clobber compressed compressed-ssh create-dirs crlf digest
  disable disable-eprt disable-epsv disallow-username-in-url doh-cert-status doh-insecure dump-ca-embed fail
  fail-early fail-with-body false-start follow form-escape ftp-create-dirs ftp-pasv ftp-pret ftp-skip-pasv-ip
  ftp-ssl-ccc ftp-ssl-control get globoff haproxy-protocol head help http0.9 http1.0 http1.1 http2
  http2-prior-knowledge http3 http3-only ignore-content-length include insecure ipv4 ipv6 junk-session-cookies
  keepalive list-only location location-trusted mail-rcpt-allowfails manual metalink mptcp negotiate netrc
  netrc-optional next npn ntlm ntlm-wb out-null parallel parallel-immediate path-as-is post301 post302 post303
  progress-bar progress-meter proxy-anyauth proxy-basic proxy-ca-native proxy-digest proxy-http2 proxy-insecure
  proxy-negotiate proxy-ntlm proxy-ssl-allow-beast proxy-ssl-auto-client-cert proxy-tlsv1 proxytunnel raw
  remote-header-name remote-name remote-name-all remote-time remove-on-error retry-all-errors retry-connrefused
  sasl-ir sessionid show-error show-headers silent skip-existing socks5-basic socks5-gssapi socks5-gssapi-nec ssl
  ssl-allow-beast ssl-auto-client-cert ssl-no-revoke ssl-reqd ssl-revoke-best-effort sslv2 sslv3 styled-output
  suppress-connect-headers tcp-fastopen tcp-nodelay tftp-no-options tls-earlydata tlsv1 tlsv1.0 tlsv1.1 tlsv1.2
  tlsv1.3 tr-encoding trace-ids trace-time use-ascii verbose version xattr`),
);
const SHORT = new Map(
  wordsOf(`aappend Ecert Kconfig Ccontinue-at bcookie ccookie-jar ddata qdisable Ddump-header ffail Fform Pftp-port Gget
  ggloboff Ihead Hheader hhelp 0http1.0 iinclude kinsecure 4ipv4 6ipv6 jjunk-session-cookies llist-only Llocation
  Mmanual mmax-time nnetrc :next Nno-buffer ooutput Zparallel #progress-bar xproxy Uproxy-user pproxytunnel Qquote
  rrange ereferer Jremote-header-name Oremote-name Rremote-time Xrequest Sshow-error ssilent Yspeed-limit
  yspeed-time 2sslv2 3sslv3 ttelnet-option ztime-cond 1tlsv1 Tupload-file Buse-ascii uuser Auser-agent vverbose
  Vversion wwrite-out`).map((entry) => [entry[0], entry.slice(1)]),
);

export interface Option {
  /** The long name, without dashes. An address is a `url`, and a flag that is turned off starts with `no-`. */
  name: string;
  /** As the command spells it, without its value. */
  written: string;
  value: string;
  isUnknown?: boolean;
}

function longName(stated: string): string | undefined {
  if (WITH_VALUE.has(stated) || FLAGS.has(stated.replace(/^no-/, ""))) return stated;
  const [only, another] = [...WITH_VALUE, ...FLAGS].filter((name) => name.startsWith(stated));
  return another ? undefined : only;
}

export function readOptions(words: readonly string[]): Option[] {
  const options: Option[] = [];
  let at = 0;
  function add(name: string | undefined, written: string, attached: string | undefined): void {
    const value = name && WITH_VALUE.has(name) ? (attached ?? words[at++]) : "";
    if (value === undefined) throw new ImportError(`${written} lacks its value. Copy all of the command.`);
    options.push({ name: name ?? "", written, value, isUnknown: !name });
  }
  while (at < words.length) {
    const word = words[at++] as string;
    if (/^[–—−][-A-Za-z]/.test(word))
      throw new ImportError(
        "An option starts with a typographic dash, as word processors write it. Type - or -- there.",
      );
    if (word === "--") while (at < words.length) add("url", "--url", undefined);
    else if (word.startsWith("--")) {
      const [written = "", attached] = word.split(/=(.*)/s);
      add(longName(written.slice(2)), /^[\w.-]{0,40}/.exec(written)?.[0] ?? "", attached);
    } else if (/^-./.test(word)) {
      for (let letter = 1; letter < word.length; letter++) {
        const name = SHORT.get(word[letter]);
        add(name, `-${word[letter]}`, word.slice(letter + 1) || undefined);
        if (!name || WITH_VALUE.has(name)) break;
      }
    } else add("url", "--url", word);
  }
  if (options.some(({ name, value }) => /^(?:url|header|user|data|json|form)/.test(name) && /^[“‘„]/.test(value)))
    throw new ImportError(`The command has curly quotes, which a shell reads as text. Replace them with ' or ".`);
  return options;
}
