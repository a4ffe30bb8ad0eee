// Tag objects, as toolsets.
import { plainProse } from "../importing/prose.js";
import { asList, asRecord, asText } from "../importing/values.js";
import type { ApiDocument } from "./document.js";

export const titleOf = ({ root }: ApiDocument) => plainProse(asRecord(root.info).title, 80);

export function tagDescriptions({ root }: ApiDocument): Map<string, string> {
  const tags = asList(root.tags).map(asRecord).toReversed();
  return new Map(tags.map(({ name, summary, description }) => [asText(name), plainProse(summary ?? description, 100)]));
}
