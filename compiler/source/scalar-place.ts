import type { Place } from "../diagnostics/source-file.js";
import type { Scalar } from "./nodes.js";

const ESCAPE_LENGTHS: Record<string, number> = { x: 4, u: 6, U: 10 };
const isBlank = (character: string | undefined) =>
  character === " " || character === "\n" || character === "\t" || character === "\r";

/** The source offset of each character of the value that is not blank. Folding and indentation change only blanks. */
function visibleOffsets({ file: { text }, start, end }: Scalar): number[] {
  const style = text[start];
  const offsets: number[] = [];
  let at =
    style === "|" || style === ">"
      ? text.indexOf("\n", start) + 1 || end
      : style === '"' || style === "'"
        ? start + 1
        : start;
  while (at < end) {
    const next = text[at + 1] ?? "";
    if (style === '"' && text[at] === "\\") {
      const length = ESCAPE_LENGTHS[next] ?? 2;
      const code = length > 2 ? Number.parseInt(text.slice(at + 2, at + length), 16) : undefined;
      const blank =
        code === undefined ? "ntr".includes(next) || isBlank(next) : code < 128 && isBlank(String.fromCharCode(code));
      if (!blank) offsets.push(...((code ?? 0) > 0xffff ? [at, at] : [at]));
      at += length;
    } else {
      if (!isBlank(text[at])) offsets.push(at);
      at += style === "'" && text[at] === "'" && next === "'" ? 2 : 1;
    }
  }
  return offsets;
}

function offsetsOf(scalar: Scalar): number[] {
  const visible = visibleOffsets(scalar);
  let seen = 0;
  return scalar.spelling.split("").map((character) => visible[isBlank(character) ? seen : seen++] ?? scalar.end - 1);
}

const knownOffsets = new WeakMap<Scalar, number[]>();

/** A range of a scalar's value, as a place in its file. It is worked out only if a diagnostic reads it. */
export class PlaceWithin implements Place {
  constructor(
    readonly scalar: Scalar,
    readonly from: number,
    readonly to: number,
  ) {}

  get file() {
    return this.scalar.file;
  }

  get start(): number {
    return this.#sourceOffset(this.from);
  }

  get end(): number {
    return this.#sourceOffset(Math.max(this.from, this.to - 1)) + 1;
  }

  #sourceOffset(index: number): number {
    const offsets = knownOffsets.get(this.scalar) ?? offsetsOf(this.scalar);
    knownOffsets.set(this.scalar, offsets);
    const lastVisible = this.scalar.spelling.trimEnd().length - 1;
    return offsets[Math.max(0, Math.min(index, lastVisible))] ?? this.scalar.start;
  }
}
