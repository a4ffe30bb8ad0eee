import type { CallContext } from "../context/call-context.js";
import { asFailure } from "../core/failure.js";
import type { Soon } from "../core/soon.js";
import type { OutputPlan } from "../plan/project.js";
import { decodeBody, decodeMarkup, decodeText, jsonOrText, markupOf, mimeTypeOf } from "./decode.js";

/** In a worker where there are any, under the limits of a transform: on some pages the readers take time out of all proportion. */
async function readMarkup(
  markup: "xml" | "html",
  text: string,
  address: string,
  { host, control }: CallContext,
): Promise<unknown> {
  try {
    const job = {
      source: markup,
      json: JSON.stringify([text, address]),
      asList: false,
    };
    return JSON.parse((await host.resource(host.part(markup)).run(job, control)) ?? "null");
  } catch (thrown) {
    throw asFailure(thrown, "invalid_response", `The reply could not be read as ${markup.toUpperCase()}`);
  }
}

/** The formats that a file's text is read by too. Each has a part of its name. */
export const isDataFormat = (format: OutputPlan["format"]) =>
  format === "csv" || format === "yaml" || format === "ndjson" || format === "sse";

/** The value of a body. `address` is what links in a page are relative to. */
export function readBody(
  bytes: Uint8Array,
  contentType: string,
  format: OutputPlan["format"],
  address: string,
  context: CallContext,
): Soon<unknown> {
  if (isDataFormat(format))
    return context.host
      .part(format)(bytes, contentType)
      .catch((thrown: unknown) => {
        throw asFailure(thrown, "invalid_response", `The data could not be read as ${format.toUpperCase()}`);
      });
  const markup = bytes.length > 0 ? markupOf(contentType, format) : undefined;
  if (!markup) return decodeBody(bytes, contentType, format);
  // Many servers label whatever they send as HTML.
  if (format !== "xml" && /^\s*[[{"]/.test(decodeText(bytes.subarray(0, 256), contentType))) {
    const text = decodeText(bytes, contentType);
    const value = jsonOrText(text);
    if (value !== text) return value;
  }
  // A tool that reads pages also meets plain text, JSON and images, which are not HTML whatever it states.
  const isOtherKind =
    markup === "html" &&
    !/^$|html|xml|octet-stream/.test(mimeTypeOf(contentType)) &&
    !/^\s*</.test(decodeText(bytes.subarray(0, 100), contentType));
  return isOtherKind
    ? decodeBody(bytes, contentType, undefined)
    : readMarkup(markup, decodeMarkup(bytes, contentType), address.replace(/\?.*/s, ""), context);
}
