// What a write sends that the model has no say in, and the places that a context value fills.
import { getOwn } from "../../../../runtime/core/json/value.js";
import type { ToolPlan } from "../../../../runtime/plan/project.js";
import type { TellOfTool } from "../../basis/finding.js";
import { obtain, union, without } from "../../basis/sets.js";
import { theNamed } from "../../basis/wording.js";
import type { FilledSlot } from "../../reach/slots.js";

const isFixed = (slot: FilledSlot) => slot.arguments.length === 0;
const isBare = ({ id }: FilledSlot) => id.startsWith('{"value":{"arg":');

function byPlace(slots: readonly FilledSlot[]): Map<string, FilledSlot[]> {
  const places = new Map<string, FilledSlot[]>();
  for (const slot of slots) obtain(places, slot.place, () => []).push(slot);
  return places;
}

/** A slot that the model fills may come and go: that is an optional field more or less. */
export function compareValues(
  before: readonly FilledSlot[],
  after: readonly FilledSlot[],
  { parameters, pinned }: ToolPlan,
  tell: TellOfTool,
): void {
  const [olds, news] = [byPlace(before), byPlace(after)];
  const isRenamed = (slot: FilledSlot) =>
    isBare(slot) &&
    slot.arguments.every(
      (name) => !/^(?:steps|item)$/.test(name) && !getOwn((pinned?.parameters ?? parameters).properties, name),
    );
  for (const place of union(olds.keys(), news.keys())) {
    const [was = [], is = []] = [olds.get(place), news.get(place)];
    if (was.map(({ id }) => id).join() === is.map(({ id }) => id).join()) continue;
    const { keys, within = [] } = (is[0] ?? was[0]) as FilledSlot;
    const say = (predicate: string, at = keys) => tell("authority", predicate, at);
    if (is.length === 0) {
      const whole = within.flatMap((outer) => news.get(outer) ?? []).find((slot) => !isFixed(slot));
      if (whole) say(`now lets a call give all of ${whole.place}`, whole.keys);
      else if (was.some(isFixed)) say(`no longer fixes ${place}`);
    } else if (was.length === 0) {
      if (is.some(isFixed)) say(`now gives a fixed value to ${place}`);
    } else if (was.every(isFixed))
      say(is.every(isFixed) ? `changed the fixed value of ${place}` : `no longer fixes ${place}`);
    else if (!(was.every(isRenamed) && is.every(isBare))) say(`changed what fills ${place}`);
  }
}

/** `stillRead` are the context values that the tool reads anywhere. The loss of another is told of the whole tool. */
export function compareBindings(
  before: readonly FilledSlot[],
  after: readonly FilledSlot[],
  stillRead: readonly string[],
  tell: TellOfTool,
): void {
  const news = byPlace(after);
  for (const was of before)
    for (const name of was.context.filter((one) => stillRead.includes(one))) {
      const value = theNamed("context value", [name]);
      const bound = news.get(was.place)?.filter(({ context }) => context.includes(name)) ?? [];
      const say = (predicate: string) => tell("authority", predicate, was.keys);
      if (bound.some(({ id }) => id === was.id)) continue;
      if (bound.length === 0) say(`no longer fills ${was.place} with ${value}`);
      else if (was.isCode) say(`changed ${was.place}, which ${value} limits`);
      else if (bound.every((is) => without(is.arguments, was.arguments).length > 0))
        say(`now lets a call have a say in ${was.place}, which ${value} filled`);
    }
}
