import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    // Many tests wait for a child process or a timer, so no core is kept free.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The built package and generated modules are loaded by Node itself, as they are for a user.
    server: { deps: { external: [/\/dist\//, /\/hermes-test-[^/]*\//] } },
  },
});
