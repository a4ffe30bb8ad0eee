// S3 from YAML alone, against a real MinIO, which verifies each signature. Needs minio on PATH.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { freePort } from "../replicas.mjs";
import { buildScratch, scratch, start, writeScratch } from "../scratch.mjs";
import { check, runAndReport } from "../tally.mjs";

const KEYS = [
  "plain.txt",
  "a+b c.txt",
  "it's (really) *it*!.txt",
  "literal%2Fslash 100%.txt",
  "dir/sub dir/ünï 日本語 😀.txt",
  "q?a=1&b=2#c;d,e:f@g$h.txt",
  'brackets[1]{2}<3>|^`"~.txt',
];

const MEGABYTE = 2 ** 20;

const PROJECT = {
  "download.mjs": `
import { readFileSync } from "node:fs";
import { createRegistry } from "./registry.mjs";
const result = await createRegistry().call("download_object", { key: process.argv[2] });
const [, peakKilobytes] = /VmHWM:(.*)kB/.exec(readFileSync("/proc/self/status", "utf8"));
console.log(JSON.stringify({ ...result, peakKilobytes }));
process.exit();
`,
  "definitions/_service.yaml": `
base_url: \${S3_URL}
auth:
  type: aws_sigv4
  access_key: \${S3_KEY_ID}
  secret_key: \${S3_SECRET_KEY}
  session_token: \${S3_SESSION_TOKEN:-}
  region: us-east-1
  service: s3
`,
  "definitions/objects.yaml": `
name: make_bucket
description: Make the bucket.
execution: { method: PUT, url: /files }
---
name: put_object
description: Store a text.
parameters:
  key: { type: string, required: true }
  text: { type: string, required: true }
execution: { method: PUT, url: "/files/{{segments key}}", body_type: text, body: "{{text}}" }
---
name: get_object
description: Read a text. The slashes of its key are sent as %2F.
parameters:
  key: { type: string, required: true }
execution: { url: "/files/{{key}}" }
output: { format: text }
---
name: upload_file
description: Store a file under its name.
parameters:
  name: { type: string, required: true }
execution: { method: PUT, url: "/files/{{name}}", body: { $file: { path: "{{name}}" } }, timeout: 2m }
---
name: download_object
description: Save an object as a file.
parameters:
  key: { type: string, required: true }
execution: { url: "/files/{{segments key}}" }
output: { save_to: "downloads/{{key}}" }
---
name: list_objects
description: List keys, two to a page.
parameters:
  prefix: { type: string }
execution:
  url: /files
  params: { list-type: 2, max-keys: 2, prefix: "{{prefix}}" }
  pagination:
    type: cursor
    items: "[ListBucketResult.Contents]"
    next: ListBucketResult.NextContinuationToken
    param: continuation-token
output: { format: xml, transform: Key }
---
name: assume_role
description: Get temporary credentials.
execution:
  method: POST
  url: /
  body_type: form
  body: { Action: AssumeRole, Version: "2011-06-15" }
  auth: { type: aws_sigv4, access_key: "\${S3_KEY_ID}", secret_key: "\${S3_SECRET_KEY}", region: us-east-1, service: sts }
output: { format: xml, transform: AssumeRoleResponse.AssumeRoleResult.Credentials }
`,
};

/** Gives the variables that reach it. */
async function startMinio() {
  const [user, password] = [randomBytes(8).toString("hex"), randomBytes(24).toString("base64")];
  const address = `127.0.0.1:${await freePort()}`;
  const quiet = { MINIO_UPDATE: "off", MINIO_BROWSER: "off", MINIO_CALLHOME_ENABLE: "off" };
  await start("minio", ["server", "--address", address, "data"], {
    ready: /API: /,
    env: { HOME: scratch, MINIO_ROOT_USER: user, MINIO_ROOT_PASSWORD: password, ...quiet },
  });
  return { S3_URL: `http://${address}`, S3_KEY_ID: user, S3_SECRET_KEY: password };
}

async function dataOf(pending) {
  const { data, error } = await pending;
  assert.equal(error, undefined, error?.message);
  return data;
}

/** In MB, of a process of its own. Its `maxRSS` would not do, as that starts from this one's. */
async function peakOfDownload(key, env) {
  const { output } = await start(process.execPath, ["download.mjs", key], { env });
  const result = JSON.parse(output);
  await dataOf(result);
  return result.peakKilobytes / 1024;
}

async function main() {
  writeScratch(PROJECT);
  const [env] = await Promise.all([startMinio(), buildScratch("registry.mjs")]);
  const { createRegistry } = await import(pathToFileURL(join(scratch, "registry.mjs")));
  const registry = createRegistry({ env, cwd: scratch });
  const call = (name, args) => dataOf(registry.call(name, args));
  await call("make_bucket");

  for (const key of KEYS)
    await check(`puts, finds, gets and downloads ${key}`, async () => {
      await call("put_object", { key, text: `Text of ${key}` });
      assert.deepEqual((await call("list_objects", { prefix: key })).items, [key]);
      assert.equal(await call("get_object", { key }), `Text of ${key}`);
      const { path } = await call("download_object", { key });
      assert.equal(path, `downloads/${key}`);
      assert.equal(readFileSync(join(scratch, path), "utf8"), `Text of ${key}`);
    });
  await check("lists them over several pages", async () => {
    assert.deepEqual((await call("list_objects")).items.sort(), KEYS.toSorted());
  });
  await check("a 200 MB download takes under 100 MB more memory than a small one", async () => {
    const content = randomBytes(200 * MEGABYTE);
    writeFileSync(join(scratch, "large.bin"), content);
    const uploader = createRegistry({ env, cwd: scratch, policy: { filesystem: { max_file_size: "200MB" } } });
    await dataOf(uploader.call("upload_file", { name: "large.bin" }));
    const [small, large] = [await peakOfDownload(KEYS[0], env), await peakOfDownload("large.bin", env)];
    assert.ok(readFileSync(join(scratch, "downloads/large.bin")).equals(content), "The file differs.");
    const detail = `${Math.round(large)} MB against ${Math.round(small)} MB`;
    assert.ok(large - small < 100, detail);
    return detail;
  });
  await check("temporary credentials work with their session token, and not without", async () => {
    const { AccessKeyId, SecretAccessKey, SessionToken } = await call("assume_role");
    const temporary = { ...env, S3_KEY_ID: AccessKeyId, S3_SECRET_KEY: SecretAccessKey };
    const get = (more) => createRegistry({ env: { ...temporary, ...more } }).call("get_object", { key: KEYS[1] });
    assert.equal(await dataOf(get({ S3_SESSION_TOKEN: SessionToken })), `Text of ${KEYS[1]}`);
    assert.equal((await get()).error?.code, "http_error");
  });
  await check("a wrong secret is named as the cause", async () => {
    const { error } = await createRegistry({ env: { ...env, S3_SECRET_KEY: "not-the-secret" } }).call("list_objects");
    assert.match(error.message, /403.*signature/is);
  });
  await check("a body that is changed on the way is refused", async () => {
    const put = (send) => createRegistry({ env, fetch: send }).call("put_object", { key: KEYS[2], text: "one" });
    await dataOf(put(fetch));
    const { error } = await put((url, init) => fetch(url, { ...init, body: "two" }));
    assert.match(error.message, /sha256/i);
  });
}

await runAndReport("minio", main);
