// From the fields that were clicked in a reply to the JSONata that keeps them.
import { getOwn, isRecord } from "../../../runtime/core/json/value.js";
import { jsonataStep } from "../../importing/jsonata-text.js";
import type { FieldPath } from "./protocol.js";

/** A field of the result: a value as it is or, with `item`, a list of which each item is reshaped. */
interface Member {
  keys: string[];
  item?: FieldPath[];
}

const LINE_WIDTH = 56;

const startsWith = (path: FieldPath, start: FieldPath) => start.every((step, index) => path[index] === step);
const valueAt = (value: unknown, keys: string[]) =>
  keys.reduce((at, key) => (isRecord(at) ? getOwn(at, key) : undefined), value);
const pathText = (keys: string[]) => keys.map(jsonataStep).join(".") || "$";

function membersOf(fields: FieldPath[]): Member[] {
  const members = new Map<string, Member>();
  for (const field of fields) {
    const list = field.indexOf(null);
    const keys = (list < 0 ? field : field.slice(0, list)) as string[];
    const member = members.get(JSON.stringify(keys)) ?? { keys };
    members.set(JSON.stringify(keys), member);
    if (list >= 0) member.item = [...(member.item ?? []), field.slice(list + 1)];
  }
  return [...members.values()];
}

/** Each is named by its keys, less those that all begin with: `id` and `owner_login`, not `data_id` and `login`. */
function namesOf(members: Member[]): string[] {
  const first = members[0]?.keys ?? [];
  let shared = 0;
  while (members.every(({ keys }) => keys.length > shared + 1 && keys[shared] === first[shared])) shared++;
  const taken = new Set<string>();
  return members.map(({ keys }) => {
    const wanted = keys.slice(shared).join("_");
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
    taken.add(name);
    return name;
  });
}

/** The brackets keep one item, or none, a list. */
function listText(keys: string[], item: FieldPath[], samples: unknown[]): string {
  const items = samples.flatMap((sample) => valueAt(sample, keys)).filter((value) => value !== undefined);
  // A null, in the list or in its place, would otherwise become an empty object.
  const filter = items.every(isRecord) ? "" : '[$type($) = "object"]';
  return `[${pathText(keys)}${filter}.${objectText(membersOf(item), items.filter(isRecord))}]`;
}

function objectText(members: Member[], samples: unknown[]): string {
  const names = namesOf(members);
  const entries = members.map(
    ({ keys, item }, index) =>
      `${JSON.stringify(names[index])}: ${item ? listText(keys, item, samples) : pathText(keys)}`,
  );
  const line = `{ ${entries.join(", ")} }`;
  return line.length <= LINE_WIDTH ? line : `{\n${entries.join(",\n").replace(/^(?=.)/gm, "  ")}\n}`;
}

/** An object of the fields or, if all are in one list, a list of such objects. No fields give the whole reply. */
export function pickedTransform(fields: FieldPath[], samples: unknown[]): string {
  const outermost = fields.filter(
    (field) => !fields.some((other) => other.length < field.length && startsWith(field, other)),
  );
  const members = membersOf(outermost);
  const [only] = members;
  if (!only) return "$";
  return members.length === 1 && only.item ? listText(only.keys, only.item, samples) : objectText(members, samples);
}
