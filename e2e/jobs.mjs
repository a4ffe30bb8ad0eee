// Whole jobs from YAML alone, on real servers. Needs a built package, openssl, and meilisearch, minio, nginx and etcd on PATH.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

for (const server of ["meilisearch", "minio", "nginx", "etcd"]) {
  const script = fileURLToPath(new URL(`jobs/${server}.mjs`, import.meta.url));
  if (spawnSync(process.execPath, [script], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
