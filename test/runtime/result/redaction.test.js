import { createHash } from "node:crypto";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cli, toolFiles, writeProject } from "../../support/project.js";
import { codeRegistry, dataOf, expectError, httpTool, schemaIn } from "../../support/runtime.js";
import { startServer } from "../../support/server.js";

const SECRET = 'hush/hush+"é 42';
const env = { API_TOKEN: SECRET };
const tool = { execution: { params: { key: "${API_TOKEN}" } } };
const base64 = (text, kind = "base64") => Buffer.from(text).toString(kind);

test.each([
  ["raw", SECRET],
  ["URL-encoded", encodeURIComponent(SECRET)],
  ["URL-encoded in lower case", encodeURIComponent(SECRET).toLowerCase()],
  ["form-encoded", new URLSearchParams({ k: SECRET }).toString().slice(2)],
  ["encoded twice", encodeURIComponent(encodeURIComponent(SECRET))],
  ["escaped as JSON", JSON.stringify(SECRET).slice(1, -1)],
  ["escaped as XML", "hush&#x2F;hush+&quot;&#233; 42"],
  ["base64 in lines", base64(SECRET).replace(/.{8}(?=.)/g, "$&\r\n")],
  ["base64", base64(SECRET)],
  ["base64url", base64(SECRET, "base64url")],
])("a secret that is %s leaves values, keys and errors", async (_, form) => {
  const replies = [{ json: { [form]: [`<${form}>`] } }, { status: 401, json: { message: `bad ${form}!` } }];
  const { call } = await httpTool(tool, { env, replies });
  expect(await dataOf(call())).toEqual({ "[redacted]": ["<[redacted]>"] });
  await expectError(call(), "http_error", "bad [redacted]!");
});

test.each(["u:", "us:", "use:"])("a secret is found within the base64 of %s and itself", async (prefix) => {
  const { call } = await httpTool(tool, {
    env,
    replies: { json: base64(`${prefix}${SECRET}!`).replace(/.{12}/, "$&\n") },
  });
  expect(await dataOf(call())).toMatch(/^.{0,6}\[redacted\].{0,6}$/);
});

test.each([
  ["MY_API_KEY", {}, "X-V", true],
  ["SLACK_WEBHOOK_URL", {}, "X-V", true],
  ["PGPASSWORD", {}, "X-V", true],
  ["DB_PASSWD", {}, "X-V", true],
  ["SMTP_PASS", {}, "X-V", true],
  ["MYSQL_PWD", {}, "X-V", true],
  ["SSH_PASSPHRASE", {}, "X-V", true],
  ["NGROK_AUTHTOKEN", {}, "X-V", true],
  ["PWD", {}, "X-V", false],
  ["CACHE_BYPASS", {}, "X-V", false],
  ["MAX_TOKENS", {}, "X-V", false],
  ["PROJECT_KEY", {}, "X-V", false],
  ["TOKENIZER", {}, "X-V", false],
  ["PLAIN", {}, "Authorization", true],
  ["PLAIN", {}, "Cookie", true],
  ["PLAIN", { secrets: ["PLAIN"] }, "X-V", true],
  ["PAGE_TOKEN", { public: ["PAGE_TOKEN"] }, "X-V", false],
])("%s with %j in %s is secret: %s", async (name, more, header, secret) => {
  const definition = { ...more, execution: { headers: { [header]: `\${${name}}` } } };
  const { call } = await httpTool(definition, { env: { [name]: "12345678" }, replies: { json: "12345678" } });
  expect(await dataOf(call())).toBe(secret ? "[redacted]" : "12345678");
});

test("a value under 8 characters is left alone", async () => {
  const { call } = await httpTool(tool, { env: { API_TOKEN: "1234567" }, replies: { json: "1234567" } });
  expect(await dataOf(call())).toBe("1234567");
});

test("a secret that a cut would halve does not show in part", async () => {
  const handler = () => Promise.reject(new Error(`${"x".repeat(2_030)}${SECRET}${"x".repeat(100)}`));
  expect(await codeRegistry({ handler }, { env }).dispatch("t")).not.toContain("hush");
});

test("a view's own secret is redacted", async () => {
  const view = codeRegistry({ handler: (_, context) => context.env.API_TOKEN }).select({ env });
  expect(await dataOf(view.call("t"))).toBe("[redacted]");
});

