// What each tool of a project may do, itself and through the tools that it uses.

import { allowedValues } from "../../../runtime/arguments/schema-shape.js";
import { hasSecretName } from "../../../runtime/core/environment.js";
import { getOwn } from "../../../runtime/core/json/value.js";
import { contextUseOf } from "../../../runtime/plan/context-use.js";
import type { ExecutionPlan, ToolPlan } from "../../../runtime/plan/project.js";
import { toolsUsedBy } from "../../../runtime/plan/uses.js";
import { alternativesOf } from "../../lower/tool-source.js";
import { field, textOf } from "../../source/nodes.js";
import { obtain } from "../basis/sets.js";
import type { Side } from "../basis/side.js";
import { quote } from "../basis/wording.js";
import { type Grant, variablesIn } from "./grant.js";
import { rulesOf } from "./kinds.js";
import { argumentsRead, type FilledSlot, filled, slotsWithin } from "./slots.js";

export interface HeldGrant extends Grant {
  /** How a tool comes by a grant that is not its own, as in `through "login"`. */
  route?: string;
}

/** An open-ended read, and the tool's parameters that leave it open. */
export interface HeldOpenRead {
  text: string;
  keys: readonly string[];
  parameters: string[];
}

/** A field of this name says what a write is to do. */
const NAMES_OPERATION = /^(?:.*[_-])?(?:op|operation|action|method|command|cmd|verb)$/i;

interface OwnPowers {
  grants: HeldGrant[];
  guards: Map<string, readonly string[]>;
  steering: Set<string>;
  aiming: Set<string>;
  /** For each alternative. */
  slots: (() => FilledSlot[])[];
  openReads: HeldOpenRead[];
  /** For each tool that it calls, the arguments that all those calls fix. */
  fixed: Map<string, string[]>;
  /** `isLogin`: the call only gets a session, so it is no write of this tool's. */
  uses: { tool: string; isLogin: boolean }[];
}

const idOf = ({ action, to }: Grant) => `${action}\n${to?.id}`;

/** Grants, as something to ask whether another is among them. */
export class GrantSet {
  readonly #ids = new Set<string>();

  constructor(grants: Iterable<Grant>) {
    for (const grant of grants)
      for (const lacking of [undefined, grant.to?.lacking])
        this.#ids.add(`${idOf(grant)}\n${lacking}`).add(`${idOf(grant)}\n${lacking}\n${grant.detail?.id}`);
  }

  /** Whether the action at that destination is there, whatever its protection and detail. */
  knows = (grant: Grant) => this.#ids.has(`${idOf(grant)}\n${undefined}`);
  allows = (grant: Grant) => this.#ids.has(`${idOf(grant)}\n${grant.to?.lacking}`);
  allowsExactly = (grant: Grant) =>
    grant.detail ? this.#ids.has(`${idOf(grant)}\n${grant.to?.lacking}\n${grant.detail.id}`) : this.allows(grant);
}

const requestsOf = ({ checks = [] }: ToolPlan) => checks.flatMap((check) => ("request" in check ? check.request : []));

/** A value that is a secret for one tool, or a database's address, is one wherever else it is sent. */
export function secretsOf(sides: readonly Side[]): Set<string> {
  const plans = sides.flatMap((side) => [...side.plans.values()]);
  const addresses = ({ executions }: ToolPlan) =>
    executions.flatMap((execution) =>
      "database" in execution && execution.database.length === 1 ? variablesIn(execution.database) : [],
    );
  const ofUsers = sides
    .flatMap(({ layout }) => Object.entries(layout.context ?? {}))
    .flatMap(([name, { credentials }]) => (credentials || hasSecretName(name) ? `@context.${name}` : []));
  return new Set([...plans.flatMap((plan) => [...(plan.secrets ?? []), ...addresses(plan)]), ...ofUsers]);
}

