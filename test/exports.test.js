import { expect, test } from "vitest";
import { listen, send } from "./support/mcp.js";
import { httpTool } from "./support/runtime.js";

test.each(["10.0", "2.50", "12345678901234567891"])(
  "a generated registry takes %s through the MCP export",
  async (n) => {
    const parameters = { n: { type: "number", required: true } };
    const { api, registry } = await httpTool({ parameters, execution: { params: { n: "{{n}}" } } });
    const { url } = await listen(registry);
    const body = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"t","arguments":{"n":${n}}}}`;
    expect((await send(url, { body })).result.isError).toBeFalsy();
    expect(api.requests[0].query.get("n")).toBe(n.includes(".") ? String(Number(n)) : n);
  },
);
