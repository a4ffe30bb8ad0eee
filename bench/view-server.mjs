// serveHttp over one registry, or over a new view for each request.
import { CASES, openRegistry } from "./view-cases.mjs";

const [mode, , port] = process.argv.slice(2);
const { serveHttp } = await import("../dist/bundle/mcp.js");
const registry = await openRegistry(true);
let request = 0;
await serveHttp(mode === "views" ? () => registry.select(CASES.overrides.view(request++)) : registry, {
  port: Number(port),
});
