// What is wrong with an address, found before any name is looked up. No message quotes what may be a password.
import { ADDRESS_FORMS, engineOf } from "../../core/sql-text.js";

const ENCODE =
  "Write ENGINE://USER:PASSWORD@HOST:PORT/NAME, and percent-encode the password and any other value: @ is %40, / is %2F, ? is %3F, # is %23, & is %26 and a space is %20.";
/** With an @ after the host's end, or a #, a part of a password could be taken for the host or the database's name. */
const AMBIGUOUS = /^\w+:\/\/[^/?]*[/?].*@|#|@.*\s.*@/s;

export const MYSQL_TLS_SETTING = /^(?:ssl|tls|ssl[-_]?mode|sslaccept|useSSL)$/i;

const SETTINGS = {
  postgres: {
    used: /^(?:host|port|user|password|schema|options|ssl(?:mode|cert|key|rootcert|negotiation)?|uselibpqcompat|channel_binding|(?:fallback_)?application_name|(?:statement|lock|idle_in_transaction_session)_timeout)$/,
    // These tune another client's pool or text, and change no answer.
    harmless:
      /^(?:connection_limit|(?:pool|connect|socket)_timeout|pgbouncer|supa|statement_cache_size|client_encoding|keepalives\w*)$/,
    named: "sslmode, schema, options, host and application_name",
  },
  mysql: {
    used: /^(?:socket|socketPath|allowPublicKeyRetrieval|user|password)$/,
    // The session's text is always UTF-8, and its zone UTC.
    harmless: /^(?:charset|timezone|connection_?limit)$/i,
    named: "ssl, socket and allowPublicKeyRetrieval",
  },
};

/** The fix, or undefined for a sound address. */
export function addressFault(address: string): string | undefined {
  const engine = engineOf(address);
  if (!engine) return ADDRESS_FORMS;
  if (engine === "sqlite") {
    if (/^sqlite:(?:\/\/)?$/i.test(address)) return 'Give the path of a file after "sqlite:".';
    return /\?\w+=/.test(address) ? 'A SQLite address takes no settings. Remove all from the "?" on.' : undefined;
  }
  if (AMBIGUOUS.test(address) || !URL.canParse(address.replace("@/", "@socket/"))) return ENCODE;
  const { used, harmless, named } = SETTINGS[engine];
  const names = [...new URLSearchParams(/\?.*/s.exec(address)?.[0]).keys()];
  const stray = names.findIndex(
    (name) => !used.test(name) && !harmless.test(name) && !(engine === "mysql" && MYSQL_TLS_SETTING.test(name)),
  );
  if (stray < 0) return undefined;
  return names.slice(0, stray).includes("password")
    ? `An unknown setting follows its password. Remove it, or if it is a part of the password, percent-encode the & as %26.`
    : `Remove its unknown setting "${names[stray]}". It may have ${named}.`;
}
