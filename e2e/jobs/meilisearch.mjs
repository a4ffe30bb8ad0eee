// Waits and loops on a real Meilisearch, with YAML alone.
// Needs a built package, and meilisearch on PATH.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { freePort } from "../replicas.mjs";
import { buildScratch, runCommand, scratch, start, writeScratch } from "../scratch.mjs";
import { check, runAndReport } from "../tally.mjs";

const KEY = randomUUID();

const PROJECT = {
  "definitions/_service.yaml": `
base_url: \${MEILI_URL}
toolset: search
auth: { type: bearer, token: "\${MEILI_KEY}" }
`,
  "definitions/requests.yaml": `
name: send_documents
description: Start to add documents.
internal: true
parameters:
  index: { type: string, required: true }
  documents: { type: array, items: { type: object }, required: true }
execution: { method: POST, url: "/indexes/{{index}}/documents", body: "{{documents}}" }
---
name: create_index
description: Start to create an index.
internal: true
parameters:
  uid: { type: string, required: true }
execution: { method: POST, url: /indexes, body: { uid: "{{uid}}" } }
---
name: get_task
description: Read a task.
parameters:
  uid: { type: integer, required: true }
execution: { url: "/tasks/{{uid}}" }
---
name: list_indexes
description: List the indexes.
execution: { url: /indexes }
output: { transform: results.uid, list: true }
---
name: get_stats
description: Read the statistics of an index.
parameters:
  index: { type: string, required: true }
execution: { url: "/indexes/{{index}}/stats" }
output: { transform: '{ "index": $args.index, "documents": numberOfDocuments }' }
`,
  "definitions/jobs.yaml": `
name: add_documents
description: Add documents, wait until they can be found, and give the size of each index.
parameters:
  index: { type: string, required: true }
  documents: { type: array, items: { type: object }, required: true }
execution:
  type: steps
  timeout: 2m
  steps:
    - { id: sent, tool: send_documents, args: { index: "{{index}}", documents: "{{documents}}" } }
    - { id: task, tool: get_task, args: { uid: "{{steps.sent.taskUid}}" }, until: finishedAt, every: 20ms }
    - { id: names, tool: list_indexes }
    - { id: stats, tool: get_stats, for_each: steps.names, args: { index: "{{item}}" } }
output:
  error_when: task.status != "succeeded"
  error_message: task.error.message
  transform: '{ "added": task.details.indexedDocuments, "indexes": stats }'
tests:
  - args: { index: tested, documents: [{ id: 1 }] }
    response:
      - body: { taskUid: 0 }
      - body: { status: processing, finishedAt: null }
      - body: { status: succeeded, finishedAt: "2024-01-01T00:00:00Z", details: { indexedDocuments: 1 } }
      - body: { results: [{ uid: tested }] }
      - body: { numberOfDocuments: 1 }
    expect: { added: 1, indexes: [{ index: tested, documents: 1 }] }
---
name: create_indexes
description: Create indexes, and wait for each.
parameters:
  names: { type: array, items: { type: string }, required: true }
execution:
  type: steps
  steps:
    - { id: made, tool: create_index, for_each: args.names, args: { uid: "{{item}}" } }
    - { id: tasks, tool: get_task, for_each: steps.made.taskUid, args: { uid: "{{item}}" }, until: finishedAt, every: 20ms }
output: { transform: tasks.status, list: true }
---
name: some_stats
description: Give the size of each of these indexes.
parameters:
  names: { type: array, items: { type: string }, required: true }
execution:
  type: steps
  steps:
    - { id: stats, tool: get_stats, for_each: args.names, args: { index: "{{item}}" }, on_error: continue }
---
name: wait_in_vain
description: Create an index, and wait for a state that never comes.
execution:
  type: steps
  timeout: 2s
  steps:
    - { id: made, tool: create_index, args: { uid: vain } }
    - { id: task, tool: get_task, args: { uid: "{{steps.made.taskUid}}" }, until: 'status = "canceled"', every: 100ms }
`,
};

