// A private CA for tests and end-to-end runs, made with the openssl command.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const NEW_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
const SETTINGS = `[ca]
default_ca = own
[own]
database = index
serial = serial
new_certs_dir = .
default_md = sha256
policy = any
copy_extensions = copy
[any]
commonName = supplied
`;

/** Makes it in a new folder. `ca`, `cert` and `key` are PEM text, and `files` has their paths. */
export function makeAuthority(parent, name) {
  const folder = join(parent, name);
  mkdirSync(folder);
  for (const [file, text] of Object.entries({ settings: SETTINGS, index: "", serial: "01\n" }))
    writeFileSync(join(folder, file), text);
  const openssl = (line) => execFileSync("openssl", line.split(" "), { cwd: folder, stdio: "pipe" });
  const read = (files) => ({
    ...Object.fromEntries(Object.entries(files).map(([part, path]) => [part, readFileSync(path, "utf8")])),
    files,
  });
  openssl(`req -x509 ${NEW_KEY} -days 2 -subj /CN=${name} -keyout ca.key -out ca.pem`);
  return {
    ...read({ ca: join(folder, "ca.pem") }),
    issue(subject, { names = "DNS:localhost,IP:127.0.0.1", expired = false } = {}) {
      const period = expired ? "-startdate 20200101000000Z -enddate 20200102000000Z" : "-days 1";
      openssl(
        `req ${NEW_KEY} -subj /CN=${subject} -addext subjectAltName=${names} -keyout ${subject}.key -out request`,
      );
      openssl(`ca -batch -config settings -cert ca.pem -keyfile ca.key ${period} -in request -out ${subject}.pem`);
      return read({ cert: join(folder, `${subject}.pem`), key: join(folder, `${subject}.key`) });
    },
  };
}
