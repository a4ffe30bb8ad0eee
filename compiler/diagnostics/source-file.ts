export class SourceFile {
  #lineStarts?: number[];

  constructor(
    readonly path: string,
    /** With line breaks as `\n`. */
    readonly text: string,
  ) {}

  lineAt(offset: number): { line: number; lineStart: number; lineEnd: number } {
    this.#lineStarts ??= lineStartsOf(this.text);
    const starts = this.#lineStarts;
    let low = 0;
    for (let high = starts.length - 1; low < high; ) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, lineStart: starts[low] as number, lineEnd: (starts[low + 1] ?? this.text.length + 1) - 1 };
  }
}

export function lineStartsOf(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

export interface Place {
  file: SourceFile;
  start: number;
  end: number;
}

/** For a problem with a file as a whole. */
export function wholeFile(path: string): Place {
  return { file: new SourceFile(path, ""), start: 0, end: 0 };
}

export function describePlace({ file, start }: Place): string {
  return `${file.path}:${file.lineAt(start).line}`;
}
