// Starts database servers on loopback, each with its own data folder. None outlives this process.
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import mysql from "mysql2/promise";
import pg from "pg";

export const PASSWORD = "w7Qe-Zx41-kkP9";
const START_LIMIT_MS = 120_000;
/** PostgreSQL refuses root. */
const NOBODY = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};

const root = mkdtempSync(join(tmpdir(), "hermes-sql-"));
const running = new Map();
chmodSync(root, 0o755);
process.on("exit", () => {
  for (const [child, signal] of running) child.kill(signal);
  rmSync(root, { recursive: true, force: true, maxRetries: 10 });
});
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => process.exit(1));

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await promisify(server.close).call(server);
  return port;
}

/** `stop` is a crash, with no goodbye to clients. `start` brings the server back with its data. */
function supervised(program, args, { options, killSignal, isReady }) {
  let child;
  return {
    async start() {
      let output = "";
      child = spawn(program, args, { ...options, stdio: ["ignore", "ignore", "pipe"] });
      running.set(child, killSignal);
      child.stderr.on("data", (chunk) => {
        output = (output + chunk).slice(-4000);
      });
      child.unref();
      child.stderr.unref();
      for (const deadline = Date.now() + START_LIMIT_MS; !(await isReady().catch(() => false)); await sleep(100))
        if (child.exitCode !== null || Date.now() > deadline) throw new Error(`${program} did not start:\n${output}`);
    },
    async stop() {
      if (!running.delete(child)) return;
      child.ref();
      child.kill(killSignal);
      await once(child, "exit");
    },
  };
}

function newFolder(owner = {}) {
  const folder = mkdtempSync(join(root, "db-"));
  if (owner.uid) chownSync(folder, owner.uid, owner.gid);
  return folder;
}

/** Files for a server that also takes TLS, from `{ cert, key }` as PEM text. */
function writeTls(tls, folder, owner = {}) {
  return ["cert", "key"].map((name) => {
    const path = join(folder, `${name}.pem`);
    writeFileSync(path, tls[name], { mode: 0o600 });
    if (owner.uid) chownSync(path, owner.uid, owner.gid);
    return path;
  });
}

/**
 * `bin` is the folder of `initdb` and `postgres`. `url` is that of a superuser with a password, and `admin` runs SQL
 * beside the code under test.
 */
export async function startPostgres(bin, { env, tls } = {}) {
  const [folder, port] = [newFolder(NOBODY), await freePort()];
  const options = { ...NOBODY, cwd: folder, env: { PATH: process.env.PATH, ...env } };
  const data = join(folder, "data");
  writeFileSync(join(folder, "password"), PASSWORD, { mode: 0o644 });
  const setup = [
    "-D",
    data,
    "-U",
    "app",
    "-A",
    "scram-sha-256",
    "--pwfile=password",
    "-E",
    "UTF8",
    "--locale=C",
    "--no-sync",
  ];
  await promisify(execFile)(join(bin, "initdb"), setup, options);
  const url = `postgres://app:${PASSWORD}@127.0.0.1:${port}/postgres`;
  const admin = async (text) => {
    const client = new pg.Client(url);
    client.on("error", () => {});
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  };
  const [cert, key] = tls ? writeTls(tls, folder, NOBODY) : [];
  const settings = ["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off"].concat(
    tls ? ["ssl=on", `ssl_cert_file=${cert}`, `ssl_key_file=${key}`] : [],
  );
  const args = ["-D", data, "-p", String(port), ...settings.flatMap((setting) => ["-c", setting])];
  const server = supervised(join(bin, "postgres"), args, {
    options,
    killSignal: "SIGQUIT",
    isReady: () => admin("select 1"),
  });
  await server.start();
  return { engine: "postgres", url, folder, admin, ...server };
}

/** `program` is the path of `mysqld` or `mariadbd`. */
export async function startMysql(program, { env, tls } = {}) {
  const isMaria = program.endsWith("mariadbd");
  const [folder, port] = [newFolder(), await freePort()];
  const options = { cwd: folder, env: { PATH: process.env.PATH, ...env } };
  const socketPath = join(folder, "socket");
  const common = ["--no-defaults", `--datadir=${join(folder, "data")}`, ...(NOBODY.uid ? ["--user=root"] : [])];
  await (isMaria
    ? promisify(execFile)(
        "mariadb-install-db",
        [...common, "--auth-root-authentication-method=normal", "--skip-test-db"],
        options,
      )
    : promisify(execFile)(program, [...common, "--initialize-insecure"], options));
  const run = async (text, database) => {
    const client = await mysql.createConnection({ socketPath, user: "root", database, multipleStatements: true });
    return (await client.query(text).finally(() => client.end()))[0];
  };
  const [cert, key] = tls ? writeTls(tls, folder) : [];
  const args = [
    ...common,
    ...[
      "--bind-address=127.0.0.1",
      `--port=${port}`,
      `--socket=${socketPath}`,
      "--skip-name-resolve",
      "--skip-log-bin",
    ],
    ...[`--secure-file-priv=${folder}`, "--max-allowed-packet=256M", "--character-set-server=utf8mb4"],
    ...(isMaria ? [] : ["--mysqlx=OFF"]),
    ...(tls ? [`--ssl-cert=${cert}`, `--ssl-key=${key}`] : []),
  ];
  const server = supervised(program, args, { options, killSignal: "SIGKILL", isReady: () => run("select 1") });
  await server.start();
  await run(`create database app; create user app identified by '${PASSWORD}'; grant all on *.* to app`);
  const url = `${isMaria ? "mariadb" : "mysql"}://app:${PASSWORD}@127.0.0.1:${port}/app`;
  return { engine: "mysql", isMaria, url, folder, admin: (text) => run(text, "app"), ...server };
}

/** A place for a file, which the first write creates. */
export function sqliteFile() {
  const folder = join(newFolder(), "with space");
  mkdirSync(folder);
  return { engine: "sqlite", url: `sqlite:${join(folder, "app.db")}`, folder };
}
