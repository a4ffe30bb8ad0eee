// The `mcp` key: how a server is reached.

import { hasSecretName } from "../../../../runtime/core/environment.js";
import type { McpPlan } from "../../../../runtime/plan/mcp.js";
import { entriesOf, entryOf, field, flagOf, isDamaged, itemsOf, type Node, textOf } from "../../../source/nodes.js";
import type { Draft } from "../../context/kind.js";
import { argumentsOf, isOwn, type Settings, type ToolContext, unlessEmpty } from "../../context/tool-context.js";
import { AS_LOCAL_TEXT, lowerEntries, lowerValue } from "../../values/value-tree.js";
import { checkProgram } from "../command/command.js";
import { confinementOf } from "../http/confinement.js";
import { lowerHttp } from "../http/request.js";

export const HTTP_SETTINGS = ["base_url", "auth", "headers", "params", "tls", "socket", "retry"];

type Server = Draft<Partial<McpPlan>>;

function lowerProgram(node: Node, settings: Settings, context: ToolContext): Server {
  for (const name of HTTP_SETTINGS) {
    const key = entryOf(settings, name)?.key;
    if (key && isOwn(key, settings))
      context.report(
        "conflicting_keys",
        key,
        `"${name}" applies only to a server with a "url".`,
        'Remove it. A program gets its credentials from "env".',
      );
  }
  const [words, cwd] = [itemsOf(field(node, "argv")), field(node, "cwd")];
  checkProgram(words, context);
  const variables = entriesOf(field(node, "env")).flatMap((entry) =>
    lowerEntries([entry], { ...AS_LOCAL_TEXT, credential: hasSecretName(entry.key.spelling) }, context),
  );
  return {
    plan: {
      argv: words.map((word) => lowerValue(word, AS_LOCAL_TEXT, context)),
      cwd: cwd && lowerValue(cwd, AS_LOCAL_TEXT, context),
      variables: unlessEmpty(variables),
      sandbox: flagOf(field(node, "sandbox")) ?? false,
    },
  };
}

function lowerAddress(node: Node, settings: Settings, context: ToolContext): Server {
  for (const { key } of ["argv", "env", "cwd", "sandbox"].flatMap((name) => entryOf(node, name) ?? []))
    context.report(
      "conflicting_keys",
      key,
      `"${key.spelling}" is for a server that is started here, and this one has a "url".`,
      "Remove one of the two.",
    );
  const entries = new Map([...settings.entries].filter(([name]) => HTTP_SETTINGS.includes(name)));
  const address = entryOf(node, "url");
  if (address) entries.set("url", address);
  const asked = { ...settings, entries };
  const { plan, url } = lowerHttp(asked, "", context);
  const request = { ...plan, method: "POST" };
  // A service that names the server means its credentials for it, wherever its `base_url` is.
  const isToolsOwn = address && isOwn(address.key, settings);
  return {
    plan: { request, login: request.login },
    finish: (secrets) =>
      isToolsOwn ? { request: { ...request, confinement: confinementOf(request, url, asked, secrets) } } : {},
  };
}

export function lowerServer(settings: Settings, context: ToolContext): Server {
  const { report, expressions } = context;
  const entry = entryOf(settings, "mcp");
  const node = entry?.value;
  if (!node || !(field(node, "url") || field(node, "argv"))) {
    if (!isDamaged(settings) && !isDamaged(node))
      report(
        "missing_key",
        entry?.key ?? settings.key,
        "This execution names no MCP server.",
        'Add "mcp: { argv: [...] }" or "mcp: { url: ... }", here or in _service.yaml.',
      );
    return { plan: {} };
  }
  const computed = expressions.length;
  const { plan, finish } = (field(node, "url") ? lowerAddress : lowerProgram)(node, settings, context);
  const [argument] = argumentsOf(plan);
  if (argument !== undefined || expressions.length > computed)
    report(
      "invalid_value",
      entry.key,
      `Calls share a server, so its settings cannot come from ${argument ? `the argument "${argument}"` : "an expression"}.`,
      "Write them out, or take them from a variable or the context.",
    );
  return { plan: { ...plan, protocol: textOf(field(node, "protocol")) }, finish };
}
