// Tools as unlike one another as those of real APIs, and the same on every run.
const words = (text) => text.split(" ");

const VERBS = { list: "GET", get: "GET", search: "GET", count: "GET", create: "POST", send: "POST", update: "PATCH" };
const NOUNS = words(
  "account alert article asset board branch budget campaign channel comment contact contract coupon customer " +
    "dashboard deal device document domain event expense folder group incident invoice label lead meeting message " +
    "milestone order payment pipeline policy product project refund release report review schedule shipment task team",
);
const QUALITIES = words(
  "active archived billing current default draft external final internal latest linked local monthly nested open " +
    "parent pending primary private public recent remote shared source target weekly",
);
const ASPECTS = words("id name title note code owner state kind size rank date region tags total level link key");
const JOINS = ["of the", "for each", "in the", "with its", "that has a", "under one", "without any", "since the last"];

/** A Lehmer generator, with the ways of drawing from it. */
function dice(seed) {
  let state = seed;
  const below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const between = (least, most) => least + below(most - least + 1);
  const pick = (items) => items[below(items.length)];
  const several = (least, most, make) => Array.from({ length: between(least, most) }, make);
  const distinct = (least, most, make) => {
    const [count, made] = [between(least, most), new Set()];
    while (made.size < count) made.add(make());
    return [...made];
  };
  return { between, pick, several, distinct, oneIn: (odds) => below(odds) === 0 };
}

const phrase = ({ several, pick }, least, most) =>
  several(least, most, () => `${pick(JOINS)} ${pick(QUALITIES)} ${pick(NOUNS)}`).join(" ");

const fieldNames = ({ distinct, pick, oneIn }, least, most) =>
  distinct(least, most, () => (oneIn(3) ? pick(ASPECTS) : `${pick(NOUNS)}_${pick(ASPECTS)}`));

const SCALARS = [
  () => ({ type: "string" }),
  () => ({ type: "string" }),
  ({ between }) => ({ type: "string", minLength: 1, maxLength: between(20, 500) }),
  ({ distinct, pick }) => ({ type: "string", enum: distinct(2, 6, () => pick(QUALITIES)) }),
  ({ between }) => ({ type: "integer", minimum: between(0, 1), maximum: between(10, 1_000) }),
  ({ between }) => ({ type: "integer", minimum: 1, maximum: between(50, 200), default: between(5, 50) }),
  () => ({ type: "number", minimum: 0 }),
  () => ({ type: "boolean" }),
];
const LIST = ({ between }) => ({ type: "array", items: { type: "string" }, maxItems: between(5, 100) });
const RECORD = (draw) => objectSchema(draw, fieldNames(draw, 2, 4), SCALARS);

function objectSchema(draw, names, shapes) {
  const describe = (name) => `The ${name.replace("_", " ")} ${phrase(draw, 1, 2)}`;
  const properties = Object.fromEntries(
    names.map((name) => [name, { ...draw.pick(shapes)(draw), description: describe(name) }]),
  );
  const required = names.filter((name) => !("default" in properties[name]) && draw.oneIn(3));
  return { type: "object", properties, ...(required.length > 0 && { required }), additionalProperties: false };
}

/** Each takes up to eight parameters, in its query or its body, and keeps some `fields` of its reply. */
export function variedTools(count) {
  const draw = dice(2_024);
  const { pick, distinct } = draw;
  const names = distinct(count, count, () => [pick(Object.keys(VERBS)), pick(QUALITIES), pick(NOUNS)].join("_"));
  return names.map((name) => {
    const [verb, quality, noun] = name.split("_");
    const method = VERBS[verb];
    const [least, shapes] = method === "GET" ? [0, [...SCALARS, LIST]] : [1, [...SCALARS, LIST, RECORD]];
    const notes = draw.several(0, 2, () => ` Gives the ${pick(ASPECTS)} ${phrase(draw, 1, 3)}.`).join("");
    return {
      name,
      description: `${verb[0].toUpperCase()}${verb.slice(1)} the ${quality} ${noun} ${phrase(draw, 1, 2)}.${notes}`,
      method,
      path: `/${noun}s/${quality}/${verb}`,
      parameters: objectSchema(draw, fieldNames(draw, least, 8), shapes),
      fields: fieldNames(draw, 2, 6),
    };
  });
}
