// `oneOf` and `anyOf`, as the plainest schema that takes the same values.
import { canonicalJson, compact, type Fields } from "../../../runtime/core/json/value.js";
import { joinSentences, shortened } from "../prose.js";
import { isReference } from "../references.js";
import { asList, asRecord, asText } from "../values.js";
import type { Merged, Union } from "./merge.js";

/** OpenAPI 3.0 has no null type, so generators write `{nullable: true}` for it. */
export function isOnlyNull({ types, nullable, values, keywords }: Merged): boolean {
  if (values) return values.every((value) => value === null);
  return Boolean(nullable) && (types ? types.length === 0 : Object.keys(keywords).length === 1);
}

/**
 * The property that tells a server which branch this is, with the values that choose it. Where one of the branch's
 * `levels` declares it, that says whether it is required.
 */
export function discriminatorOf(branch: unknown, { discriminator }: Union, levels: Merged[]): Fields | undefined {
  const name = asText(discriminator.propertyName);
  if (!name || !isReference(branch)) return undefined;
  const own = branch.$ref.split("/").at(-1);
  const mapped = Object.entries(asRecord(discriminator.mapping)).filter(([, to]) => to === branch.$ref || to === own);
  return {
    required: levels.some(({ properties }) => properties.has(name)) ? [] : [name],
    properties: { [name]: { enum: mapped.length > 0 ? mapped.map(([value]) => value) : [own] } },
  };
}

const hasOnly = (schema: Fields, ...keywords: string[]) => Object.keys(schema).every((key) => keywords.includes(key));

/** A choice between constants is an enum. Numbers keep their names, without which they mean nothing. */
function asEnum(branches: Fields[]): Fields | undefined {
  const type = branches[0]?.type;
  if (
    !branches.every((branch) => branch.enum && branch.type === type && hasOnly(branch, "type", "enum", "description"))
  )
    return undefined;
  const legend = branches
    .filter(({ description }) => description && type !== "string")
    .map((branch) => `${asList(branch.enum).join(", ")}: ${shortened(asText(branch.description), 40)}`);
  return {
    type,
    enum: [...new Set(branches.flatMap((branch) => asList(branch.enum)))],
    description: shortened(legend.join("; "), 300) || undefined,
  };
}

export function unionOf(converted: Fields[], description: string, isNullable: boolean): Fields {
  const flat = converted.flatMap((branch) => (branch.anyOf ? asList(branch.anyOf).map(asRecord) : [branch]));
  const nullable = isNullable || converted.some((branch) => branch.nullable) || undefined;
  const identified = flat.map(
    ({ nullable: _, ...branch }) => [canonicalJson({ ...branch, description: "" }), branch] as const,
  );
  const branches = [...new Map(identified).values()];
  const anything = branches.find((branch) => hasOnly(branch, "description"));
  if (anything || branches.length === 0) return compact({ description: description || anything?.description });
  const [only] = branches;
  if (only && branches.length === 1)
    return compact({ ...only, nullable, description: description || only.description });
  const choice = asEnum(branches);
  if (!choice) return compact({ description: description || undefined, nullable, anyOf: branches });
  return compact({
    ...choice,
    nullable,
    description: joinSentences(description, asText(choice.description)) || undefined,
  });
}
