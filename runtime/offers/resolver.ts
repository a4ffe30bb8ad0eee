import type { Face, Offer } from "../catalog/offer.js";
import { aliasOf, type Execution, type Tool } from "../catalog/tool.js";
import type { Host } from "../context/host.js";
import type { Environment, Reason, SchemaOverride } from "../core/api.js";
import { missingVariables, readVariable } from "../core/environment.js";
import { getOwn } from "../core/json/value.js";
import { toolsUsedBy } from "../plan/uses.js";
import { lackReason } from "../platform/lacks.js";
import { IS_WEB } from "../platform/process.js";
import { lazyNames } from "./lazy-names.js";
import { makeOffer, throughAlias } from "./make-offer.js";
import { applyCodeOverride, applyPlannedOverrides } from "./overrides.js";
import { PROBE_CACHE, type ProbeResult } from "./probe-cache.js";
import { probesOf } from "./probes.js";
import {
  cycleReason,
  dependencyReason,
  internalReason,
  missingVariablesReason,
  notRegisteredReason,
} from "./reasons.js";
import type { Scope } from "./scope.js";
import type { Selection } from "./selection/selection.js";

/** An offer, or everything that stands in its way. */
export type Verdict = Offer | Reason[];

const MOST_REMEMBERED_VARIABLES = 32;
const STILL_PROBING: Reason = { code: "probing", message: "", hint: "" };

/** Probe results for one listing or call, kept so that even an uncached probe runs only once in it. */
interface Findings {
  results?: Map<string, ProbeResult>;
  pending: Promise<unknown>[];
  /** The variables that tools require, if the caller has just read them. */
  variables?: Environment;
}

function unmetNeed({ name }: Tool, execution: Execution, { options }: Host): Reason | undefined {
  const needs = "needs" in execution ? execution.needs : undefined;
  const unmet = needs?.find((need) => need === "files" || !options.allowUnboundedWork);
  return unmet && lackReason(name, unmet);
}

function requirementsOf(execution: Execution): readonly string[] | undefined {
  return "requires" in execution ? execution.requires : undefined;
}

/**
 * Decides which tools are offered, for listings, calls and explanations alike. It never waits: it notes the
 * probes that it lacks, and `resolve` runs it again when they are in.
 */
export class Resolver {
  readonly #scope: Scope;
  readonly #selection: Selection;
  readonly #findings: Findings;
  readonly #present: string[] = [];
  #availableNames?: readonly string[];
  #isListing = false;
  #parent?: Resolver;
  /** The tools whose scripts' tools are being resolved, which may name each other. */
  #scripting?: Set<string>;
  #usedVerdicts?: Map<string, Verdict>;
  #usedAvailability?: Map<string, boolean>;

  constructor(scope: Scope, findings: Findings, selection = scope.selection) {
    this.#scope = scope;
    this.#findings = findings;
    this.#selection = selection;
  }

