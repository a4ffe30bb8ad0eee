// Filled with the values that an import took out, the service that it writes is the server that it was given.
import { once } from "node:events";
import { createServer } from "node:http";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { openRegistry } from "../../../dist/compiler/cli/open-project.js";
import { printService } from "../../../dist/compiler/cli/upstream/service-draft.js";
import { analyze } from "../../../dist/compiler/project/analyze.js";
import { ASKING_TOOL, askingProject } from "../../../dist/compiler/upstream/asking-project.js";
import { serviceOf } from "../../../dist/compiler/upstream/service.js";
import { commandOf } from "../../../dist/runtime/kinds/mcp/program.js";
import { renderCommand } from "../../../dist/runtime/processes/render.js";
import { variablesOnly } from "../../../dist/runtime/templates/template.js";
import { writeProject } from "../../support/project.js";

const directory = writeProject();
const joined = (parts, options) => fc.array(fc.constantFrom(...parts), options).map((all) => all.join(""));
/** Each starts and ends with what no other text has, so that a half of one is found too. */
const secretOf = (signs) => joined([..."aZ7", ...signs], { maxLength: 5 }).map((middle) => `qq${middle}zz`);
const filling = (secret, forms) => fc.tuple(secret, fc.constantFrom(...forms)).map(([one, form]) => form(one));
const noise = joined(
  [..." ;=:@/\\\"'$#&é\n", "{{x}}", "${X}", "{a}", "--token", "-p", "-u", "password", "a://", "Bearer ", "b"],
  { maxLength: 6 },
);
const [anySecret, plainSecret] = [secretOf("@#/:+=%$"), secretOf("+=-")];

const value = fc.oneof(
  noise,
  filling(anySecret, [
    (secret) => `postgres://me:${secret}@db/shop`,
    (secret) => `root:${secret}@tcp(127.0.0.1)/db`,
    (secret) => `Server=db;Password=${secret};User Id=me`,
    (secret) => `host=db password=${secret} dbname=x`,
    (secret) => `API_KEY=${secret}`,
    (secret) => `Authorization: Bearer ${secret}`,
    (secret) => JSON.stringify({ a: [{ apiKey: secret }], db: `redis://:${secret}@db`, port: 1 }),
  ]),
);
const words = fc.oneof(
  value.map((word) => [word]),
  filling(anySecret, [
    (secret) => ["--token", secret],
    (secret) => [`--password=${secret}`],
    (secret) => ["--user", `me:${secret}`],
    (secret) => ["-u", "me", "-p", secret],
    (secret) => ["sh", "-c", `API_TOKEN='${secret}' node a.mjs`],
    (secret) => ["sh", "-c", `export API_TOKEN='${secret}'; exec node a.mjs`],
    (secret) => ["sh", "-c", `cd .. && node a.mjs --pat '${secret}'`],
  ]),
);
const program = fc.record({
  argv: fc.array(words, { maxLength: 4 }).map((all) => ["server", ...all.flat()]),
  env: fc.tuple(value, fc.oneof(anySecret, value)).map(([a, b]) => Object.entries({ A: a, DB_PASSWORD: b })),
});
const remote = fc.record({
  url: filling(plainSecret, [
    (secret) => `${origin}/mcp?api_key=${secret}&v=2`,
    (secret) => `${origin}/mcp?token=${encodeURIComponent(secret)}`,
    (secret) => `${origin}/s/a1b2c3d4e5f6a7b8${secret}/mcp`,
  ]),
  headers: fc
    .tuple(
      anySecret,
      fc.constantFrom("Bearer ", "Token ", ""),
      value.filter((text) => /^[!-~][ -~]*[!-~]$/.test(text)),
    )
    .map(([secret, scheme, other]) => Object.entries({ Authorization: scheme + secret, "X-Other": other })),
});

let received;
const listener = createServer((request, response) => {
  received = request;
  response.writeHead(400).end();
}).listen(0, "127.0.0.1");
await once(listener, "listening");
afterAll(() => listener.close());
const origin = `http://127.0.0.1:${listener.address().port}`;

/** What a program would be started with, or what arrives at the address. */
async function reached(project, env) {
  const opened = await openRegistry(project, { directory }, { env });
  const tool = opened.catalog.get(ASKING_TOOL);
  tool.loadExecutions?.();
  const [plan] = tool.executions;
  received = undefined;
  const refusal = plan.request && (await opened.inspectMcp(ASKING_TOOL, plan));
  await opened.registry.close();
  if (plan.request) {
    if (!received) return refusal;
    const { url, headers } = received;
    return {
      url: origin + url,
      headers: Object.entries({ Authorization: headers.authorization, "X-Other": headers["x-other"] }),
    };
  }
  const { argv, variables } = renderCommand(commandOf(plan), variablesOnly(env));
  return { argv, env: Object.entries(variables) };
}

test("the argv, env, address and headers come back as they were, and no credential is written", async () => {
  for (const server of fc.sample(fc.oneof(program, program, remote), {
    seed: 16,
    numRuns: 120,
  })) {
    const { settings, variables } = serviceOf(server, "s");
    const text = printService(settings);
    const label = `${JSON.stringify(server)}\n${text}`;
    expect(text, label).not.toMatch(/qq|zz/);
    const { project, diagnostics } = analyze(askingProject({ "definitions/s/_service.yaml": text }, "definitions/s"));
    expect(project, label + JSON.stringify(diagnostics.map(({ message }) => message))).toBeDefined();
    const env = Object.fromEntries(variables.map(({ name, value }) => [name, value]));
    expect(await reached(project, env), label).toEqual(server);
  }
});
