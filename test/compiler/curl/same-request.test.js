// Real curl, started by real Bash, and the imported tool each send a request to one server.
import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { run, writeProject } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { importAndCall, meaningOf } from "./support.js";

const hasCurl = spawnSync("bash", ["-c", "curl --help all"]).stdout?.includes("--url-query");
const r = String.raw;
const FILES = { "a.json": '{"a":1}', "note.txt": "one\ntwo\n", "logo.png": "PNG" };
const ENV = { TOKEN: "from-the-shell", COUNT: "7", id: "42" };

async function compare(written, stated) {
  const api = await startServer();
  const command = written.replaceAll("URL", api.url).replaceAll("HOST", new URL(api.url).host);
  const cwd = writeProject(FILES);
  const real = await run("bash", ["-c", command], { cwd, env: { ...ENV, HOME: cwd } });
  expect(api.requests, real.stderr).toHaveLength(1);
  const imported = await importAndCall(command, { env: ENV, cwd });
  const [theirs, ours] = api.requests.map((request) => meaningOf(request, stated));
  expect(ours, imported.text).toEqual(theirs);
  expect(JSON.stringify([imported.text, imported.notes, imported.variables.map(({ about }) => about)])).not.toMatch(
    /S3CR3T/,
  );
}

describe.skipIf(!hasCurl)("the tool sends what curl sends", () => {
  test.each([
    "curl HOST",
    "curl -sSL 'URL/a%20b/c?q=x+y%26z&n=5&f=2.50&zip=007&on=true&empty=&flag&big=12345678901234567890#top'",
    "curl -g 'URL/?tag=a&tag=b&ids[]=1&ids[]=2&filter[state]=open&raw=%FF&$top=3&if=1&__proto__=x'",
    r`curl 'URL/?page\[size\]=5'`,
    "curl -XDELETE URL/items/1",
    "curl -I URL",
    "curl -G URL/s?a=1 -d b=2 --data-urlencode 'q=a&b c'",
    "curl URL/s?a=1 -d b=2 --url-query 'z=é'",
    "curl URL -d a=1 -d 'b=x%20y&b=z' --data-urlencode 'c=1+1=2' -d 'user[name]=n'",
    "curl URL -d 'just text'",
    `curl URL -d '{"a":1,"b":{"c":"x"}}'`,
    `curl URL --json '{"s":"no","n":1.5,"z":null,"l":[1,2],"e":[],"o":{},"m":[1,"a",null],"d":{"e":{"f":{"g":1}}},"r":[{"a":1}]}'`,
    `curl URL --json '{"id":12345678901234567890,"ids":[12345678901234567891],"in":[{"id":12345678901234567892}],"p":1.0,"e":1e3}'`,
    `curl URL --json '[{"op":"add","path":"/a"}]' -X PATCH -H 'Content-Type: application/json-patch+json'`,
    `curl URL --json '{"t":"{{a}} \${HOME} {b} #: - *x","@type":"x","a b":"","名":"é","$expr":{"$gt":1},"{{k}}":1,"<<":2}'`,
    `curl URL --json '{"filter":{"$expr":{"$gt":["$a",1]}},"__proto__":{"a":1},"constructor":"c"}'`,
    `curl URL --json '{"query":"query($id: ID!) { a(id: $id) { b {c}} }","variables":{"id":"1"}}'`,
    `curl URL --json '{"operationName":"A","variables":{},"query":"mutation A { a { b {c}} }"}'`,
    `curl URL --json '{"query":"mutation { login(password: \\"S3CR3T\\") { id }}"}'`,
    `curl URL -H 'Content-Type: text/xml' -d '<a b="{{c}}">x &amp; y</a>'`,
    `curl URL -H 'Content-Type: text/xml' -d '<a><password>S3CR3T</password></a>'`,
    r`curl URL -H 'Content-Type: application/x-ndjson' --data-binary $'{"a":1}\n{"b":"é\xc3\xa9\'"}\n'`,
    "curl URL -H 'Content-Type: application/json' -d @a.json",
    "curl URL -H 'Content-Type: text/plain' --data-binary @note.txt",
    "curl URL -H 'Content-Type: text/plain' --data-raw @note.txt",
    "curl URL/up/ -T note.txt -H 'Content-Type: text/plain'",
    "curl URL -F a=1 -F f=@logo.png -F 'g=@note.txt;type=text/x;filename=n.md' --form-string 'h=@x;y' -F 'j={};type=application/json' -F password=S3CR3T",
    r`curl URL -H 'content-type: multipart/form-data; boundary=--B' --data-raw $'----B\r\nContent-Disposition: form-data; name="token"\r\n\r\nS3CR3T\r\n----B--\r\n'`,
    `curl URL --json @- <<EOF\n{"a": "$id", "n": $COUNT, "b": 2}\nEOF`,
    `curl URL --json @- <<'EOF'\n{"a": "$id"}\nEOF`,
    `echo '{"a":1}' | curl URL --json @- | cat`,
    `curl "URL/u/$id?id=$id&n=\${N:-3}" \\\n  -H "Authorization: Bearer $TOKEN" \\\n  -H 'X-Price: $5 \${A} {{b}} {c}' # why`,
    `export API_KEY=S3CR3T; BASE=URL\ncurl "$BASE/a" -H "X-Api-Key: $API_KEY"`,
    "curl URL -H 'Authorization: Bearer S3CR3T' -H 'X-Auth-Key: S3CR3T2' -H 'X-Empty;' -H 'Ocp-Apim-Subscription-Key: S3CR3T3'",
    "curl URL -H 'authorization: Basic S3CR3T==' -b 'a=S3CR3T; b=2' -H 'X-CSRF-Token: S3CR3T4'",
    "curl URL -u 'ada:S3CR3T:x'",
    "curl URL -u S3CR3T:",
    `curl URL -u "ada:$TOKEN"`,
    "curl http://ada:S3CR3T%40@HOST/",
    "curl URL --oauth2-bearer S3CR3T -r 0-9",
    "curl 'URL/?api_key=S3CR3T%2B&key=S3CR3T0123456789ab&page_token=p' -e 'http://localhost/?access_token=S3CR3T5'",
    "curl URL/bot123456:S3CR3Taaaaaaaaaaaaaaaaaaaa/getMe",
    "curl URL/S3CR3T1234567 -H 'X-Token: S3CR3T1234567'",
    `curl URL --json '{"pin":1234,"password":"S3CR3T"}'`,
    `curl 'URL/a;jsessionid=S3CR3T?user_key=S3CR3T2' -H "Authorization: Bearer \${UNSET:-S3CR3T3}"`,
    "curl URL -H 'Content-Type: text/plain' -d 'call({user: ada, token: S3CR3T})'",
    "curl URL --data-urlencode 'pem=-----BEGIN PRIVATE KEY-----\nS3CR3T\n-----END PRIVATE KEY-----'",
    "curl URL -d grant_type=password -d client_secret=S3CR3T -d 'password=S3CR3T%26'",
    `curl URL --json '{"user":{"password":"S3CR3T\\"x"},"max_tokens":5,"env":[{"name":"DB_PASSWORD","value":"S3CR3T6"}]}'`,
  ])("%s", (command) => compare(command));

  test("with headers that a client would otherwise choose", () =>
    compare("curl URL -A 'My/1.0 (x)' --json {}", ["user-agent", "accept"]));

  test("with more values than a model could fill in", () => {
    const many = Array.from({ length: 400 }, (_, index) => (index % 2 ? index : `{{${index}}}`));
    return compare(`curl URL --json '${JSON.stringify({ list: many, map: { ...many }, token: "S3CR3T" })}'`);
  });

  test("whatever braces and signs a text holds", async () => {
    const signs = fc.constantFrom("{", "}", "{{", "}}", "$", "\\", "a", "A", "{a}", "${A}", "~", "#", '"', ": ", "!");
    const texts = fc.sample(fc.array(signs, { minLength: 1, maxLength: 7 }), { seed: 14, numRuns: 300 });
    const headers = texts.map((parts, index) => `-H 'X-${index}: ${parts.join("")}'${index % 2 ? '"$id"' : ""}`);
    await compare(
      `curl URL ${headers.join(" ")} --json '${JSON.stringify({ ...texts.map((parts) => parts.join("")) })}'`,
    );
  });
});