async function startMeilisearch() {
  const address = `127.0.0.1:${await freePort()}`;
  const args = ["--no-analytics", "--http-addr", address, "--db-path", join(scratch, "data"), "--master-key", KEY];
  await start("meilisearch", args, { ready: /Server listening on/ });
  const url = `http://${address}`;
  // It says that it listens a moment before it does.
  for (let tries = 0; !(await fetch(`${url}/health`).catch(() => undefined))?.ok; tries++) {
    assert.ok(tries < 300, "Meilisearch never answered.");
    await sleep(100);
  }
  return url;
}

await runAndReport("meilisearch", async () => {
  const url = await startMeilisearch();
  writeScratch(PROJECT);
  await buildScratch("registry.mjs");
  const { createRegistry } = await import(pathToFileURL(join(scratch, "registry.mjs")).href);
  const registry = createRegistry({ env: { MEILI_URL: url, MEILI_KEY: KEY } });
  const ask = async (path) => (await fetch(url + path, { headers: { authorization: `Bearer ${KEY}` } })).json();
  const documents = (count) => Array.from({ length: count }, (_, id) => ({ id, title: `Title number ${id}` }));

  await check("documents are added once, and are there when the call ends", async () => {
    const result = await registry.call("add_documents", { index: "books", documents: documents(5_000) });
    assert.deepEqual(result, { ok: true, data: { added: 5_000, indexes: [{ index: "books", documents: 5_000 }] } });
    assert.equal((await ask("/indexes/books/documents/4999")).title, "Title number 4999");
    assert.equal((await ask("/tasks")).total, 1);
  });

  await check("each of several tasks is waited for", async () => {
    const { data } = await registry.call("create_indexes", { names: ["maps", "books", "songs"] });
    assert.deepEqual(data, ["succeeded", "failed", "succeeded"]);
  });

  await check("the statistics of each index come in order", async () => {
    const { data } = await registry.call("add_documents", { index: "films", documents: documents(3) });
    const sizes = Object.entries({ books: 5_000, films: 3, maps: 0, songs: 0 });
    assert.deepEqual(
      data.indexes,
      sizes.map(([index, documents]) => ({ index, documents })),
    );
  });

  await check("a task that fails gives the server's reason", async () => {
    const { error } = await registry.call("add_documents", { index: "books", documents: [{ title: "No id" }] });
    assert.equal(error.code, "api_error");
    assert.match(error.message, /Document doesn't have a `id` attribute/);
  });

  await check("a missing index is data, beside the others", async () => {
    const { data } = await registry.call("some_stats", { names: ["films", "missing", "maps"] });
    assert.deepEqual(
      data.map((each) => each.code ?? each.documents),
      [3, "http_error", 0],
    );
  });

  await check("a failed loop names the writes that the server has", async () => {
    const { total } = await ask("/tasks");
    const { error } = await registry.call("create_indexes", { names: ["first", "not valid!", "third"] });
    assert.match(error.message, /Written: 1 \("first"\)\. Not written: 2 \("not valid!"\)\. Not tried: 3 \("third"\)/);
    const tasks = await ask("/tasks");
    assert.deepEqual([tasks.total, tasks.results[0].indexUid], [total + 1, "first"]);
  });

  await check("a wait that times out names its task", async () => {
    const { error } = await registry.call("wait_in_vain");
    assert.deepEqual([error.code, error.retryable], ["timeout", false]);
    const [task] = (await ask("/tasks?indexUids=vain")).results;
    assert.ok(error.message.includes(`"taskUid":${task.uid},`), error.message);
    assert.match(error.message, /The last result was .*"indexUid":"vain"/);
  });

  await check("the job's YAML test passes offline", async () => assert.match(await runCommand(["test"]), /1 passed/));
  await registry.close();
});
