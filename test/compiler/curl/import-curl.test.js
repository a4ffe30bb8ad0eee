import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { readCommandLine } from "../../../dist/compiler/curl/command-line.js";
import { importCurl } from "../../../dist/compiler/curl/import-curl.js";
import { variableMark } from "../../../dist/compiler/samples/marks.js";
import { cli, diagnosticsOf, sourcesOf, toolFiles, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";

const r = String.raw;
const U = "https://api.example.com/a";

function imported(command) {
  const result = importCurl(command, "t");
  expect(diagnosticsOf({ [result.path]: result.text }), result.text).toEqual([]);
  expect(JSON.stringify([result.text, result.notes])).not.toContain("S3CR3T");
  return { ...result, ...parse(result.text) };
}

describe("each shell's spelling gives the same arguments", () => {
  const url = `${U}?x=%C3%A9&y=1`;
  const json = '{"a":"b & c"}';
  test.each([
    ["a prompt and a pipe", `$ curl '${url}' \\\n> -d '${json}' | jq .`],
    ["a long prompt", `ada@box:~/src$ curl '${url}' -d '${json}'`],
    [
      "a code fence, CRLF and spaces after a backslash",
      `\`\`\`sh\r\n# Send it\r\ncurl '${url}' \\  \r\n\xa0\xa0-d '${json}'\r\n\`\`\``,
    ],
    ["lines that were joined", `curl '${url}' \\ -d '${json}'`],
    ["Bash on Windows", `curl.exe '${url}' \\\n -d '${json}'`],
    ["cmd", `C:\\Users\\ada>curl "${url}" ^\r\n -d ${r`"{\"a\":\"b & c\"}"`}`],
    ["cmd with doubled quotes", `curl.exe "${url}" -d "{""a"":""b & c""}" > out.json`],
    ["Chrome for cmd", `curl ^"${U}?x=^%^C3^%^A9^&y=1^" ^\n  -d ${r`^"^{^\^"a^\^":^\^"b ^& c^\^"^}^"`}`],
    ["PowerShell", `PS C:\\> curl.exe "${url}" \`\n  -d '${json}' | ConvertFrom-Json`],
    ["PowerShell with backticks", `curl "${url}" \`\n -d "{\`"a\`":""b & c""}"`],
    ["PowerShell before 7.3", `curl.exe '${url}' -d ${r`'{\"a\":\"b & c\"}'`}`],
    ["PowerShell with a variable", `$body = @'\n${json}\n'@\n& curl.exe '${url}' -d $body`],
    ["PowerShell that stops parsing", `curl.exe --% "${url}" -d ${r`"{\"a\":\"b & c\"}"`}`],
  ])("%s", (_, command) => expect(readCommandLine(command).words).toEqual([url, "-d", json]));

  test.each([
    'curl -u "a:$ACCESS"',
    'curl -u "a:%ACCESS%"',
    'curl.exe -u "a:$env:ACCESS"',
    'curl -u "a:${env:ACCESS}"',
  ])("%s", (command) => expect(readCommandLine(command).words).toEqual(["-u", `a:${variableMark("ACCESS")}`]));

  test("a line break in a body, as Chrome writes it for cmd", () =>
    expect(readCommandLine('curl ^"u^" ^\n -d ^"a^\n\nb^"').words).toEqual(["u", "-d", "a\nb"]));
});

test("values become typed parameters, and credentials variables", () => {
  const tool = imported(
    `curl '${U}/{owner}/:id?page=2&zip=007&tag=a&tag=b' -H 'Authorization: Bearer S3CR3T' -b s=S3CR3T2 -H 'X-Api-Key: <YOUR_KEY>' --json '{"to":{"city":"York"},"price":1.0,"paid":true}'`,
  );
  expect(tool.parameters).toEqual({
    owner: { type: "string", required: true },
    id: { type: "string", required: true },
    page: { type: "integer", default: 2 },
    zip: { type: "string", default: "007" },
    tag: { type: "array", items: { type: "string" }, default: ["a", "b"] },
    to_city: { type: "string", default: "York" },
    price: { type: "number", default: 1 },
    paid: { type: "boolean", default: true },
  });
  expect(tool.required).toEqual(["owner", "id"]);
  expect(tool.variables.map(({ name, value }) => [name, value])).toEqual([
    ["T_TOKEN", "S3CR3T"],
    ["T_API_KEY", undefined],
    ["T_COOKIE", "s=S3CR3T2"],
  ]);
  expect(tool.secrets).toEqual(["T_COOKIE"]);
});

test.each([
  [
    "--cacert ca.pem -E c.pem:S3CR3T --key k.pem",
    { execution: { tls: { ca: "ca.pem", cert: "c.pem", key: "k.pem" } } },
  ],
  [
    "--unix-socket /run/x.sock -m 2.5 --retry 4 --max-filesize 2M",
    { execution: { socket: "/run/x.sock", timeout: 2.5, retry: { attempts: 5 }, max_response_size: "2MB" } },
  ],
  ["-o out/a.pdf", { output: { save_to: "out/a.pdf" } }],
  ["-O --output-dir d", { output: { save_to: "d/a" } }],
  [
    "--aws-sigv4 aws:amz:eu-west-1:s3 -u AKIA:S3CR3T -H 'x-amz-security-token: S3CR3T2'",
    {
      execution: {
        auth: {
          type: "aws_sigv4",
          region: "eu-west-1",
          service: "s3",
          secret_key: "${T_SECRET_KEY}",
          session_token: "${T_SESSION_TOKEN}",
        },
      },
    },
  ],
  ['-u "$ACCOUNT"', { execution: { auth: { type: "basic", username: "${ACCOUNT}", password: "${T_PASSWORD}" } } }],
  [`--json '{"query":"{ a }"}'`, { read_only: true, execution: { graphql: { query: "{ a }" } } }],
  ["--cacert ~/ca.pem", { execution: { tls: { ca: "${HOME}/ca.pem" } } }],
  [
    "-H 'X-Org: org <ORG_ID>' -d a=YOUR_NAME",
    { required: ["a"], execution: { headers: { "X-Org": "org ${T_ORG_ID}" } } },
  ],
  ["-X DELETE", { destructive: true }],
])("%s is carried over", (options, expected) => expect(imported(`curl ${U} ${options}`)).toMatchObject(expected));

test.each([
  "-k",
  "-s",
  "-x http://u:S3CR3T@proxy",
  "--digest -u a:S3CR3T",
  "--aws-sigv4 goog:goog -u a:S3CR3T",
  "--resolve a:1:b",
  "--key k.pem",
  "-b jar.txt",
  "-H @headers.txt",
  "-K config",
  "-m $SECONDS",
  "-o /dev/null",
  "--http2",
  "--from-the-future",
])("%s is named", (options) => expect(imported(`curl ${U} ${options}`).notes.join()).toContain(options.split(" ")[0]));

test.each([
  [`curl ${U} -H "A: $(echo S3CR3T | base64)"`, "$(echo ...) would have to be run"],
  [`curl ${U} -d "\`cat S3CR3T\`"`, "`cat ...`"],
  [`curl ${U} -d @<(jq S3CR3T)`, "<(jq ...)"],
  [`curl.exe ${U} -H "A: $(Get-Secret S3CR3T)" \`\n -s`, "$(Get-Secret ...)"],
  [`curl ${U} -d 'S3CR3T`, "inside quotes"],
  [`curl ${U}?a=1&key=S3CR3T`, "Put the address in quotes"],
  [`curl ${U}\n -u a:S3CR3T`, "does not end in a backslash"],
  [`curl ${U} -H “A: S3CR3T”`, "curly quotes"],
  [`curl ${U} –u a:S3CR3T`, "typographic dash"],
  [`curl ${U} ${U}`, "more than one address"],
  [`curl ${U}; curl ${U}`, "several curl commands"],
  [`curl ${U}/[1-9]`, "several requests"],
  [`curl ${U} -d a -F b=c`, "-d and -F"],
  [`curl ${U} -X PROPFIND`, "method PROPFIND"],
  [`curl ${U} -H`, "-H lacks its value"],
  ["curl ftp://a:S3CR3T@example.com", "only http and https"],
  ["curl -s", "no address"],
  ["wget S3CR3T", "not a curl command"],
  [`Invoke-WebRequest -Uri ${U}`, "Copy as cURL"],
  [" \n", "empty"],
])("%s is refused", (command, message) => {
  expect(() => importCurl(command, "t")).toThrow(message);
  expect(() => importCurl(command, "t")).not.toThrow("S3CR3T");
});

test("in a project, it joins a toolset if there are any, and refuses a name that is taken", () => {
  const sources = sourcesOf(toolFiles({ name: "a", toolset: "own", execution: { url: U } }));
  const { path, text } = importCurl(`curl ${U}`, "b", sources);
  expect(diagnosticsOf({ ...sources, [path]: text })).toEqual([]);
  expect(imported(`curl ${U}`).toolset).toBeUndefined();
  expect(() => importCurl(`curl ${U}`, "a", sources)).toThrow("definitions/a.yaml already defines a");
});

test("the command reads stdin, names the variables, and never overwrites", async () => {
  const api = await startServer({ json: { id: 1 } });
  const cwd = writeProject();
  const input = Buffer.from(`\ufeffcurl ${api.url}/me?n=1 -H 'Authorization: Bearer S3CR3T'\r\n`, "utf16le");
  const first = await cli(["import", "--curl", "-", "--name", "me"], { cwd, input });
  expect(first).toMatchObject({ status: 0, stdout: expect.stringMatching(/ME_TOKEN +required/) });
  const text = readFileSync(join(cwd, "definitions/me.yaml"), "utf8");
  expect(first.stdout + first.stderr + text).not.toContain("S3CR3T");
  expect((await cli(["import", "--curl", `curl ${U}`, "--name", "me"], { cwd })).status).toBe(1);
  expect(readFileSync(join(cwd, "definitions/me.yaml"), "utf8")).toBe(text);
  expect(await cli(["call", "me"], { cwd, env: { ME_TOKEN: "S3CR3T" } })).toMatchObject({ status: 0 });
  expect(api.requests).toMatchObject([{ url: "/me?n=1", headers: { authorization: "Bearer S3CR3T" } }]);
});
