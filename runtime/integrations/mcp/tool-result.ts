import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";
import type { InvokeResult, JsonSchema } from "../../core/api.js";
import { isRecord } from "../../core/json/value.js";
import { mayHoldBinary } from "../../result/binaries.js";
import { cutText } from "../../result/budget.js";
import { styleOf } from "../../result/refit.js";
import { type Attachment, type Carrier, hasLostShape, splitBinary, textOfObjects } from "../adapters/binary.js";
import { allowingCut, cutObject } from "./cut-structure.js";
import { outputCheckFor } from "./output-schema.js";

/** Clients on stdio hang up on a message of 10 MB. */
const MEDIA: Carrier = { types: /^(?:image|audio)\//, mostChars: 8_000_000 };

const textBlock = (text: string): ContentBlock => ({ type: "text", text });

const mediaBlock = ({ mimeType, base64 }: Attachment): ContentBlock => ({
  type: mimeType.startsWith("image/") ? "image" : "audio",
  mimeType,
  data: base64,
});

/** A client accepts a result without matching structure only as an error, so that must not read as "try again". */
function unstructured(content: ContentBlock[], why: string): CallToolResult {
  const note = `The call succeeded, so do not repeat it. Its result is marked as an error only because ${why}.`;
  return { content: [...content, textBlock(note)], isError: true };
}

/** An error never has `structuredContent`: older clients check that against the output schema too. */
export async function toolResult(result: InvokeResult, outputSchema: JsonSchema | undefined): Promise<CallToolResult> {
  if (!result.ok) return { content: [textBlock(result.text)], isError: true };
  const { text, data } = result;
  if (outputSchema || mayHoldBinary(text) || text !== JSON.stringify(data)) return reshaped(result, outputSchema);
  const content = [textBlock(text)];
  const shown: unknown = JSON.parse(text);
  return isRecord(shown) ? { content, structuredContent: shown } : { content };
}

/** For a result that has a schema to fit, was cut, or may hold binary data. */
async function reshaped(
  result: InvokeResult & { ok: true },
  outputSchema: JsonSchema | undefined,
): Promise<CallToolResult> {
  const split = splitBinary(result, MEDIA);
  const media = split.attachments.map(mediaBlock);
  // A client may be a program, so other binary data stays if the budget holds it.
  const staysWhole = split.text !== result.text && media.length === 0 && JSON.stringify(result.data) === result.text;
  const { text, data } = staysWhole ? result : split;
  const json = JSON.stringify(data);
  const objects = textOfObjects(result, data, json, text);
  const shown: unknown = JSON.parse(objects);
  const isOnlyMedia = media.length > 0 && isRecord(shown) && "base64" in shown && Object.keys(shown).length === 2;
  const content = isOnlyMedia ? media : [...media, textBlock(text)];
  const isCut = hasLostShape(objects, json);
  const check =
    outputSchema && outputCheckFor(outputSchema) && outputCheckFor(isCut ? allowingCut(outputSchema) : outputSchema);
  // A client that is given structure may show nothing else.
  if (!check)
    return isRecord(shown) && media.length === 0 && !isCut ? { content, structuredContent: shown } : { content };

  const cutTo = (room: number) => cutObject(JSON.parse(json), room, styleOf(result)?.keep === "tail");
  // The failures that steps went on after, where the schema leaves room for one more key.
  if (isCut && isRecord(data) && isRecord(shown) && shown.failed && !("failed" in data)) {
    const { failed } = shown;
    const rest = cutTo(objects.length - JSON.stringify({ failed }).length);
    if (rest && !(await check({ ...rest, failed }))) return { content, structuredContent: { ...rest, failed } };
  }
  const structuredContent = isCut && isRecord(data) ? cutTo(objects.length) : shown;
  if (structuredContent !== undefined && !(await check(structuredContent))) return { content, structuredContent };
  const problem = await outputCheckFor(outputSchema)?.(JSON.parse(JSON.stringify(result.data)));
  if (problem) {
    const isWide = /must be (?:integer|number)/.test(problem) && /"-?\d{16,}"/.test(json);
    const cause = isWide ? ". An integer beyond 2^53 is text, for which the schema needs type: [integer, string]" : "";
    return unstructured(content, `it does not match the tool's output schema: ${cutText(problem, 200)}${cause}`);
  }
  const change = objects === json ? "its binary data had to be taken out" : "it had to be cut";
  return unstructured(content, `${change}, and so breaks the tool's output schema`);
}
