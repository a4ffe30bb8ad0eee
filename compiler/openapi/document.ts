import type { Fields } from "../../runtime/core/json/value.js";
import { describeAddress } from "../importing/address.js";
import { checkVersion, parseDocument } from "../importing/parse-document.js";
import { type ReferenceOptions, References } from "../importing/references.js";
import { SchemaMerger } from "../importing/schema/merge.js";

export interface ApiDocument {
  root: Fields;
  address: URL;
  isSwagger: boolean;
  references: References;
  schemas: SchemaMerger;
}

export async function readTree(address: URL, { read }: Pick<ReferenceOptions, "read">): Promise<unknown> {
  return parseDocument(await read(address), describeAddress(address));
}

/** The last step that waits for files. All that follows is a pure function of its result. */
export async function loadDocument(address: URL, options: ReferenceOptions, tree?: unknown): Promise<ApiDocument> {
  const root = checkVersion(tree ?? (await readTree(address, options)), describeAddress(address));
  const references = await References.load(root, address, options);
  return {
    root,
    address,
    isSwagger: root.openapi === undefined,
    references,
    schemas: new SchemaMerger(root, references),
  };
}
