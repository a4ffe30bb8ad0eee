// What a tool may do now and could not before, and the protections that it lost.
import { hasSecretName } from "../../../../runtime/core/environment.js";
import { getOwn, sameJson } from "../../../../runtime/core/json/value.js";
import type { ToolPlan } from "../../../../runtime/plan/project.js";
import type { TellOfTool } from "../../basis/finding.js";
import { keysOf, without } from "../../basis/sets.js";
import { describeRepinning, quote, showValue, theNamed } from "../../basis/wording.js";
import { variablesIn } from "../../reach/grant.js";
import { GrantSet, type HeldGrant } from "../../reach/powers.js";
import type { FilledSlot } from "../../reach/slots.js";
import { argumentOf } from "../../reach/slots.js";
import type { Comparison } from "../comparison.js";
import { compareBindings, compareValues } from "./slots.js";

function tellGrants(grants: readonly HeldGrant[], known: GrantSet, tell: TellOfTool): void {
  const told = new Set<string>();
  const weakened = new Set<string>();
  for (const grant of grants) {
    if (known.allowsExactly(grant)) continue;
    const { action, to, detail, route, keys } = grant;
    const isWeakened = known.knows(grant) && !known.allows(grant);
    // A lost protection is told once for a destination, and not again for all that is done there.
    if (isWeakened && weakened.has(to?.id ?? "")) continue;
    if (isWeakened) weakened.add(to?.id ?? "");
    const manner = known.allows(grant) ? detail?.text : (isWeakened || grant.tellsLack) && to?.lacking;
    const words = ["can now", action, to?.text, manner].filter(Boolean).join(" ");
    if (!told.has(words)) tell("authority", route ? `${words}, ${route}` : words, keys);
    told.add(words);
  }
}

const CLAIM = "is marked read-only, although what it does can write";

/** A new read of what the project reached already grants nothing. */
export function tellNewTool(
  { name, readOnly, destructive, internal }: ToolPlan,
  { powers }: Comparison,
  tell: TellOfTool,
): void {
  const isNew = internal ? "is new and internal" : "is new";
  const [open] = internal ? [] : powers.after.openReads(name);
  if (!powers.after.writes(name))
    tell(open ? "authority" : "other", `${isNew}, and ${open ? `can read ${open.text}` : "only reads"}`, open?.keys);
  else {
    const approval = powers.after.asksApproval(name) ? "with approval" : "without approval";
    tell("authority", `${isNew}, and ${destructive ? "can destroy data" : "writes"} ${approval}`);
    if (readOnly) tell("authority", CLAIM, ["read_only"]);
  }
  const grants = powers.after.own(name).grants.filter(({ writes, isMinor }) => !writes && !isMinor);
  tellGrants(grants, powers.before.everything, tell);
}

function compareHints(before: ToolPlan, after: ToolPlan, { powers }: Comparison, tell: TellOfTool): void {
  const { name } = after;
  const [wrote, writes] = [powers.before.writes(name), powers.after.writes(name)];
  const keys = ["read_only", "destructive", "method", "graphql", "op", "steps"];
  if (writes && !wrote) tell("authority", "was a read, and now writes", keys);
  if (after.readOnly && writes && !(before.readOnly && wrote)) tell("authority", CLAIM, keys);
  else if (after.readOnly && !before.readOnly) {
    // Of a program or another server's tool, the hint is all that is known.
    const isOnlyClaimed = wrote && powers.after.restsOnHint(name);
    tell(
      isOnlyClaimed ? "authority" : "other",
      isOnlyClaimed ? "was a write, and now claims to be read-only" : "is now marked read-only",
      keys,
    );
  } else if (before.readOnly && !after.readOnly && wrote === writes)
    tell("other", "is no longer marked read-only", keys);
  if (after.destructive && !before.destructive) tell("authority", "can now destroy data", keys);
  if (before.destructive && !after.destructive)
    tell(writes ? "authority" : "other", "is no longer marked destructive", keys);
  const [asked, asks] = [powers.before.asksApproval(name), powers.after.asksApproval(name)];
  if (asked && !asks) tell("authority", "no longer asks for approval", ["confirm", "steps"]);
  else if (asks && !asked)
    tell("other", "now asks for approval, so a program that calls it needs an approver", ["confirm", "steps"]);
  else if (before.confirm !== after.confirm)
    tell(
      after.confirm ? "other" : "authority",
      after.confirm ? 'now sets "confirm"' : "now asks for approval only because a tool that it uses does",
      ["confirm"],
    );
}