  /** `indirect` is for a tool that another one uses: it must not be disabled, but need not be enabled. */
  verdict(tool: Tool, indirect = false): Verdict {
    const reasons = this.#obstacles(tool, indirect);
    if (reasons.length > 0) return reasons;
    const execution = this.#executionOf(tool);
    const { needs, may } = toolsUsedBy(execution);
    const used = needs.map((name) => this.#used(tool, name));
    const broken = used.find(Array.isArray);
    if (broken) return broken;
    const alias = aliasOf(tool);
    const target = alias && (used[0] as Offer);
    if (target?.tool.internal) return [dependencyReason(tool.name, target.tool.name, internalReason(target.tool.name))];

    const base = target
      ? { ...target, description: alias?.description ?? target.description }
      : this.#plannedFace(tool);
    if ("code" in base) return [base];
    const own = makeOffer(tool, execution, this.#withCodeOverrides(tool, base), this.#selection.config());
    const offer = alias && target && !("code" in own) ? throughAlias(own, alias, target) : own;
    if ("code" in offer) return [offer];
    const { host } = this.#scope;
    const asked = used.some((other) => (other as Offer).confirm) ? { ...offer, confirm: true } : offer;
    if (used.length > 0) asked.used = used as Offer[];
    if (host.contextGate) asked.needsContext = host.contextGate.needsOf(asked, used as Offer[]);
    const adjusted = host.kindOf(execution).adjustOffer?.(asked, execution, host, () => this.#scriptOffers(tool, may));
    return adjusted && "code" in adjusted ? [adjusted] : (adjusted ?? asked);
  }

  everyVerdict(): Verdict[] {
    this.#isListing = true;
    return this.#scope.host.catalog.sorted.map((tool) => this.verdict(tool));
  }

  /** Of the tools that a script may call, those on offer. */
  #scriptOffers(tool: Tool, tools: readonly string[]): Offer[] {
    const { catalog } = this.#scope.host;
    this.#scripting ??= new Set();
    this.#scripting.add(tool.name);
    const verdicts = tools.map((name) => {
      const other = this.#scripting?.has(name) ? undefined : catalog.get(name);
      return other ? this.verdict(other) : [];
    });
    this.#scripting.delete(tool.name);
    return verdicts.filter((verdict): verdict is Offer => !Array.isArray(verdict));
  }

  #hasAll(names: readonly string[] | undefined): boolean {
    if (names === undefined) return true;
    for (const name of names) {
      // Reading `process.env` is slow, and the tools of a service all ask for the same.
      if (this.#present.includes(name)) continue;
      if (readVariable(this.#findings.variables ?? this.#scope.env, name) === undefined) return false;
      if (this.#present.length < MOST_REMEMBERED_VARIABLES) this.#present.push(name);
    }
    return true;
  }

  /** The first that can run or, if none can, the first. */
  #executionOf({ executions }: Tool): Execution {
    return ((executions.length > 1 && executions.find((candidate) => this.#hasAll(requirementsOf(candidate)))) ||
      executions[0]) as Execution;
  }

  #missingVariables({ name, requires, executions }: Tool): Reason {
    const { env } = this.#scope;
    const common = missingVariables(env, requires);
    const alternatives = executions.map((execution) => missingVariables(env, requirementsOf(execution)));
    const runnable = alternatives.some((missing) => missing.length === 0);
    return missingVariablesReason(
      name,
      runnable ? [common] : alternatives.map((missing) => [...new Set([...missing, ...common])]),
      this.#scope.host,
    );
  }

  /** What keeps a tool from being selected and passing its checks. */
  #obstacles(tool: Tool, indirect: boolean): Reason[] {
    if (tool.internal && !indirect) return [internalReason(tool.name)];
    const reasons = this.#selection.whyDisabled(tool.name);
    if (tool.bases) reasons.push(...this.#lostBases(tool.name, tool.bases));
    if (!indirect) this.#selection.whyNotEnabled(tool.name, reasons);
    const execution = this.#executionOf(tool);
    const { host, env } = this.#scope;
    const kind = host.kindOf(execution);
    if (!this.#hasAll(tool.requires) || !this.#hasAll(requirementsOf(execution)))
      reasons.push(this.#missingVariables(tool));
    const conflict = kind.obstacle?.(execution, { tool, host, env }) ?? (IS_WEB && unmetNeed(tool, execution, host));
    if (conflict) reasons.push(conflict);
    const hasProbes = tool.checks || tool.codeCheck || host.options.checks || kind.probes;
    if (reasons.length > 0 || !hasProbes) return reasons;
    // A check would only fail to log in, and hide the cause, which is reported with the tools that this one uses.
    const lacksLogin = "login" in execution && execution.login && Array.isArray(this.#used(tool, execution.login));
    return lacksLogin ? reasons : this.#failedProbes(tool);
  }

  /** A base need not be enabled, but whoever takes it away must not find it back under another name. */
  #lostBases(name: string, bases: readonly string[]): Reason[] {
    return bases.flatMap((base) => {
      const causes = this.#scope.host.catalog.get(base)
        ? this.#selection.whyDisabled(base)
        : [notRegisteredReason(base)];
      return causes.map((cause) => dependencyReason(name, base, cause, "extends"));
    });
  }

  #failedProbes(tool: Tool): Reason[] {
    const reasons: Reason[] = [];
    for (const probe of probesOf(this.#scope, tool, this.#executionOf(tool))) {
      this.#findings.results ??= new Map();
      const { results, pending } = this.#findings;
      const result = results.get(probe.key) ?? this.#scope.host.resource(PROBE_CACHE).lookup(probe.key, probe.run);
      if (result instanceof Promise) {
        pending.push(result.then((settled) => results.set(probe.key, settled)));
        reasons.push(STILL_PROBING);
      } else if (!result.passed) {
        reasons.push({
          code: probe.reason?.code ?? "check_failed",
          message: `${probe.reason ? `${tool.name} ${probe.reason.lead}` : `The check of ${tool.name} failed`}: ${result.why.replace(/\.$/, "")}.`,
          hint: probe.hint,
        });
      }
    }
    return reasons;
  }

  #used(user: Tool, name: string): Verdict {
    this.#usedVerdicts ??= new Map();
    let verdict = this.#usedVerdicts.get(name);
    if (!verdict) {
      // The compiler refuses cycles among steps, but an alias made in code can still close one.
      this.#usedVerdicts.set(name, [cycleReason(name)]);
      const tool = this.#scope.host.catalog.get(name);
      verdict = tool ? this.verdict(tool, true) : [notRegisteredReason(name)];
      this.#usedVerdicts.set(name, verdict);
    }
    return Array.isArray(verdict) ? verdict.map((cause) => dependencyReason(user.name, name, cause)) : verdict;
  }

  /** Whether a tool is selected and passed its checks. Overrides play no part, so they cannot depend on each other. */
  #isAvailable(name: string, indirect = false): boolean {
    const tool = this.#scope.host.catalog.get(name);
    if (!tool || this.#obstacles(tool, indirect).length > 0) return false;
    return toolsUsedBy(this.#executionOf(tool)).needs.every((other) => {
      this.#usedAvailability ??= new Map();
      if (!this.#usedAvailability.has(other))
        this.#usedAvailability.set(other, false).set(other, this.#isAvailable(other, true));
      return this.#usedAvailability.get(other);
    });
  }

  #plannedFace(tool: Tool): Face | Reason {
    if (!tool.overrides && !tool.descriptionTemplate && !tool.pinned) return tool;
    const { parent } = this.#selection;
    if (parent && tool.overrides?.some((override) => override.hide)) {
      // A narrower view could otherwise show a tool that its parent hides.
      this.#parent ??= new Resolver(this.#scope, this.#findings, parent);
      const inherited = this.#parent.#plannedFace(tool);
      if ("code" in inherited && inherited.code === "hidden") return inherited;
    }
    const { env, host } = this.#scope;
    return applyPlannedOverrides(tool, { env, host, available: (name) => this.#isAvailable(name) });
  }

  #withCodeOverrides(tool: Tool, base: Face): Face {
    const { host } = this.#scope;
    if (!tool.schemaOverride && !host.options.overrides) return base;
    let face = base;
    for (const override of [tool.schemaOverride, getOwn(host.options.overrides ?? undefined, tool.name)]) {
      if (!override) continue;
      if (this.#findings.pending.length > 0) break;
      face = applyCodeOverride(face, () => this.#runOverride(override), this.#scope, tool);
    }
    return face;
  }

  #allAvailable(): readonly string[] {
    this.#availableNames ??= Object.freeze(
      this.#scope.host.catalog.sorted.map(({ name }) => name).filter((name) => this.#isAvailable(name)),
    );
    return this.#availableNames;
  }

  /**
   * Outside a listing, only the tools that the override asks about are probed. If one has no result yet, the
   * override is stopped, so that it never acts on a wrong answer, and it is run again with the result.
   */
  #runOverride(override: SchemaOverride): unknown {
    const { env } = this.#scope;
    const isProbing = () => this.#findings.pending.length > 0;
    const ifKnown = <Answer>(answer: Answer) => {
      if (isProbing()) throw STILL_PROBING;
      return answer;
    };
    if (!this.#isListing) {
      const tools = lazyNames(
        (name) => ifKnown(this.#isAvailable(name)),
        () => ifKnown(this.#allAvailable()),
      );
      try {
        const change = override({ tools, env });
        if (change instanceof Promise) change.catch(() => {});
        return isProbing() ? {} : change;
      } catch (thrown) {
        if (isProbing()) return {};
        // Of all that takes a list, only `structuredClone` and its like refuse a lazy one.
        if ((thrown as Error | undefined)?.name !== "DataCloneError") throw thrown;
      }
    }
    const tools = this.#allAvailable();
    return isProbing() ? {} : override({ tools, env });
  }
}

/** Runs `read` with every probe that it needs. Synchronous when none has to run, which is the usual case. */
export function resolve<Value>(
  scope: Scope,
  read: (resolver: Resolver) => Value,
  findings: Findings = { pending: [] },
): Value | Promise<Value> {
  const value = read(new Resolver(scope, findings));
  if (findings.pending.length === 0) return value;
  return Promise.all(findings.pending).then(() => resolve(scope, read, { results: findings.results, pending: [] }));
}
