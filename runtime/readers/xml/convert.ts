import { parseXml, XmlElement, XmlText } from "@rgrove/parse-xml";
import { type Json, setOwn } from "../../core/json/value.js";

function convert(element: XmlElement): Json {
  const groups = new Map<string, Json[]>();
  let text = "";
  for (const child of element.children) {
    if (child instanceof XmlText) text += child.text;
    else if (child instanceof XmlElement) {
      if (!groups.has(child.name)) groups.set(child.name, []);
      groups.get(child.name)?.push(convert(child));
    }
  }
  const attributes = Object.entries(element.attributes).filter(([name]) => !/^xmlns(?::|$)/.test(name));
  if (groups.size === 0 && attributes.length === 0) return text.trim();
  const fields: Record<string, Json> = {};
  for (const [name, value] of attributes) fields[`@${name}`] = value;
  for (const [name, values] of groups) setOwn(fields, name, values.length === 1 ? (values[0] as Json) : values);
  // Among elements, text is prose with markup in it, which only makes sense whole.
  if (text.trim()) fields["#text"] = element.text.trim();
  return fields;
}

/** Elements become fields, attributes `@name`, and text beside them `#text`. Every value stays text; no DTD is read. */
export function xmlToJson(xml: string): Json {
  const { root } = parseXml(xml.trimStart(), { ignoreUndefinedEntities: true });
  return root && { [root.name]: convert(root) };
}
