import { tool } from "@langchain/core/tools";
import { z } from "zod";
import { PROJECTIONS } from "../workload.mjs";

const SCHEMAS = {
  get_user: () => z.object({ id: z.string().describe("The user's id") }),
  search_issues: () =>
    z.object({
      query: z.string().describe("Words to look for"),
      limit: z.number().int().min(1).max(100).default(20).describe("The most results"),
      state: z.enum(["open", "closed"]).optional().describe("Only issues in this state"),
    }),
};

export function open(tools) {
  const { API_URL, API_TOKEN } = process.env;
  const define = ({ name, description, kind, path }) =>
    tool(
      async (args) => {
        const rest = kind === "get_user" ? `/${encodeURIComponent(args.id)}` : `?${new URLSearchParams(args)}`;
        const response = await fetch(API_URL + path + rest, { headers: { authorization: `Bearer ${API_TOKEN}` } });
        if (!response.ok) throw new Error(`HTTP ${response.status}`);
        return JSON.stringify(PROJECTIONS[kind](await response.json()));
      },
      { name, description, schema: SCHEMAS[kind]() },
    );
  const byName = new Map(tools.map((entry) => [entry.name, define(entry)]));
  return {
    call: (name, text) => byName.get(name).invoke(JSON.parse(text)),
  };
}
