// Finds the most detail at which a tool's parameters are still affordable.
import type { Fields } from "../../../runtime/core/json/value.js";
import { Unsupported } from "../errors.js";
import { keptProse, plainProse } from "../prose.js";
import { type Detail, SchemaConverter, TooDetailed } from "./convert.js";
import type { SchemaMerger } from "./merge.js";

/** In characters: about 4,000 tokens. */
const AFFORDABLE = 16_000;

type Rung = Detail & { size: number };

/** From the most detail to the least. The first whose parameters are within its `size` is taken. */
const LADDER: Rung[] = [
  { fullDepth: 5, maxDepth: 7, prose: [300, 160], visits: 3_000, size: AFFORDABLE },
  { fullDepth: 5, maxDepth: 7, prose: [200, 60], visits: 3_000, size: AFFORDABLE },
  { fullDepth: 4, maxDepth: 7, prose: [200, 0], visits: 3_000, size: AFFORDABLE },
  { fullDepth: 3, maxDepth: 7, prose: [200, 0], visits: 3_000, size: AFFORDABLE },
  { fullDepth: 2, maxDepth: 7, prose: [160, 0], visits: 3_000, size: AFFORDABLE },
  // The last to keep the required fields, without which a model cannot write a valid value, so it may cost more.
  { fullDepth: 1, maxDepth: 7, prose: [120, 0], visits: 3_000, size: 2 * AFFORDABLE },
  { fullDepth: 1, maxDepth: 2, prose: [80, 0], visits: 3_000, size: 2 * AFFORDABLE },
  { fullDepth: 0, maxDepth: 2, prose: [80, 0], visits: 3_000, size: 2 * AFFORDABLE },
  { fullDepth: 0, maxDepth: 0, prose: [60, 0], visits: 20_000, size: Infinity },
];

/** Text that was written for a model is kept as it is, if there is room. */
const FULL_PROSE = { fullDepth: 5, maxDepth: 7, prose: [2_000, 1_000], visits: 3_000, size: AFFORDABLE } satisfies Rung;

const CUT_NOTES = {
  recursion: "a recursive schema is cut where it repeats",
  depth: "deep or large schemas are cut; what is left out is sent unchecked",
  enum: "a very long enum is left out",
};

export function withinBudget<Draft extends { parameters: Fields; notes: Set<string> }>(
  schemas: SchemaMerger,
  draft: (converter: SchemaConverter) => Draft,
  prose: "for people" | "for a model" = "for people",
): Draft {
  const isKept = prose === "for a model";
  for (const detail of isKept ? [FULL_PROSE, ...LADDER] : LADDER) {
    const converter = new SchemaConverter(schemas, detail, isKept ? keptProse : plainProse);
    try {
      const result = draft(converter);
      if (JSON.stringify(result.parameters).length > detail.size) continue;
      for (const cut of converter.cuts) result.notes.add(CUT_NOTES[cut]);
      return result;
    } catch (thrown) {
      if (!(thrown instanceof TooDetailed)) throw thrown;
    }
  }
  throw new Unsupported("it has too many parameters");
}
