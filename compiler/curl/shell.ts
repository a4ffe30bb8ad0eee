// What a shell would hand to curl, worked out without running anything.
import { ImportError } from "../importing/errors.js";

export interface CommandLine {
  /** The arguments after `curl`, with marks for the shell's variables. */
  words: string[];
  /** What is piped or redirected into it. */
  stdin?: { text: string } | { path: string } | undefined;
  /** The shell's variables that it reads, with any value that the text gives them. */
  variables: Map<string, string | undefined>;
  notes: string[];
}

export const isCurl = (word: string) => /(?:^|[\\/])curl(?:\.exe)?$/i.test(word);

/** Only the program is named, as its arguments may be credentials. */
export function substitutionError(opening: string, inside: string, closing: string): ImportError {
  const program = /^\s*([A-Za-z][\w.-]{0,30})(?=[\s)`]|$)/.exec(inside)?.[1];
  return new ImportError(
    `${opening}${program ? `${program} ` : ""}...${closing} would have to be run by a shell, which an import never does. Put its result there, or a variable such as $TOKEN.`,
  );
}

export const afterCurlNote = (what: string) =>
  what === "jq"
    ? "the pipe into jq is not carried over; shape the result with output.transform"
    : `${what} is no part of the request, and is not carried over`;

export const noCurl = () =>
  new ImportError('This is not a curl command. Give one that starts with "curl", such as a browser\'s "Copy as cURL".');

export const severalCommands = () =>
  new ImportError("This holds several curl commands, and a tool makes one request. Import them one at a time.");

export const unclosedQuote = () =>
  new ImportError("The command ends inside quotes. Copy all of it, or close the quote.");

export const lostContinuation = (mark: string) =>
  new ImportError(`A line starts with an option, but the line before it does not end in ${mark}. Add that.`);

export const bareAmpersand = () =>
  new ImportError('An "&" outside quotes ends the command in the middle of its address. Put the address in quotes.');