test("warnings, explanations and overridden schemas hold no secret", async () => {
  const warnings = [];
  const fail = () => {
    throw new Error(`bad ${SECRET}`);
  };
  const telling = () => ({ description: SECRET, parameters: { properties: { a: { description: SECRET } } } });
  const registry = codeRegistry(
    [
      { name: "warns", dynamicSchemaOverrides: fail },
      { name: "checked", checkFn: fail },
      { dynamicSchemaOverrides: telling },
    ],
    { env, onWarning: (warning) => warnings.push(warning) },
  );
  for (const shown of [await schemaIn(registry), warnings, await registry.explain("checked")]) {
    expect(JSON.stringify(shown)).toContain("[redacted]");
    expect(JSON.stringify(shown)).not.toContain("hush");
  }
});

test.each(["hush/hush+42", "hush"])("a dry run hides %s and sends nothing", async (secret) => {
  const api = await startServer();
  const key = "${API_TOKEN}";
  const execution = { method: "POST", url: "${API}/x", params: { key }, headers: { "X-Key": key }, body: { key } };
  const project = writeProject(toolFiles({ execution }));
  const { stdout } = await cli(["call", "t", "--dry-run", "-C", project], { env: { API: api.url, API_TOKEN: secret } });
  expect(stdout.match(/\[redacted\]/g)).toHaveLength(3);
  expect(stdout).not.toContain("hush");
  expect(api.requests).toEqual([]);
});

test("any secret is found in each of its encodings, whatever letters it has or lacks", async () => {
  const secrets = fc.oneof(
    fc.string({ unit: "binary", minLength: 8 }),
    fc.string({ unit: fc.constantFrom(..."?>~-/a"), minLength: 8 }),
  );
  let echoed;
  const registry = codeRegistry({ handler: () => ({ text: echoed }) });
  await fc.assert(
    fc.asyncProperty(secrets, async (secret) => {
      const view = registry.select({ env: { API_TOKEN: secret } });
      const wrapped = (prefix) => base64(prefix + secret, "base64url").replace(/.{4}/g, "$&\n");
      for (echoed of [secret, encodeURIComponent(secret), wrapped(""), wrapped("a"), wrapped("ab")])
        expect((await dataOf(view.call("t"))).text).toContain("[redacted]");
    }),
    { seed: 1, numRuns: 40 },
  );
});

test("a secret that comes back as a JSON number is redacted", async () => {
  const replies = { body: '{"pin":48151623,"within":[94815162342],"other":48151624}' };
  const { call } = await httpTool(tool, { env: { API_TOKEN: "48151623" }, replies });
  expect(await dataOf(call())).toEqual({ pin: "[redacted]", within: ["[redacted]"], other: 48151624 });
});

/** What a model gets of a text, on a machine with these variables. `requiresEnv` names those that a tool uses. */
async function shown(text, variables, requiresEnv) {
  const registry = codeRegistry({ handler: () => ({ text }), requiresEnv }, { env: variables });
  return (await dataOf(registry.call("t"))).text;
}

test("a secret that holds what looks like an escape is found under any two encodings, and no more is taken", async () => {
  const encodings = fc.constantFrom(
    (text) => text,
    encodeURIComponent,
    (text) => JSON.stringify(text).slice(1, -1),
    (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`),
  );
  const unit = fc.constantFrom(...'aZ7/"&é😀 \\%', "%2F", "\\n", "&amp;");
  const secrets = fc.string({ unit, minLength: 8, maxLength: 20 }).map((middle) => `k3y${middle}k3y`);
  await fc.assert(
    fc.asyncProperty(secrets, encodings, encodings, async (secret, inner, outer) => {
      const text = `a%20\\" ${outer(inner(secret))} &lt;\n`;
      expect(await shown(text, { API_TOKEN: secret })).toBe('a%20\\" [redacted] &lt;\n');
    }),
    { seed: 1, numRuns: 150 },
  );
});

