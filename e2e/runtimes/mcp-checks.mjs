// Tools of `type: mcp`: on stdio, on HTTP without a handshake, and on HTTP with sessions.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { fails, gives } from "./checks.mjs";
import { assertEnded, leavesNothing } from "./processes.mjs";

const answers =
  (server) =>
  async ({ call }) => {
    for (const note of ["é", "日本".repeat(20_000)]) gives(await call(`${server}_echo`, { note }), { note });
    fails(await call(`${server}_refuse`), "api_error", /No such shelf/);
  };

const isToldToCancel =
  (server) =>
  async ({ ask }) => {
    const { data: before } = await ask({ tool: `${server}_state` });
    fails(await ask({ tool: `${server}_stall`, cancelAfterMs: 300 }), "cancelled");
    await sleep(300);
    gives(await ask({ tool: `${server}_state` }), { id: before.id, calls: before.calls + 2, cancelled: 1 });
  };

export const MCP_CHECKS = {
  mcp: {
    "an MCP server on HTTP": answers("remote"),
    "an MCP server with sessions": answers("session"),
    "a call is cancelled in its session": isToldToCancel("session"),
    "each tenant has a session, a lost one is replaced, and close() ends them": async ({ another, api }) => {
      const agent = await another();
      const callsOf = async (tenant) => (await agent.ask({ tool: "session_state", context: { tenant } })).data?.calls;
      assert.deepEqual([await callsOf("a"), await callsOf("b"), await callsOf("a")], [1, 1, 2]);
      api.mcpSessions.clear();
      assert.deepEqual([await callsOf("a"), api.mcpSessions.size], [1, 1]);
      await agent.close();
      assert.equal(api.mcpSessions.size, 0);
    },
    "an MCP server refuses a wrong token": async ({ another }) => {
      const agent = await another({ SECRET: "another-secret" });
      fails(await agent.ask({ tool: "remote_echo" }), "http_error", /401/);
      await agent.close();
    },
  },
  programs: {
    "an MCP server on stdio": answers("program"),
    "a call is cancelled in its program": isToldToCancel("program"),
    "a program that crashes takes its child along, and is replaced": async ({ call }) => {
      const { data } = await call("program_family");
      fails(await call("program_crash"), "command_error", /status 3.*Out of ink/);
      await assertEnded(data.pids);
      assert.equal((await call("program_state")).data?.calls, 1);
    },
    "an MCP session does not hold the agent open": async ({ another }) => {
      const agent = await another();
      gives(await agent.call("session_echo"), {});
      await agent.leave();
    },
    ...leavesNothing("a sandboxed MCP server", async ({ call }) => gives(await call("confined_server"), "confined")),
    ...leavesNothing("an MCP server with its child", async ({ call }) =>
      assert.equal((await call("program_family")).data?.pids.length, 2),
    ),
  },
};