function comparePins(before: ToolPlan, after: ToolPlan, tell: TellOfTool): void {
  const [olds, news] = [before.pinned?.args, after.pinned?.args];
  for (const key of keysOf(olds, news)) {
    const [was, is, keys] = [getOwn(olds, key), getOwn(news, key), [`args.${key}`, "args", "extends"]];
    if (is === undefined) tell("authority", `no longer pins ${quote(key)}`, keys);
    else if (was === undefined) tell("other", `now pins ${quote(key)} to ${showValue(is, key)}`, keys);
    else if (!sameJson(was, is)) tell("authority", `now pins ${quote(key)} ${describeRepinning(key, was, is)}`, keys);
  }
  // The others are told as parameters that came or went.
  const hidden = without(
    [...without(before.dropped, after.dropped), ...without(after.dropped, before.dropped)],
    keysOf(before.parameters.properties, after.parameters.properties),
  );
  if (hidden.length > 0)
    tell("other", `changed whether it drops ${theNamed("parameter", hidden)} of its base`, ["parameters"]);
}

function compareSecrets(before: ToolPlan, after: ToolPlan, tell: TellOfTool): void {
  const [lost, gained] = [without(before.secrets, after.secrets), without(after.secrets, before.secrets)];
  const readBy = ({ executions, checks, descriptionTemplate, overrides, requires = [] }: ToolPlan) => [
    ...variablesIn([executions, checks, descriptionTemplate, overrides]),
    ...requires,
  ];
  const [read, reads] = [readBy(before), readBy(after)];
  // One that came or went with the setting that reads it is told with that setting.
  const exposed = lost.filter((name) => reads.includes(name) || !read.includes(name));
  const shown = without(after.public, before.public).filter((name) => !read.includes(name) || lost.includes(name));
  const unredacted = [...new Set([...exposed, ...shown.filter(hasSecretName)])];
  if (unredacted.length > 0)
    tell("authority", `no longer treats ${theNamed("variable", unredacted)} as secret`, ["public", "secrets"]);
  const marked = gained.filter((name) => read.includes(name) || !reads.includes(name));
  if (marked.length > 0) tell("other", `now treats ${theNamed("variable", marked)} as secret`, ["secrets", "public"]);
}

export function compareSlots(after: ToolPlan, { powers }: Comparison, tell: TellOfTool): void {
  const { name } = after;
  // A read that became a write is told as that. What a login sends says who every later request acts as.
  const isWrite = (powers.before.writes(name) && powers.after.writes(name)) || powers.after.isLogin(name);
  const counting = (slots: FilledSlot[]) => slots.filter(({ counts }) => counts === "always" || (counts && isWrite));
  for (const [index, slotsNow] of powers.after.own(name).slots.entries()) {
    const [was, is] = [powers.before.own(name).slots[index]?.(), slotsNow()];
    if (!was) continue;
    compareBindings(was, is, powers.after.context(name).read, tell);
    // A slot may begin to count without having changed, as when credentials are added.
    const places = new Set([...counting(was), ...counting(is)].map(({ place }) => place));
    const [had, has] = [was, is].map((slots) => slots.filter(({ place }) => places.has(place)));
    compareValues(had ?? [], has ?? [], after, tell);
  }
}

/** A variable that a write only requires is its switch. */
function compareSwitches(before: ToolPlan, after: ToolPlan, { powers }: Comparison, tell: TellOfTool): void {
  const described = variablesIn(before.descriptionTemplate);
  const lost = without(before.requires, [...(after.requires ?? []), ...described]).filter(
    (name) => !after.executions.every(({ requires }) => requires?.includes(name)),
  );
  if (lost.length > 0 && powers.after.isPowerful(after.name))
    tell("authority", `is now offered without ${theNamed("variable", lost)}`, ["requires_env"]);
}

export function compareAuthority(before: ToolPlan, after: ToolPlan, comparison: Comparison, tell: TellOfTool): void {
  const { powers } = comparison;
  const { name } = after;
  compareHints(before, after, comparison, tell);
  tellGrants(powers.after.grants(name), new GrantSet(powers.before.grants(name)), tell);
  for (const [loss, keys] of powers.before.own(name).guards)
    if (!powers.after.own(name).guards.has(loss)) tell("authority", loss, keys);
  for (const [callee, fixed] of powers.after.own(name).fixed) {
    for (const freed of without(powers.before.own(name).fixed.get(callee), fixed))
      tell("authority", `no longer fixes ${argumentOf(callee)(freed)}`, ["steps", "args"]);
  }
  const wasOpen = powers.before.openReads(name).map(({ text }) => text);
  for (const { text, keys } of after.internal ? [] : powers.after.openReads(name))
    if (!wasOpen.includes(text)) tell("authority", `can now read ${text}`, [...keys, "parameters", "args"]);
  compareSwitches(before, after, comparison, tell);
  comparePins(before, after, tell);
  compareSecrets(before, after, tell);
  const [was, is] = [powers.before.context(name), powers.after.context(name)];
  const unread = without(was.read, is.read);
  const optional = without(was.needed, [...is.needed, ...unread]);
  if (unread.length > 0) tell("authority", `is no longer bound to ${theNamed("context value", unread)}`, ["args", "*"]);
  if (optional.length > 0)
    tell("authority", `now runs without ${theNamed("context value", optional)}`, [
      ...optional.map((one) => `@context.${one}`),
      "*",
    ]);
}
