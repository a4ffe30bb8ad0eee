// The compiler's parser keeps every place and comment, which makes it many times slower than this one on data.
import {
  CORE_SCHEMA,
  defineMappingTag,
  defineScalarTag,
  defineSequenceTag,
  floatCoreTag,
  intCoreTag,
  loadAll,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  type ScalarTagDefinition,
  YAMLException,
} from "js-yaml";
import { type Fields, isRecord, setOwn } from "../../core/json/value.js";
import { LIMITS, MEGABYTE } from "../../core/limits.js";

/** With its aliases written out, a text may be this many times as long, or else a megabyte. */
const MOST_GROWTH = 10;
const TOO_DEEP = `it is nested deeper than the limit of ${LIMITS.nesting} levels, or an alias holds itself`;

const identify = () => false;

/** A number that JSON would change stays text. */
const exact = (tag: ScalarTagDefinition<number>, isExact: (value: number) => boolean) =>
  defineScalarTag<number | string>(tag.tagName, {
    ...tag,
    resolve(source, isExplicit, name) {
      const value = tag.resolve(source, isExplicit, name);
      return value === NOT_RESOLVED || isExact(value) ? value : source.replace(/^\+/, "");
    },
  });

/** A program's own tag, such as `!Ref`, is part of the meaning. Those of YAML itself, such as `!!binary`, are not. */
const tagged = (name: string, value: unknown) => (name.startsWith("!") ? { [name]: value } : value);
const anyTag = { matchByTagPrefix: true, identify };

const SCHEMA = CORE_SCHEMA.withTags(
  mergeTag,
  exact(intCoreTag, Number.isSafeInteger),
  exact(floatCoreTag, Number.isFinite),
  ["!", "tag:"].flatMap((prefix) => [
    defineScalarTag(prefix, { ...anyTag, resolve: (source, _, name) => tagged(name, source) }),
    defineSequenceTag(prefix, {
      ...anyTag,
      create: (name) => ({ name, items: [] as unknown[] }),
      addItem: ({ items }, item) => void items.push(item),
      finalize: ({ name, items }) => tagged(name, items),
    }),
    defineMappingTag(prefix, {
      ...anyTag,
      create: (name) => ({ name, fields: {} as Fields }),
      addPair: ({ fields }, key, value) => mapTag.addPair(fields, key, value),
      has: ({ fields }, key) => mapTag.has(fields, key),
      finalize: ({ name, fields }) => tagged(name, fields) as Fields,
      keys: mapTag.keys,
      get: mapTag.get,
    }),
  ]),
);

/** A copy in which no two places share a value, as in JSON. */
function writtenOut(documents: unknown[], most: number): unknown[] {
  let left = most;
  const copy = (value: unknown, depth: number): unknown => {
    left -= typeof value === "string" ? value.length + 1 : 1;
    if (left < 0) throw new Error(`its aliases make it more than ${MOST_GROWTH} times as large`);
    if (depth > LIMITS.nesting) throw new Error(TOO_DEEP);
    if (Array.isArray(value)) return value.map((item) => copy(item, depth + 1));
    if (!isRecord(value)) return value;
    const fields: Fields = {};
    for (const key of Object.keys(value)) {
      left -= key.length;
      setOwn(fields, key, copy(value[key], depth + 1));
    }
    return fields;
  };
  return documents.map((document) => copy(document, 0));
}

/** The value of a document, or a list if there are several. Throws an Error that names the line at fault. */
export function readYaml(text: string): unknown {
  if (/^\s*<(?:!doctype|html|\?xml)\b/i.test(text)) throw new Error("it is HTML or XML");
  const most = Math.max(MEGABYTE, MOST_GROWTH * text.length);
  let documents: unknown[];
  try {
    documents = loadAll(text, { schema: SCHEMA, maxDepth: LIMITS.nesting + 2, maxTotalMergeKeys: most / MOST_GROWTH });
  } catch (thrown) {
    if (!(thrown instanceof YAMLException)) throw thrown;
    // Its whole message quotes the lines around, which could cut a secret in half.
    const reason = thrown.reason.includes("maxDepth") ? TOO_DEEP : thrown.reason;
    throw new Error(thrown.mark ? `line ${thrown.mark.line + 1}: ${reason}` : reason);
  }
  // Generators leave empty documents between the others, and at the end.
  const values = writtenOut(documents, most).filter((value) => value !== null);
  return values.length > 1 ? values : (values[0] ?? null);
}
