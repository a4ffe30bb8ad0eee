// Renders a template that spells out JSON. An argument between the author's quotes is escaped, so it stays one string.

import type { Template } from "../plan/project.js";
import { isVerbatim, toText } from "./helpers.js";
import { type RenderInput, walkTemplate } from "./template.js";

export const isJsonType = (contentType = "") => /^[^;]*[/+-](?:nd)?json\s*(?:;|$)/i.test(contentType);

export function renderJsonText(template: Template, input: RenderInput): string {
  let text = "";
  let isInString = false;
  const literal = (written: string) => {
    text += written;
    for (const [token] of written.matchAll(/\\.|"/gs)) if (token === '"') isInString = !isInString;
  };
  walkTemplate(template, input, {
    literal,
    variable: literal,
    argument(value, { put }) {
      text += isInString && !isVerbatim(put) ? JSON.stringify(toText(value)).slice(1, -1) : toText(value);
    },
  });
  return text;
}
