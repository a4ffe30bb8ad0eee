import { dataUrl, type ModelResult } from "./binary.js";

export type ResponsesContent =
  string | ({ type: "input_text"; text: string } | { type: "input_image"; image_url: string })[];

/** The `output` of a function call in OpenAI's Responses API. */
export function responsesContent({ text, attachments }: ModelResult): ResponsesContent {
  const pictures = attachments.map((picture) => ({ type: "input_image" as const, image_url: dataUrl(picture) }));
  return pictures.length > 0 ? [{ type: "input_text", text }, ...pictures] : text;
}
