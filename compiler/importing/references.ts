// Finds what each `$ref` points to, in this file or another. A broken one fails only for whoever follows it.
import { percentDecoded } from "../../runtime/core/escapes.js";
import { type Fields, getOwn, isRecord } from "../../runtime/core/json/value.js";
import { describeAddress, isRemote, withoutSecrets } from "./address.js";
import { DanglingReference, ImportError, Unsupported } from "./errors.js";
import { parseDocument } from "./parse-document.js";
import { asRecord, asText } from "./values.js";

const MAX_FILES = 10_000;
/** What stands under these keys is data, in which `$ref` need not be a reference. */
const DATA_KEY = /^(?:examples?|default|enum|const|x-.*)$/;

export interface ReferenceOptions {
  /** Gives a file's bytes, or throws an ImportError. */
  read(address: URL): Promise<Uint8Array>;
  allowRemote?: boolean | undefined;
}

interface Resource {
  root: unknown;
  address: URL;
}

type Visit = [value: object, resource: Resource, isData: boolean];

export const isReference = (value: unknown): value is Fields & { $ref: string } =>
  isRecord(value) && typeof value.$ref === "string";

function atPointer(root: unknown, pointer: string): unknown {
  const keys = pointer.split("/").map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  return keys.slice(1).reduce((value, key) => {
    if (typeof value !== "object" || value === null) return undefined;
    return getOwn(value as Fields, key) ?? getOwn(value as Fields, percentDecoded(key));
  }, root);
}

/** The schemas of a file that have a name of their own: by `$id`, and by `#` and their `$anchor`. */
function namedSchemas(root: unknown): Map<string, Fields> {
  const named = new Map<string, Fields>();
  const all = new Set([root]);
  for (const value of all) {
    if (typeof value !== "object" || value === null) continue;
    const { $id, $anchor } = value as Fields;
    if (typeof $id === "string") named.set($id, value as Fields);
    if (typeof $anchor === "string") named.set(`#${$anchor}`, value as Fields);
    for (const inner of Object.values(value)) if (typeof inner === "object") all.add(inner);
  }
  return named;
}

export class References {
  /** Why references lead nowhere, whether or not a tool needs them. */
  readonly dangling = new Set<string>();
  readonly #targets = new WeakMap<object, unknown>();
  readonly #files = new Map<string, Promise<Resource>>();
  readonly #mappings = new WeakMap<object, [value: string, reference: object][]>();
  readonly #named = new Map<unknown, Map<string, Fields>>();

  private constructor(readonly options: ReferenceOptions) {}

