// Usage: npm run bench [-- MEASURE...]. docs/performance.md describes each measure.
import { availableParallelism, cpus } from "node:os";
import { startChild } from "./support.mjs";

const MEASURES = {
  calls: async () => (await import("./measures/calls.mjs")).measureCalls,
  transforms: async () => (await import("./measures/transforms.mjs")).measureTransforms,
  loops: async () => (await import("./measures/loops.mjs")).measureLoops,
  startup: async () => (await import("./measures/startup.mjs")).measureStartup,
  build: async () => (await import("./measures/build.mjs")).measureBuild,
  watch: async () => (await import("./measures/watch.mjs")).measureWatch,
  heap: async () => (await import("./measures/heap.mjs")).measureHeap,
  serve: async () => (await import("./measures/serve.mjs")).measureServe,
  "serve-stdio": async () => (await import("./measures/serve-requests.mjs")).measureRequests("stdio"),
  "serve-http": async () => (await import("./measures/serve-requests.mjs")).measureRequests("HTTP"),
  views: async () => (await import("./measures/views.mjs")).measureViews,
  "views-http": async () => (await import("./measures/views.mjs")).measureServedViews,
  identity: async () => (await import("./measures/identity.mjs")).measureIdentity,
  bundle: async () => (await import("./measures/bundle.mjs")).measureBundle,
  sql: async () => (await import("./measures/sql.mjs")).measureSql,
  upstream: async () => (await import("./measures/upstream.mjs")).measureUpstream,
  search: async () => (await import("./measures/search.mjs")).measureSearch,
  import: async () => (await import("./measures/import.mjs")).measureImport,
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MEASURES);
const unknown = chosen.find((name) => !Object.hasOwn(MEASURES, name));
if (unknown) {
  console.error(`Unknown measure "${unknown}". There are: ${Object.keys(MEASURES).join(", ")}.`);
  process.exit(2);
}

const figure = (value) => (value >= 100 ? String(Math.round(value)) : value.toPrecision(3));
const verdict = (name, ratio, target, met) =>
  console.log(`  ${met ? "met   " : "MISSED"}  ${name}: ${figure(ratio)} (target ${target})`);
const report = {
  figures: (title, values, unit) =>
    console.log(
      `\n${title}\n  ${Object.entries(values)
        .map(([name, value]) => `${name} ${figure(value)} ${unit}`)
        .join(", ")}`,
    ),
  atMost: (name, ratio, limit) => verdict(name, ratio, `at most ${Number(limit.toFixed(2))}`, ratio <= limit),
  atLeast: (name, ratio, limit) => verdict(name, ratio, `at least ${limit}`, ratio >= limit),
};

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model}`);
const server = await startChild("api-server.mjs", []);
for (const name of chosen) await (await MEASURES[name]())(server.greeting, report);
server.stop();
