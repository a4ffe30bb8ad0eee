// One walk that resolves aliases and merge keys and checks duplicates and depth. The library's own are quadratic.
import {
  type Alias,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type ParsedNode,
  type YAMLMap,
  type Scalar as YamlScalar,
} from "yaml";
import { suggest } from "../../runtime/core/names.js";
import { describeBytes } from "../../runtime/core/quantities.js";
import type { Code } from "../diagnostics/catalogue.js";
import type { Report } from "../diagnostics/reporter.js";
import type { Place, SourceFile } from "../diagnostics/source-file.js";
import { SOURCE_LIMITS } from "./limits.js";
import type { Entry, Mapping, Node, Scalar } from "./nodes.js";
import { reportUnquoted } from "./syntax-errors.js";

const BYTES_PER_NODE = 16;

/** Thrown after a report, when the rest of the file cannot be read. */
export class Abandoned {}

interface Anchored {
  node: Node;
  bytes: number;
  height: number;
}

export function reportTooDeep(place: Place, report: Report): void {
  report(
    "too_deep",
    place,
    `This is nested deeper than the limit of ${SOURCE_LIMITS.nesting} levels.`,
    "Flatten the structure.",
  );
}

export class TreeBuilder {
  readonly #file: SourceFile;
  readonly #report: Report;
  /** Undefined while the anchored value is still being read. */
  readonly #anchors = new Map<string, Anchored | undefined>();
  readonly #earlierAnchors = new Set<string>();
  #aliases = 0;
  #aliasedBytes = 0;
  #bytes = 0;
  #deepest = 0;

  constructor(file: SourceFile, report: Report) {
    this.#file = file;
    this.#report = report;
  }

  document(contents: ParsedNode): Node {
    for (const name of this.#anchors.keys()) this.#earlierAnchors.add(name);
    this.#anchors.clear();
    return this.#build(contents, 1);
  }

  #abandon(code: Code, place: Place, message: string, hint: string): never {
    this.#report(code, place, message, hint);
    throw new Abandoned();
  }

  #reach(depth: number, place: Place): void {
    this.#deepest = Math.max(this.#deepest, depth);
    if (depth <= SOURCE_LIMITS.nesting) return;
    reportTooDeep(place, this.#report);
    throw new Abandoned();
  }

