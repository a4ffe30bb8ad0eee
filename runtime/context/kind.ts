// What the registry asks of a kind of execution. `codegen/all-parts.ts` has one row for each.
import type { Offer } from "../catalog/offer.js";
import type { Execution, Tool } from "../catalog/tool.js";
import type { Environment, Reason } from "../core/api.js";
import type { CallContext } from "./call-context.js";
import type { Host } from "./host.js";

export interface PreparedCall {
  run(): Promise<unknown>;
  /** What `run` would do. Absent when `run` only passes the call on, to a tool that has its own preview. */
  preview?(): unknown;
}

/** Renders a call without any effect on the world, adding what it refuses to `context.problems`. */
export type Executor<Plan = Execution> = (plan: Plan, context: CallContext) => PreparedCall | Promise<PreparedCall>;

/** Tries something out under a time limit. It gives, or throws, the reason for a failure. */
export type Attempt = (context: CallContext) => Promise<string | undefined>;

/** Something that must be tried before a tool is offered. */
export interface KindProbe {
  /** Probes with equal keys share one result. */
  key: string;
  /** Its result holds for one environment only. */
  isPerEnvironment?: boolean;
  attempt: Attempt;
  /** The reason for a failure is `NAME lead: why`. */
  code: string;
  lead: string;
  hint: string;
}

export interface Fault extends Reason {
  severity: "error" | "warning";
}

export interface Surroundings {
  tool: Tool;
  host: Host;
  env: Environment;
}

export interface Kind<Plan = Execution> {
  load(): Promise<Executor<Plan>>;
  /** It can come upon any secret of the machine, not only those that tools declare. */
  reachesMachine: boolean;
  /** Its calls are quicker than a look through all of the machine's variables, so calls in a burst share one look. */
  isBrief?: boolean;
  /** Whether it enters each of its writes in the call's record, or the whole of its work must count as one. */
  recordsWrites: boolean;
  /** False if it only hands the call to a tool that has a timeout of its own. */
  isTimed: boolean;
  /** What keeps it from running under this registry's policy, on any machine. */
  obstacle?(plan: Plan, surroundings: Surroundings): Reason | undefined;
  /** `setting` reads the tool's entries in the `config` of the enabled toolsets. */
  probes?(plan: Plan, surroundings: Surroundings, setting: (name: string) => unknown): KindProbe[];
  /** Runs a plan as the `check` of a tool of any kind. It throws the reason for a failure. */
  check?(plan: Plan, context: CallContext): Promise<undefined>;
  /** Tells the model of limits that it would otherwise learn by failing. `callable` gives the offers that a script would get. */
  adjustOffer?(offer: Offer, plan: Plan, host: Host, callable: () => Offer[]): Offer | Reason;
  /** What a person should know of a tool that is on offer. Listings do not wait for this. */
  faults?(
    plan: Plan,
    surroundings: Surroundings,
    tryOut: (attempt: Attempt) => Promise<string | undefined>,
  ): Promise<Fault[]>;
}

export type Kinds = { [Plan in Execution as Plan["type"]]: Kind<Plan> };
