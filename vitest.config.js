import { defineConfig } from "vitest/config";

/** They start sandboxes, run into real limits of time, memory and disk, or install and copy the whole product. */
const SLOW = [
  "package",
  "stock",
  "compiler/cli/{add,interrupted-writes,local-tools}",
  "compiler/project/mutation",
  "compiler/source/limits",
  "runtime/jsonata/{large-sorts,transform-limits}",
  "runtime/kinds/command/{bubblewrap,everyday-commands,git-in-sandbox,git-tools,other-sandboxes,process-trees,scripts}",
  "runtime/kinds/http/faults",
  "runtime/kinds/mcp/processes",
  "runtime/local/file-lock",
  "runtime/platform/open-files",
  "runtime/tokens/token-store",
].map((name) => `test/${name}.test.js`);

export default defineConfig({
  test: {
    projects: [
      { extends: true, test: { name: "main", include: ["test/**/*.test.js"], exclude: SLOW } },
      { extends: true, test: { name: "slow", include: SLOW } },
    ],
    // Many tests wait for a child process or a timer, so no core is kept free.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The built package and generated modules are loaded by Node itself, as they are for a user.
    server: { deps: { external: [/\/dist\//, /\/hermes-test-[^/]*\//] } },
  },
});
