import { tool } from "@langchain/core/tools";
import { convertToOpenAITool } from "@langchain/core/utils/function_calling";
import { z } from "zod";

const { defineTools } = await import(process.env.TOOLS_MODULE);

async function send(method, path, args) {
  const [query, body] = method === "GET" ? [`?${new URLSearchParams(args)}`] : ["", JSON.stringify(args)];
  const headers = { authorization: `Bearer ${process.env.API_TOKEN}`, "content-type": "application/json" };
  const response = await fetch(process.env.API_URL + path + query, { method, headers, body });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return response.json();
}

export const list = defineTools(tool, z, send).map((entry) => convertToOpenAITool(entry));