test.each([
  ["LIKE '%", '41abc"def-9'],
  ["DOMAIN\\", "tok&en/12345"],
])("a secret is found after %s, with which it forms an escape", async (lead, secret) => {
  const written = secret.replace("&", "&amp;");
  expect(await shown(lead + written, { API_TOKEN: secret })).toMatch(/^(?:LIKE '%?|DOMAIN\\?)\[redacted\]$/);
});

describe("with long or many secrets", () => {
  const random = (seed, length) =>
    createHash("shake256", { outputLength: length }).update(`${seed}`).digest("base64url");
  const pem = `-----BEGIN PRIVATE KEY-----\n${random(0, 1_200).replace(/.{64}/g, "$&\n")}-----END PRIVATE KEY-----`;

  test.each([
    ["in JSON", JSON.stringify(pem).slice(1, -1)],
    ["with CRLF", pem.replaceAll("\n", "\r\n")],
    ["indented", pem.replaceAll("\n", "\n    ")],
    ["in base64", base64(pem).replace(/.{76}/g, "$&\n")],
  ])("a PEM key is found %s", async (_, text) => {
    expect(await shown(`(${text})`, { PRIVATE_KEY: pem })).toMatch(/^\((?:\[redacted\].{0,3})+\)$/s);
  });

  test("each of 2,000 is found in a large text that has a word of every one", async () => {
    const variables = Array.from({ length: 2_000 }, (_, n) => [`T${n}_TOKEN`, `eyJhbGci.${random(n, 750)}`]);
    const harmless = "all checks pass, eyJhbGci\n".repeat(20_000);
    const text = `${harmless}${variables[7][1]} my-ci-pass ${encodeURIComponent(variables[1_999][1])}`;
    expect(await shown(text, { ...Object.fromEntries(variables), CI_PASSWORD: "my-ci-pass" })).toBe(
      `${harmless}[redacted] [redacted] [redacted]`,
    );
  });

  test("each of 3,000 tenants has its own secret redacted, and no other's", async () => {
    const registry = codeRegistry({ handler: () => [random(0, 20), random(2_999, 20)] });
    const seen = [];
    for (const tenant of [...Array(3_000).keys(), 0])
      seen.push(await dataOf(registry.select({ env: { API_TOKEN: random(tenant, 20) } }).call("t")));
    expect(seen.flat().flatMap((text, at) => (text === "[redacted]" ? at : []))).toEqual([0, 5_999, 6_000]);
  });
});

describe("a variable that no tool uses", () => {
  test.each([
    ["POSTGRES_PASSWORD", "postgres"],
    ["ADMIN_PASSWORD", "Administrator"],
    ["ACCESS_TOKEN_TTL", "86400000"],
    ["SESSION_SECRET", "12345678"],
    ["SESSION_SECRET", "test_secret"],
    ["JWT_SECRET", "dev-signing-key"],
    ["API_KEY", "YOUR_API_KEY_HERE"],
    ["TOKEN_GRANT_TYPE", "client_credentials"],
    ["DB_PASSWORD_FILE", "/run/secrets/db"],
  ])("is left alone if it is ordinary, as %s=%s", async (name, value) => {
    expect(await shown(`use ${value}`, { [name]: value })).toBe(`use ${value}`);
    expect(await shown(`use ${value}`, { [name]: value }, [name])).toBe("use [redacted]");
  });

  test.each([
    ["CI_PASSWORD", "my-ci-pass"],
    ["VAULT_PASSWORD", "correct-horse-battery-staple"],
    ["VAULT_PASSWORD", "blue.horse.lamp"],
    ["VAULT_PASSWORD", "unquestionable_thunderstorms"],
    ["API_TOKEN", "test_4eC39HqLyj"],
    ["API_TOKEN", "xkcd-bwrt"],
    ["PGPASSWORD", "hunter22"],
    ["MAIL_PASSWORD", "aleoinuretasimop"],
    ["DB_PASSWORD", "xkcdqwrtz"],
    ["API_TOKEN", "4815162342481516"],
    ["TOKEN_HEADER", "Bearer Zq81vLm4Tx7"],
  ])("is redacted if it is not, as %s=%s", async (name, value) => {
    expect(await shown(`use ${value}`, { [name]: value })).toBe("use [redacted]");
  });
});

test.each([
  ["/webhooks", false],
  ["/api/v1/webhooks/incoming?wait=true", false],
  ["/services/T024/B9F1/Zq81vLm4Tx7", true],
  ["/hooks/48151623", true],
])("of a secret address, the path %s is a secret: %s", async (path, isSecret) => {
  const address = `https://chat.example${path}`;
  expect(await shown(`${address} ${path}`, { WEBHOOK_URL: address }, ["WEBHOOK_URL"])).toBe(
    `[redacted] ${isSecret ? "[redacted]" : path}`,
  );
});