  /** Reads every file that the document leads to, so that all later work needs no I/O. */
  static async load(root: Fields, address: URL, options: ReferenceOptions): Promise<References> {
    const references = new References(options);
    references.#files.set(address.href, Promise.resolve({ root, address }));
    const seen = new WeakSet<object>();
    const pending: Visit[] = [[root, { root, address }, false]];
    for (let visit = pending.pop(); visit; visit = pending.pop()) {
      const [value, outer, isData] = visit;
      if (seen.has(value)) continue;
      seen.add(value);
      const resource = typeof (value as Fields).$id === "string" ? { ...outer, scope: value } : outer;
      for (const [key, inner] of Object.entries(value))
        if (typeof inner === "object" && inner !== null) pending.push([inner, resource, isData || DATA_KEY.test(key)]);
      // A broken entry of a mapping only loses its subtype, so it is read as data.
      for (const [, reference] of references.#readMapping(value as Fields)) pending.push([reference, resource, true]);
      if (!isReference(value)) continue;
      try {
        const [target, home] = await references.#find(value.$ref, resource);
        references.#targets.set(value, target);
        if (typeof target === "object" && target !== null) pending.push([target, home, isData]);
      } catch (thrown) {
        if (!(thrown instanceof Unsupported || thrown instanceof ImportError)) throw thrown;
        const message = `the reference "${withoutSecrets(value.$ref)}" ${thrown instanceof ImportError ? "cannot be followed: " : ""}${thrown.message.replace(/\.$/, "")}`;
        const isDangling = thrown instanceof DanglingReference || thrown instanceof ImportError;
        references.#targets.set(value, isDangling ? new DanglingReference(message) : new Unsupported(message));
        if (isDangling && !isData) references.dangling.add(message);
      }
    }
    return references;
  }

  /** A discriminator's mapping holds references as bare text, or the names of schemas. */
  #readMapping(discriminator: Fields): [value: string, reference: object][] {
    if (typeof discriminator.propertyName !== "string") return [];
    const entries = Object.entries(asRecord(discriminator.mapping)).map(([value, to]): [string, object] => {
      const isAddress = /[#/]|\.(?:json|ya?ml)$/i.test(asText(to));
      return [value, { $ref: isAddress ? to : `#/components/schemas/${asText(to)}` }];
    });
    this.#mappings.set(discriminator, entries);
    return entries;
  }

  mappingOf(discriminator: object): [value: string, reference: object][] {
    return this.#mappings.get(discriminator) ?? [];
  }

  #byName(root: unknown, name: string): Fields | undefined {
    if (!this.#named.has(root)) this.#named.set(root, namedSchemas(root));
    return this.#named.get(root)?.get(name);
  }

  #open(location: string, from: URL): Promise<Resource> {
    if (!URL.canParse(location, from.href)) throw new DanglingReference("is not a valid address");
    const address = new URL(location, from);
    const known = this.#files.get(address.href);
    if (known) return known;
    if (isRemote(address)) {
      if (!this.options.allowRemote) throw new Unsupported("is remote, and is fetched only with --remote-refs");
    } else if (isRemote(from) || /^(?:[a-z][\w+.-]*:|[/\\])/i.test(location.trim()) || address.host !== "")
      throw new Unsupported("is neither a web address nor a path relative to a local document");
    // Otherwise a document could have any of the user's files quoted in a message or a description.
    else if (!/\.(?:json|ya?ml)$/i.test(address.pathname)) throw new Unsupported("is not a .json, .yaml or .yml file");
    if (this.#files.size >= MAX_FILES) throw new Unsupported(`is past the limit of ${MAX_FILES} files`);
    const opened = this.options
      .read(address)
      .then((bytes) => ({ root: parseDocument(bytes, describeAddress(address)), address }));
    this.#files.set(address.href, opened);
    return opened;
  }

  async #find(reference: string, from: Resource & { scope?: object }): Promise<[unknown, Resource]> {
    const [location = "", fragment = ""] = reference.split(/#(.*)/s);
    const identified = location === "" ? from.scope : this.#byName(from.root, location);
    const home = location === "" || identified ? from : await this.#open(location, from.address);
    const pointer = fragment.startsWith("/") ? fragment : percentDecoded(fragment);
    const target =
      pointer === "" || pointer.startsWith("/")
        ? (atPointer(identified, pointer) ?? atPointer(home.root, pointer))
        : this.#byName(home.root, `#${pointer}`);
    if (target === undefined) throw new DanglingReference(`points to nothing in ${describeAddress(home.address)}`);
    return [target, home];
  }

  /** What one reference points to, which may be another. */
  target(reference: object): unknown {
    const target = this.#targets.get(reference);
    if (target instanceof Unsupported) throw target;
    return target;
  }

  /** An object with its references followed. Fields beside a `$ref` win. */
  resolve(value: unknown): Fields {
    const passed = new Set<unknown>();
    let [current, beside] = [value, {}];
    while (isReference(current)) {
      if (passed.has(current))
        throw new DanglingReference(`the reference "${withoutSecrets(current.$ref)}" leads to itself`);
      passed.add(current);
      const { $ref: _, ...own } = current;
      [current, beside] = [this.target(current), { ...own, ...beside }];
    }
    return passed.size > 0 ? { ...asRecord(current), ...beside } : asRecord(current);
  }
}

/** For what a tool can do without, such as the description of a reply. */
export function unlessBroken<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (thrown) {
    if (thrown instanceof Unsupported) return undefined;
    throw thrown;
  }
}
