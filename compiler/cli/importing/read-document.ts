// Reads the files of an OpenAPI document from the disk or the web, never past the size limit.

import { createReadStream, statSync } from "node:fs";
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { Dispatcher } from "undici";
import { openTransport, type Transport } from "../../../runtime/tooling/index.js";
import { describeAddress, isRemote } from "../../importing/address.js";
import { ImportError } from "../../importing/errors.js";
import { MAX_DOCUMENT_BYTES, tooLarge } from "../../importing/parse-document.js";
import { causeOf } from "../file-errors.js";

const TIMEOUT_SECONDS = 60;

/** A path is relative to the working directory or, failing that, to the project. */
export function addressOf(source: string, directory: string): URL {
  if (!/^[a-z][a-z\d+.-]+:\/\//i.test(source)) {
    const paths = [resolve(source), resolve(directory, source)];
    return pathToFileURL(paths.find((path) => statSync(path, { throwIfNoEntry: false })) ?? resolve(source));
  }
  // It is not quoted, as it may hold a password.
  if (!/^(?:https?:|file:\/\/\/)/i.test(source) || !URL.canParse(source))
    throw new ImportError("The document's address is not a valid http or https URL.");
  const address = new URL(source);
  address.hash = "";
  return address;
}

async function collect(chunks: AsyncIterable<Uint8Array>, address: URL): Promise<Uint8Array> {
  const kept: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MAX_DOCUMENT_BYTES) throw tooLarge(describeAddress(address));
    kept.push(chunk);
  }
  return Buffer.concat(kept);
}

async function download(address: URL, transport: Transport): Promise<Uint8Array> {
  const { fetch } = await import("undici");
  const { username, password, origin, pathname, search } = address;
  const credentials = Buffer.from(decodeURIComponent(`${username}:${password}`)).toString("base64");
  const response = await fetch(origin + pathname + search, {
    dispatcher: (await transport.dispatcher()) as Dispatcher,
    signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000),
    headers: {
      accept: "application/json, application/yaml, */*",
      ...((username || password) && { authorization: `Basic ${credentials}` }),
    },
  });
  if (response.ok && response.body) return collect(response.body, address);
  await response.body?.cancel();
  throw new ImportError(`${describeAddress(address)} answered with status ${response.status}.`);
}

/** Only a code is shown: the messages of an HTTP client may quote the whole address. */
function networkCause(thrown: unknown): string {
  const { name, cause } = thrown as { name?: string; cause?: { code?: string } };
  return name === "TimeoutError"
    ? `it took more than ${TIMEOUT_SECONDS} s`
    : `the request failed${cause?.code ? ` (${cause.code})` : ""}`;
}

export async function withReader<Result>(
  use: (read: (address: URL) => Promise<Uint8Array>) => Promise<Result>,
): Promise<Result> {
  const transport = openTransport({ env: process.env });
  const read = async (address: URL) => {
    try {
      return await (isRemote(address) ? download(address, transport) : collect(createReadStream(address), address));
    } catch (thrown) {
      if (thrown instanceof ImportError) throw thrown;
      throw new ImportError(
        `${describeAddress(address)} cannot be read: ${isRemote(address) ? networkCause(thrown) : causeOf(thrown)}.`,
      );
    }
  };
  try {
    return await use(read);
  } finally {
    await transport.close();
  }
}
