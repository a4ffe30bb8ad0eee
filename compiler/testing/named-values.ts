// Finds the values that have a name in a text: in XML, forms, addresses, scripts and lines of settings.
import type { Span } from "../../runtime/result/decodings.js";

const NAME = String.raw`([\w.:$\[\]%-]{1,80})`;
/** Each has a name as its first group, and the value as the first of the others that matches. */
const NAMED_VALUES = [
  // An element, perhaps with a CDATA section or with one <value> in it.
  String.raw`<${NAME}(?:\s[^<>]{0,512})?(?<!/)>\s*(?:<value>)?(?:<!\[CDATA\[([\s\S]{1,16384}?)\]\]>|([^<\s][^<]*)(?=</))`,
  // An element that is named by an attribute, as an input is.
  String.raw`\b(?:name|key)=["']${NAME}["'][^<>]{0,512}?(?:\s(?:value|content)=(?:"([^"]+)"|'([^']+)')|(?<!/)>([^<\s][^<]*)(?=</))`,
  // An attribute, or a quoted value in JSON, YAML or a script.
  String.raw`(?<![\w.:$\[\]%-])${NAME}["']? ?[:=] ?(?:"((?:[^"\\\n]|\\.){1,16384})"|'([^'\n]{1,16384})')`,
  // A form or a query.
  String.raw`(?<=^|[\s?&#;])${NAME}=([^\s&"'<>#]+)`,
  // A line of YAML, of headers or of an INI file.
  String.raw`^[ \t-]{0,64}${NAME}(?: ?:| =) +([^\s"'|>{\[].*)`,
].map((source) => new RegExp(source, "dgim"));

export function namedValuesIn(text: string): { name: string; value: string; span: Span }[] {
  return NAMED_VALUES.flatMap((pattern) =>
    Array.from(text.matchAll(pattern), (match) => {
      const span = match.indices?.slice(2).find(Boolean) as Span;
      // A prefix such as "wsse:" is no part of the name.
      const name = (match[1] as string).replace(/^.*:/, "").replace(/%5[BD]/gi, "_");
      return { name, value: text.slice(...span), span };
    }),
  );
}