  #build(source: ParsedNode, depth: number): Node {
    const place = { file: this.#file, start: source.range[0], end: source.range[1] };
    if (isAlias(source)) return this.#alias(source, place, depth);
    if (!source.anchor) return this.#value(source, place, depth);
    const [bytesBefore, deepestBefore] = [this.#bytes, this.#deepest];
    this.#anchors.set(source.anchor, undefined);
    this.#deepest = depth - 1;
    const node = this.#value(source, place, depth);
    this.#anchors.set(source.anchor, { node, bytes: this.#bytes - bytesBefore, height: this.#deepest - depth });
    this.#deepest = Math.max(this.#deepest, deepestBefore);
    return node;
  }

  #alias({ source: name }: Alias, place: Place, depth: number): Node {
    const anchored = this.#anchors.get(name);
    if (!anchored && this.#anchors.has(name)) {
      this.#abandon(
        "invalid_alias",
        place,
        `The alias *${name} is inside its own anchor.`,
        "A value cannot contain itself: remove the alias.",
      );
    }
    if (!anchored && this.#earlierAnchors.has(name)) {
      this.#abandon(
        "invalid_alias",
        place,
        `The anchor &${name} is in another document, and anchors do not cross "---".`,
        'Repeat the value here, or share it through _service.yaml or "extends".',
      );
    }
    if (!anchored) {
      const known = this.#anchors.size > 0 ? `${suggest(name, this.#anchors.keys(), "anchors")} ` : "";
      this.#abandon(
        "invalid_alias",
        place,
        `No anchor &${name} stands above this in the document.`,
        `${known}If the * is text, put the value in quotes.`,
      );
    }
    this.#bytes += anchored.bytes;
    this.#aliasedBytes += anchored.bytes;
    if (++this.#aliases > SOURCE_LIMITS.aliases) {
      this.#abandon(
        "too_many_aliases",
        place,
        "This file has more aliases than the limit of 1,000.",
        "Split it into several files.",
      );
    }
    if (this.#aliasedBytes > SOURCE_LIMITS.aliasedBytes) {
      const message = `This file's aliases expand to more than the limit of ${describeBytes(SOURCE_LIMITS.aliasedBytes)}.`;
      this.#abandon("too_many_aliases", place, message, "Do not nest aliases within aliases.");
    }
    this.#reach(depth + anchored.height, place);
    return anchored.node;
  }

  #value(source: ParsedNode, place: Place, depth: number): Node {
    this.#bytes += BYTES_PER_NODE;
    if (isScalar(source)) return this.#scalar(source, place);
    this.#reach(depth, place);
    if (isMap(source)) return this.#mapping(source as YAMLMap.Parsed, place, depth);
    const items = isSeq(source) ? (source.items as ParsedNode[]).map((item) => this.#build(item, depth + 1)) : [];
    return { kind: "list", items, file: place.file, start: place.start, end: place.end };
  }

  #scalar(source: YamlScalar, { file, start, end }: Place): Scalar {
    let value = source.value as Scalar["value"];
    if (typeof value === "bigint" && Number.isSafeInteger(Number(value))) value = Number(value);
    const spelling = typeof value === "string" ? value : (source.source ?? String(value));
    this.#bytes += spelling.length;
    if (source.type === "PLAIN" && typeof value === "string" && /^ #\d/.test(file.text.slice(end, end + 3))) {
      const message = 'YAML reads " #" as the start of a comment, so the text ends here.';
      this.#report(
        "text_cut_by_comment",
        { file, start: end + 1, end: end + 2 },
        message,
        'Put the whole value in quotes, or a space after "#" if it is a comment.',
      );
    }
    return { kind: "scalar", value, spelling, file, start, end };
  }

  #mapping(source: YAMLMap.Parsed, { file, start, end }: Place, depth: number): Node {
    // A formatter takes {{name}} for a map too, and spaces it out as { { name } }.
    if (
      source.flow &&
      source.items[0]?.value === null &&
      /^\{(?: ?\{|[\w.]+\})/.test(file.text.slice(start, Math.min(end, start + 200)))
    ) {
      const spelling = file.text.slice(start, end);
      reportUnquoted({ file, start, end }, this.#report);
      return { kind: "scalar", value: spelling, spelling, file, start, end };
    }
    const entries = new Map<string, Entry>();
    const merged: Mapping[] = [];
    // A second tool repeats most keys of the first, which is one mistake.
    let holdsSecondTool = false;
    for (const pair of source.items) {
      const key = pair.key ? this.#build(pair.key, depth + 1) : undefined;
      if (key?.kind !== "scalar")
        this.#abandon("yaml_syntax", key ?? { file, start, end }, "A key must be text.", "Put it in quotes.");
      const isMerge = key.spelling === "<<" && file.text[key.start] === "<";
      const value = pair.value
        ? this.#build(pair.value, isMerge ? depth : depth + 1)
        : { ...key, value: null, spelling: "" };
      const earlier = entries.get(key.spelling);
      if (isMerge) merged.push(...this.#mergeSources(key, value));
      else if (!earlier) entries.set(key.spelling, { key, value });
      else if (!holdsSecondTool) {
        holdsSecondTool = key.spelling === "name" && depth === 1;
        const hint = holdsSecondTool
          ? 'Put a line with "---" between two tools.'
          : "Remove one, or join their contents.";
        this.#report(
          "duplicate_key",
          key,
          `"${key.spelling}" is already given on line ${file.lineAt(earlier.key.start).line}.`,
          hint,
        );
      }
    }
    for (const mapping of merged)
      for (const [name, entry] of mapping.entries) if (!entries.has(name)) entries.set(name, entry);
    return { kind: "map", entries, file, start, end };
  }

  #mergeSources(key: Scalar, value: Node): Mapping[] {
    const sources = value.kind === "list" ? value.items : [value];
    if (sources.every((source) => source.kind === "map")) return sources;
    this.#abandon(
      "invalid_alias",
      key,
      "Only maps can be merged with <<.",
      "Give it an alias of a map, or a list of them.",
    );
  }
}
