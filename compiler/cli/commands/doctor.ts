import type { Reason, Warning } from "../../../runtime/core/api.js";
import { listNames } from "../../../runtime/core/names.js";
import { counted } from "../../../runtime/core/quantities.js";
import { weakSandbox } from "../../../runtime/kinds/command/offer.js";
import { addressProblem } from "../../../runtime/kinds/http/url.js";
import { explainTool } from "../../../runtime/offers/explanation.js";
import { listOffers } from "../../../runtime/offers/listing.js";
import type { Offer } from "../../../runtime/offers/offer.js";
import { missingProgram } from "../../../runtime/offers/probes.js";
import type { Scope } from "../../../runtime/offers/scope.js";
import { printable } from "../../diagnostics/render.js";
import { toolsInNoToolset } from "../../link/toolset-check.js";
import { type OpenProject, withProject } from "../open-project.js";
import type { RunOptions } from "../options.js";
import { painterFor, print, printJson } from "../terminal.js";

interface Finding extends Reason {
  /** An error keeps a selected tool from working. */
  severity: "error" | "warning";
  tools: string[];
}

/** What keeps the selected tools from being offered. Being left out of the selection is a choice, not a fault. */
async function availabilityFindings(scope: Scope, offers: Offer[]): Promise<Finding[]> {
  const { selection, host, env } = scope;
  const offered = new Set(offers.map(({ tool }) => tool.name));
  const findings: Finding[] = [];
  for (const name of [...host.catalog.graph.toolNames].sort()) {
    if (offered.has(name) || selection.whyDisabled(name).length > 0 || !selection.enables(name)) continue;
    for (const reason of (await explainTool(scope, name)).reasons) {
      findings.push({
        severity: ["hidden", "not_registered"].includes(reason.code) ? "warning" : "error",
        ...reason,
        tools: [name],
      });
    }
  }
  for (const offer of offers) {
    const { tool, execution } = offer;
    const missing = await missingProgram(scope, offer);
    if (missing) findings.push({ severity: "error", ...missing, tools: [tool.name] });
    const weak = execution.type === "command" && weakSandbox(tool.name, execution, host);
    if (weak) findings.push({ severity: "warning", ...weak, tools: [tool.name] });
    const hint = execution.type === "http" ? addressProblem(execution.url, env) : undefined;
    if (hint)
      findings.push({
        severity: "error",
        code: "invalid_variable",
        message: `${tool.name} has no valid address.`,
        hint,
        tools: [tool.name],
      });
  }
  return findings.filter(({ code }) => code !== "internal");
}

function layoutFindings({ scope: { selection, host }, warnings }: OpenProject): Finding[] {
  const { graph, sorted } = host.catalog;
  const finding = (code: string, message: string, hint: string, tools: string[] = []): Finding => ({
    severity: "warning",
    code,
    message,
    hint,
    tools,
  });
  const findings = toolsInNoToolset(
    graph,
    sorted.filter(({ internal }) => !internal).map(({ name }) => name),
  ).map((name) =>
    finding("tool_in_no_toolset", `${name} is in no toolset.`, 'Give it a "toolset", or list it in toolsets.yaml.', [
      name,
    ]),
  );
  const configured = graph.names().filter((name) => graph.plan(name).config);
  if (!selection.request.enabled && configured.length > 0) {
    findings.push(
      finding(
        "config_not_applied",
        `No toolset is selected, so the config of ${listNames(configured)} does not apply and nothing is pinned.`,
        "Select with --toolset or --platform (enabledToolsets or platform).",
      ),
    );
  }
  // With toolsets enabled by name, the runtime warns of this itself.
  for (const [disabled, setting] of selection.request.enabled ? [] : selection.request.disabledToolsets) {
    for (const tool of [...graph.members(disabled)].filter((member) => graph.removes(disabled, member))) {
      const others = graph.holdersOf(tool).filter((other) => !selection.request.disabledToolsets.has(other));
      if (others.length > 0)
        findings.push(
          finding(
            "disabled_collateral",
            `Disabling toolset "${disabled}" also takes ${tool} from ${listNames(others)}.`,
            `To keep it, remove "${disabled}" from ${setting}.`,
            [tool],
          ),
        );
    }
  }
  const compileWarnings = warnings.filter(({ code }) => code !== "tool_in_no_toolset").length;
  if (compileWarnings > 0)
    findings.push(
      finding(
        "compile_warnings",
        `The definitions have ${counted(compileWarnings, "warning")}.`,
        'Run "hermes-compile check" to see them.',
      ),
    );
  return findings;
}

/** One missing token is one finding, however many tools need it. */
function grouped(findings: Finding[]): Finding[] {
  const groups = new Map<string, Finding>();
  for (const finding of findings) {
    const key = finding.tools.reduce(
      (text, tool) => text.replace(tool, ""),
      `${finding.code} ${finding.message} ${finding.hint}`.slice(finding.code.length),
    );
    const group = groups.get(key);
    if (group) group.tools.push(...finding.tools);
    else groups.set(key, finding);
  }
  return [...groups.values()];
}

export function doctor(flags: RunOptions): Promise<number> {
  const heard: Warning[] = [];
  return withProject(flags, { onWarning: (warning) => heard.push(warning) }, async (opened) => {
    const offers = await listOffers(opened.scope);
    const availability = await availabilityFindings(opened.scope, offers);
    const warned = heard.map(
      ({ code, message, tool }): Finding => ({
        severity: "warning",
        code,
        message,
        hint: "",
        tools: tool ? [tool] : [],
      }),
    );
    const findings = grouped([...availability, ...warned, ...layoutFindings(opened)]);
    const errors = findings.filter(({ severity }) => severity === "error").length;
    if (flags.json) printJson({ offered: offers.map(({ tool }) => tool.name), findings });
    else {
      const paint = painterFor(process.stdout);
      for (const { severity, message, hint, tools } of findings) {
        const lines = [message, tools.length > 1 && `The same goes for ${tools.slice(1).join(", ")}.`, hint].filter(
          Boolean,
        );
        print(`${paint(severity, severity)}: ${printable(lines.join("\n  "))}\n`);
      }
      const verdict =
        findings.length === 0
          ? "No problems"
          : `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}`;
      print(`${offers.length} of ${counted(opened.scope.host.catalog.sorted.length, "tool")} offered. ${verdict}.`);
    }
    return errors > 0 ? 1 : 0;
  });
}
