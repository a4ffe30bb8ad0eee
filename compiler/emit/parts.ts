// What a generated module must import for its tools, and what those need of a platform.

import { signInOf } from "../../runtime/plan/http.js";
import type { ExecutionPlan, ExpressionPlan, Need, OutputPlan, ToolPlan } from "../../runtime/plan/project.js";
import { requestOf } from "../../runtime/plan/uses.js";
import type { PartName } from "../lower/context/kind.js";
import { needsOwnConnections } from "../lower/kinds/http/connection.js";
import { expressionsOf, kindOf } from "../lower/kinds/table.js";

const READERS: Record<NonNullable<OutputPlan["format"]>, PartName[]> = {
  json: [],
  text: [],
  binary: [],
  ndjson: ["ndjsonReader"],
  sse: ["sseReader"],
  xml: ["xmlReader"],
  html: ["htmlReader"],
  csv: ["csvReader"],
  yaml: ["yamlReader"],
};

const AUTH_PARTS: Record<string, PartName[]> = {
  aws_sigv4: ["sigv4Signer"],
  session: ["sessionAuth"],
  jwt: ["jwtAuth"],
};

/** Only the interpreter gives the message of `$error` and `$assert`. */
const partOfExpression = ({ lowered, jsonata }: ExpressionPlan): PartName =>
  lowered === undefined || /\$(?:error|assert)\b/.test(jsonata) ? "jsonataInterpreter" : "jsonataFallback";

function partsOfExecution(execution: ExecutionPlan): PartName[] {
  const format = execution.output?.format;
  const request = requestOf(execution);
  return [
    ...kindOf(execution).parts(execution),
    ...(AUTH_PARTS[request?.auth?.type ?? ""] ?? []),
    ...(request?.tls || request?.socket ? (["connectionSettings"] as const) : []),
    ...(request && signInOf(request) ? (["userSignIn"] as const) : []),
    ...(format ? READERS[format] : []),
    ...(execution.output?.as || execution.output?.keep ? (["tablesAndTails"] as const) : []),
    ...expressionsOf(execution).flatMap(([, plan]) => (plan ? [partOfExpression(plan)] : [])),
  ];
}

export function partsOf(tools: readonly ToolPlan[]): PartName[] {
  const executions = tools.flatMap(({ executions, checks = [] }) => [
    ...executions,
    ...checks.flatMap((check) => ("request" in check ? [check.request] : [])),
  ]);
  const used = new Set(executions.flatMap(partsOfExecution));
  if (tools.some(({ keys }) => keys)) used.add("keyFiles");
  if (used.has("htmlReader")) used.delete("detectedHtmlReader");
  if (used.has("jsonataInterpreter")) used.delete("jsonataFallback");
  return [...used].sort();
}

export function needsOf(execution: ExecutionPlan): Need[] {
  const request = requestOf(execution);
  const isInterpreted = expressionsOf(execution).some(([, plan]) => plan && plan.lowered === undefined);
  return [
    ...(isInterpreted ? (["interpreter"] as const) : []),
    ...(request && needsOwnConnections(request) ? (["connections"] as const) : []),
    ...(execution.output?.format === "html" ? (["html"] as const) : []),
  ];
}