export class Powers {
  readonly #own = new Map<string, OwnPowers>();
  readonly #all = new Map<string, HeldGrant[]>();
  readonly #aiming = new Map<string, Set<string>>();
  readonly #open = new Map<string, HeldOpenRead[]>();
  #logins?: Set<string>;
  #everything?: GrantSet;

  constructor(
    readonly side: Side,
    readonly secrets: ReadonlySet<string>,
  ) {}

  own(name: string): OwnPowers {
    return obtain(this.#own, name, () => {
      const own: OwnPowers = {
        grants: [],
        guards: new Map(),
        steering: new Set(),
        aiming: new Set(),
        slots: [],
        openReads: [],
        fixed: new Map(),
        uses: [],
      };
      const tool = this.side.plans.get(name);
      if (!tool) return { ...own, grants: [{ action: `run the code of ${quote(name)}`, keys: [], writes: true }] };
      const surroundings = {
        tool,
        isSecret: (variable: string) => this.secrets.has(variable),
        sandboxesAll: this.side.layout.policy?.sandbox === true,
      };
      const noteUses = (execution: ExecutionPlan) => {
        const { needs, may } = toolsUsedBy(execution);
        const login = "login" in execution ? execution.login : undefined;
        own.uses.push(...[...needs, ...may].map((used) => ({ tool: used, isLogin: used === login })));
      };
      const source = this.side.compiled.tools.get(name)?.source;
      const stated = source ? alternativesOf(source) : [];
      for (const [index, execution] of tool.executions.entries()) {
        const statedUrl = textOf(field(stated[index], "url"));
        const reach = rulesOf(execution).reach(execution, { ...surroundings, statedUrl });
        const { grants, guards = [], steering, aiming, calls = [], slots, openReads = [] } = reach;
        const readBy = (part: unknown) => argumentsRead(part, tool, execution.expressions);
        own.grants.push(...grants);
        for (const [loss, keys] of guards) own.guards.set(loss, keys);
        for (const parameter of readBy(steering)) own.steering.add(parameter);
        for (const parameter of readBy(aiming)) own.aiming.add(parameter);
        own.slots.push(() => (slots?.() ?? []).map((slot) => filled(slot, tool, execution.expressions)));
        own.openReads.push(...openReads.map(({ value, ...read }) => ({ ...read, parameters: readBy(value) })));
        for (const call of calls)
          own.fixed.set(call.tool, own.fixed.get(call.tool)?.filter((key) => call.fixed.includes(key)) ?? call.fixed);
        noteUses(execution);
      }
      for (const request of requestsOf(tool)) {
        const { grants } = rulesOf(request).reach(request, surroundings);
        own.grants.push(
          ...grants.map((grant) => ({ ...grant, keys: ["check", ...grant.keys], route: "in its check" })),
        );
        noteUses(request);
      }
      return own;
    });
  }

  /** Its own come first. Scripts may name each other, so this is a search and not a recursion. */
  grants(name: string): HeldGrant[] {
    return obtain(this.#all, name, () => {
      const grants = [...this.own(name).grants];
      const queue = this.own(name).uses.map((use) => ({ ...use, first: use.tool }));
      const seen = new Set([`${name} false`]);
      for (const { tool, isLogin, first } of queue) {
        if (seen.has(`${tool} ${isLogin}`)) continue;
        seen.add(`${tool} ${isLogin}`);
        const { grants: theirs, uses } = this.own(tool);
        for (const grant of theirs)
          if (!(isLogin && grant.writes))
            grants.push({ ...grant, keys: ["steps", "tools", "auth"], route: `through ${quote(first)}` });
        for (const use of uses) queue.push({ tool: use.tool, isLogin: isLogin || use.isLogin, first });
      }
      return grants;
    });
  }

  /** For each of its steps, the tool that it calls, and which parameters reach some of that tool's own. */
  #handovers(name: string) {
    const plan = this.side.plans.get(name);
    const steps = plan?.executions.flatMap((execution) => (execution.type === "steps" ? execution.steps : [])) ?? [];
    return steps.map(({ id, tool, args, expressions }) => ({
      id,
      tool,
      into: (theirs: string[]) =>
        slotsWithin(args, (path) => path.split(".")[0] as string, [])
          .filter(({ place }) => (place === "" ? theirs.length > 0 : theirs.includes(place)))
          .flatMap(({ value }) => argumentsRead(value, plan as ToolPlan, expressions)),
    }));
  }

  /** The parameters that choose the target or the operation of a write, its own or a step's. */
  aiming(name: string): ReadonlySet<string> {
    return obtain(this.#aiming, name, () => {
      const writing = this.#handovers(name).filter(({ tool }) => this.writes(tool));
      const handed = writing.flatMap(({ tool, into }) => into([...this.aiming(tool), ...this.own(tool).steering]));
      const { aiming, slots } = this.own(name);
      const operations = slots.flatMap((list) => list()).filter(({ field = "" }) => NAMES_OPERATION.test(field));
      return new Set([...aiming, ...operations.flatMap((slot) => slot.arguments), ...handed]);
    });
  }

  /** Those that a list of values or a pin closes are left out. */
  openReads(name: string): HeldOpenRead[] {
    return obtain(this.#open, name, () => {
      const plan = this.side.plans.get(name);
      const isFree = (parameter: string) => {
        const schema = getOwn(plan?.parameters.properties, parameter);
        return schema !== undefined && !allowedValues(schema);
      };
      const handed = this.#handovers(name).flatMap(({ id, tool, into }) =>
        this.openReads(tool).map(({ text, parameters }) => ({
          text,
          keys: [`steps.${id}`],
          parameters: into(parameters),
        })),
      );
      return [...this.own(name).openReads, ...handed]
        .map((read) => ({ ...read, parameters: read.parameters.filter(isFree) }))
        .filter(({ parameters }) => parameters.length > 0);
    });
  }

  /** Whether giving it to a model is authority. */
  isPowerful = (name: string) => this.writes(name) || this.openReads(name).length > 0;

  isLogin(name: string): boolean {
    const usesOf = (tool: string) => this.own(tool).uses.flatMap((use) => (use.isLogin ? use.tool : []));
    this.#logins ??= new Set([...this.side.plans.keys()].flatMap(usesOf));
    return this.#logins.has(name);
  }

  /** What any tool of the project may do. */
  get everything(): GrantSet {
    this.#everything ??= new GrantSet([...this.side.plans.keys()].flatMap((name) => this.own(name).grants));
    return this.#everything;
  }

  /** By what it does, whatever its hints say. */
  actsAsWrite = (name: string) => this.grants(name).some(({ writes }) => writes);

  /** A GraphQL query is a read although it has no hint; any other tool that the hints call a write is taken for one. */
  writes(name: string): boolean {
    const isStatedWrite = (used: string) => {
      const { readOnly, destructive } = this.side.compiled.tools.get(used)?.statedHints ?? {};
      return readOnly === false || destructive === true;
    };
    return (
      this.actsAsWrite(name) || (!this.side.plans.get(name)?.readOnly && this.side.withNeeded(name).some(isStatedWrite))
    );
  }

  /** Whether only a hint says that it does not write. */
  restsOnHint = (name: string) => this.grants(name).some(({ isOpaque }) => isOpaque);

  asksApproval = (name: string) => this.side.withNeeded(name).some((used) => this.side.plans.get(used)?.confirm);

  /** The names of the context that it reads, and those without which it refuses a call. */
  context(name: string): { read: string[]; needed: string[] } {
    const plans = this.side.withNeeded(name).flatMap((used) => this.side.plans.get(used) ?? []);
    const executions = plans.flatMap((plan) => plan.executions);
    const pins = [...contextUseOf(plans.map(({ pinned }) => Object.values(pinned?.templates ?? {}))).names];
    return {
      read: [...contextUseOf(executions).names, ...pins],
      needed: [...executions.flatMap(({ needsContext = [] }) => needsContext), ...pins],
    };
  }
}
