import fc from "fast-check";
import { expect, test } from "vitest";
import { registryOf } from "../../../support/project.js";
import { startServer } from "../../../support/server.js";

const CASES = 1500;
const AT_ONCE = 50;
const METHODS = ["GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE"];
const WRITES = new Set(METHODS.slice(3));
const SHAPES = ["plain", "keyed", "step"];

/** What a server may do with a request. `applies` is whether a write takes effect first, and may go either way. */
const move = fc.oneof(
  { weight: 2, arbitrary: fc.record({ status: fc.constantFrom(200, 201, 204), applies: fc.constant(true) }) },
  { weight: 2, arbitrary: fc.record({ status: fc.constantFrom(300, 304, 400, 401, 404, 405, 408, 409, 429, 501) }) },
  { weight: 2, arbitrary: fc.record({ status: fc.constantFrom(500, 502, 503, 504), applies: fc.boolean() }) },
  {
    weight: 3,
    arbitrary: fc.record({ fault: fc.constantFrom("reset", "reset", "cut", "stall"), applies: fc.boolean() }),
  },
  {
    weight: 4,
    arbitrary: fc.record({
      status: fc.constantFrom(301, 302, 303, 307, 308),
      to: fc.constantFrom("slash", "other path", "other host", "nowhere"),
      applies: fc.boolean(),
    }),
  },
);
const scenario = fc.record({
  method: fc.constantFrom(...METHODS),
  shape: fc.constantFrom(...SHAPES),
  moves: fc.array(move, { minLength: 1, maxLength: 6 }),
});

/** A redirect follows a change only where HTTP, or the custom of forms, lets it mean that. */
function takesEffect({ status, to, applies }, method) {
  if (!to) return applies === true;
  if (status === 303) return true;
  return status === 302 && method === "POST" && (to === "other path" || (to === "nowhere" && applies));
}

test("through any faults, an applied write is never called not applied, and an unapplied one never done", async () => {
  const cases = fc.sample(scenario, { seed: 20_261_225, numRuns: CASES }).map((drawn) => ({
    ...drawn,
    seen: 0,
    applied: 0,
    keys: new Set(),
  }));
  const origins = [];
  const serve = ({ method, path, headers }, response) => {
    const played = cases[Number(path.split("/")[1])];
    const next = played.moves[played.seen++] ?? { status: 200, applies: true };
    const key = headers["idempotency-key"];
    if (WRITES.has(method) && takesEffect(next, method) && !played.keys.has(key)) {
      played.applied++;
      if (key) played.keys.add(key);
    }
    if (next.fault === "cut")
      return void response
        .writeHead(next.applies ? 200 : 500, { "content-length": 99 })
        .write("[", () => response.destroy());
    if (next.fault) return next.fault === "stall" ? { hang: true } : { reset: true };
    const location = {
      slash: path.endsWith("/") ? path.slice(0, -1) : `${path}/`,
      "other path": `${path.replace(/\/$/, "")}/next`,
      "other host": origins.find((origin) => !origin.endsWith(headers.host)) + path,
    }[next.to];
    return { status: next.status, headers: location && { location }, json: 1 };
  };
  for (const { url } of [await startServer(serve), await startServer(serve)]) origins.push(url);

  const parameters = { id: { type: "integer", required: true } };
  const tools = METHODS.flatMap((method) => {
    const execution = { method, url: "${API}/{{id}}", timeout: "600ms", retry: { backoff: "1ms" } };
    const keyed = { ...execution, retry: { backoff: "1ms", idempotency_key: "Idempotency-Key" } };
    const steps = [{ id: "only", tool: `plain_${method}`, args: { id: "{{id}}" } }];
    return [
      { name: `plain_${method}`, parameters, execution },
      { name: `keyed_${method}`, parameters, execution: keyed },
      { name: `step_${method}`, parameters, execution: { type: "steps", steps, timeout: "500ms" } },
    ];
  });
  const registry = await registryOf(tools, { env: { API: origins[0] } });

  const queue = [...cases.entries()];
  const work = async () => {
    for (let entry = queue.pop(); entry; entry = queue.pop()) {
      const [id, played] = entry;
      played.result = await registry.call(`${played.shape}_${played.method}`, { id });
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));

  const verdicts = new Set();
  for (const { method, shape, moves, applied, result } of cases) {
    const { code, message = "", retryable } = result.error ?? {};
    const isDone = result.ok || /do not repeat/.test(message);
    const verdict = isDone ? "done" : /may have been applied/.test(message) ? "in doubt" : "not applied";
    const story = JSON.stringify({ method, shape, moves, applied, result });
    verdicts.add(`${method} ${verdict}`);
    if (code === "outcome_unknown") expect(verdict, story).toBe("in doubt");
    if (!WRITES.has(method)) expect(message, story).not.toMatch(/applied|accepted|written/);
    else if (verdict === "done") expect(applied, story).toBeGreaterThan(0);
    else if (verdict === "not applied") expect(applied, story).toBe(0);
    if (retryable) expect(verdict, story).toBe("not applied");
    if (/Nothing was written/.test(message)) expect(verdict, story).toBe("not applied");
    if (method === "POST" || method === "PATCH") expect(applied, story).toBeLessThanOrEqual(1);
  }
  for (const method of WRITES)
    for (const verdict of ["done", "in doubt", "not applied"]) expect(verdicts).toContain(`${method} ${verdict}`);
});
