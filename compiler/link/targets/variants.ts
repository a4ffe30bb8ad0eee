import { patchParameters } from "../../../runtime/catalog/offer.js";
import type { ParametersSchema } from "../../../runtime/core/api.js";
import type { OverridePlan, ToolPlan } from "../../../runtime/plan/project.js";

/** The parameters as some combination of overrides leaves them. */
export interface Variant {
  parameters: ParametersSchema;
  /** Positions in the tool's `overrides`. */
  applied: number[];
}

/** Combinations double with each entry. Past this many, a further entry is looked at on its own. */
const MOST_COMBINED = 32;

const overlap = (a: string[] = [], b: string[] = []) => a.some((name) => b.includes(name));

function excludes(a: OverridePlan, b: OverridePlan): boolean {
  return (
    overlap(a.env, b.notEnv) || overlap(a.notEnv, b.env) || overlap(a.tools, b.notTools) || overlap(a.notTools, b.tools)
  );
}

/** The schemas that a provider may be sent for this tool. */
export function variantsOf({ parameters, pinned, overrides = [] }: ToolPlan): Variant[] {
  let variants: Variant[] = [{ parameters, applied: [] }];
  const hidden = Object.fromEntries(Object.keys(pinned?.args ?? {}).map((name) => [name, null]));
  for (const [index, override] of overrides.entries()) {
    const patches = override.parameters;
    if (!patches) continue;
    const apply = (variant: Variant) => ({
      parameters: patchParameters(variant.parameters, { ...patches, ...hidden }),
      applied: [...variant.applied, index],
    });
    const isConditional = override.env ?? override.notEnv ?? override.tools ?? override.notTools;
    const compatible = variants
      .slice(0, variants.length > MOST_COMBINED ? 1 : undefined)
      .filter(({ applied }) => !applied.some((at) => excludes(overrides[at] as OverridePlan, override)));
    variants = isConditional ? [...variants, ...compatible.map(apply)] : variants.map(apply);
  }
  return variants;
}
