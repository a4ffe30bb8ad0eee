// One request as somebody sent it, whatever it was written in. Any text in it may hold marks.
import type { Fields } from "../../runtime/core/json/value.js";

export interface Field {
  name: string;
  value: string;
  description?: string | undefined;
  /** It is known, but not sent. */
  isOff?: boolean | undefined;
  /** For a multipart field. With `isPath`, the value names the file that has the content. */
  part?: { isPath?: boolean; filename?: string | false | undefined; type?: string | undefined } | undefined;
}

export type SampleBody =
  { type: "text"; text: string } | { type: "form" | "multipart"; fields: Field[] } | { type: "file"; path: string };

export interface Sample {
  method: string;
  /** With its query as it is sent. */
  url: string;
  /** Further pairs of the query, decoded. */
  query: Field[];
  headers: Field[];
  body?: SampleBody | undefined;
  /** As the key `auth` has it, but with the credentials themselves. */
  auth?: Record<string, string> | undefined;
  /** Other keys of `execution`, such as `timeout`. */
  settings?: Fields;
  saveTo?: string | undefined;
}

/** What is known of a value that a sample leaves open. */
export interface Input {
  value?: string | undefined;
  description?: string | undefined;
  /** Its value only shows what it looks like. */
  isExample?: boolean;
  isSecret?: boolean;
  /** It is made up anew for each use, so it is neither shared nor a variable. */
  isPerCall?: boolean;
}

export const headerOf = (headers: Field[], name: string) =>
  headers.find((header) => header.name.toLowerCase() === name)?.value;

/** As documentation writes a value for the reader to fill in: `<id>` or `YOUR_ID`. Gives what it is called. */
export const blankIn = (text: string) =>
  /^<(?!(?:br|hr|p|b|i|div|html|script)>)([A-Za-z][\w .-]{0,60})>$/i.exec(text)?.[1] ??
  /^YOUR[_-]([\w-]+)$/.exec(text)?.[1];

/** The fields of a query or a form, and the pairs that only their own spelling gives: `flag`, `a=%FF`. */
export function readPairs(text: string): { fields: Field[]; others: string[] } {
  const [fields, others]: [Field[], string[]] = [[], []];
  for (const pair of text.split("&").filter(Boolean)) {
    try {
      const [name, value] = pair.split(/=(.*)/s, 2).map((side) => decodeURIComponent(side.replaceAll("+", " ")));
      if (name && value !== undefined) fields.push({ name, value });
      else others.push(pair);
    } catch {
      others.push(pair);
    }
  }
  return { fields, others };
}
