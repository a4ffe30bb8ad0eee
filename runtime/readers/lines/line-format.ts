// What the formats that hold a list in lines have in common. Text may reach them in pieces of any size.
import { ToolFailure } from "../../core/failure.js";
import { summarizeBody } from "../../result/error-body.js";

export interface LineParser {
  /** `isEnded` is false for a last line that has no line break. */
  line(text: string, number: number, isEnded: boolean): void;
  end?(): void;
}

export type LineFormat = (emit: (item: unknown) => void) => LineParser;

export function malformedLine(number: number, text: string, fault: string): ToolFailure {
  return new ToolFailure("invalid_response", `Line ${number} ${fault}: ${summarizeBody(text)}`);
}

export class ItemReader {
  /** Those that nobody has taken out yet. A malformed line leaves the ones before it here. */
  readonly items: unknown[] = [];
  readonly #parser: LineParser;
  #unfinished = "";
  #lines = 0;
  #followsReturn = false;

  constructor(format: LineFormat) {
    this.#parser = format((item) => this.items.push(item));
  }

  feed(text: string): void {
    if (text === "") return;
    const lines = (this.#followsReturn && text[0] === "\n" ? text.slice(1) : text).split(/\r\n?|\n/);
    this.#followsReturn = text.endsWith("\r");
    lines[0] = this.#unfinished + lines[0];
    this.#unfinished = lines.pop() as string;
    for (const line of lines) this.#parser.line(line, ++this.#lines, true);
  }

  end(): void {
    if (this.#unfinished) this.#parser.line(this.#unfinished, ++this.#lines, false);
    this.#parser.end?.();
  }
}

export function readItems(format: LineFormat, text: string): unknown[] {
  const reader = new ItemReader(format);
  reader.feed(text);
  reader.end();
  return reader.items;
}
