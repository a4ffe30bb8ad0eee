import type { Reason, Warning } from "../../../runtime/core/api.js";
import { listNames } from "../../../runtime/core/names.js";
import { counted } from "../../../runtime/core/quantities.js";
import type { OpenRegistry } from "../../../runtime/tooling/index.js";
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

type Examined = Awaited<ReturnType<OpenRegistry["examineOffers"]>>[number];

/** What keeps the selected tools from being offered. Being left out of the selection is a choice, not a fault. */
async function availabilityFindings(opened: OpenRegistry, offers: Examined[]): Promise<Finding[]> {
  const { selection, catalog } = opened;
  const offered = new Set(offers.map(({ name }) => name));
  const findings: Finding[] = [];
  for (const name of [...catalog.graph.toolNames].sort()) {
    if (offered.has(name) || selection.whyDisabled(name).length > 0 || !selection.enables(name)) continue;
    for (const reason of (await opened.registry.explain(name)).reasons) {
      findings.push({
        severity: ["hidden", "not_registered"].includes(reason.code) ? "warning" : "error",
        ...reason,
        tools: [name],
      });
    }
  }
  for (const { name, faults } of offers) findings.push(...faults.map((fault) => ({ ...fault, tools: [name] })));
  return findings.filter(({ code }) => code !== "internal");
}

function layoutFindings({ opened: { selection, catalog }, warnings }: OpenProject): Finding[] {
  const { graph, sorted } = catalog;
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
  return withProject(flags, { onWarning: (warning) => heard.push(warning) }, async (project) => {
    const offers = await project.opened.examineOffers();
    const availability = await availabilityFindings(project.opened, offers);
    const warned = heard.map(
      ({ code, message, tool }): Finding => ({
        severity: "warning",
        code,
        message,
        hint: "",
        tools: tool ? [tool] : [],
      }),
    );
    const findings = grouped([...availability, ...warned, ...layoutFindings(project)]);
    const errors = findings.filter(({ severity }) => severity === "error").length;
    if (flags.json) printJson({ offered: offers.map(({ name }) => name), findings });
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
      print(`${offers.length} of ${counted(project.opened.catalog.sorted.length, "tool")} offered. ${verdict}.`);
    }
    return errors > 0 ? 1 : 0;
  });
}
