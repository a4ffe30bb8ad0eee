// From pasted text to curl's arguments: which shell it was written for, and what surrounds the command.
import { MEGABYTE } from "../../runtime/core/limits.js";
import { ImportError } from "../importing/errors.js";
import { refuseMarks } from "../samples/marks.js";
import { readBash } from "./bash.js";
import type { CommandLine } from "./shell.js";
import { CMD_VARIABLE, readCmd, readPowerShell } from "./windows.js";

const PROMPT =
  /^(?:PS(?: [^\n>]{0,200})?>|[A-Z]:\\[^\n>]{0,200}>|(?:\(\S+\) )?(?:\[[^\n\]]{1,200}\]|\S{1,80}@[^\n$#%]{1,200}|~\S{0,200} ?|bash-\S{1,9})?[$#%>❯➜])[ \t]*(?=curl\b|export |\w+=)/m;

function readerOf(text: string, prompt: string): (text: string) => CommandLine {
  if (prompt.startsWith("PS")) return readPowerShell;
  if (/^[A-Z]:/.test(prompt) || /^curl\S* +(?:-\S+ +)*\^"/im.test(text)) return readCmd;
  // The first continuation decides, as a later one may be text in a body.
  const continuation = /[ \t]([\\^`])[ \t]*\n/.exec(text.replace(/(?<=\s)'[^']*'/g, "''"))?.[1];
  if (continuation) return continuation === "\\" ? readBash : continuation === "^" ? readCmd : readPowerShell;
  const unquoted = text.replace(/"(?:[^"\\]|\\.)*"|('[^']*')/g, (found, single) => (single ? "''" : found));
  const hasSingleQuotes = /(?:^|\s)\$?''/.test(unquoted);
  if (/\$\{?env:|^\$\w+ *=/im.test(unquoted)) return readPowerShell;
  if (/curl\.exe\b/i.test(unquoted)) return hasSingleQuotes || /`|--%|\$\w/.test(text) ? readPowerShell : readCmd;
  const isCmd = text.search(CMD_VARIABLE) >= 0 || /[\s@][A-Z]:\\\w|\s\^"/.test(unquoted);
  return isCmd && !hasSingleQuotes && !/\$[\w({]/.test(text) ? readCmd : readBash;
}

export function readCommandLine(pasted: string): CommandLine {
  if (pasted.length > MEGABYTE)
    throw new ImportError(
      "The command is longer than the limit of 1 MB. Put its body in a file, and name that with @.",
    );
  refuseMarks(pasted, "The command");
  const bare = pasted
    .replace(/\r\n?/g, "\n")
    .trim()
    .replace(/^```\w*\n(.*)\n```$|^`(curl [^`]*)`$/s, "$1$2")
    // Web pages indent and separate with no-break spaces.
    .replace(/^[ \xa0]+(?=-)|(?<=^curl|\s-{1,2}[\w-]{1,30})\xa0|\xa0(?=-{1,2}[A-Za-z]|\\$)/gm, (spaces) =>
      " ".repeat(spaces.length),
    );
  if (bare === "") throw new ImportError("The command is empty.");
  if (/^(?:\$\w+ *= *)?(?:Invoke-(?:WebRequest|RestMethod)|iwr|irm)\b/im.test(bare))
    throw new ImportError(
      'This is PowerShell\'s own web request, not a curl command. In a browser, use "Copy as cURL".',
    );
  const prompt = PROMPT.exec(bare.slice(0, 10_000))?.[0] ?? "";
  // A comment may begin as a root prompt does.
  const isComment = prompt.startsWith("#") && /^\s*curl\b/m.test(bare);
  const text =
    prompt && !isComment
      ? bare
          .split("\n")
          .map((line) => (line.startsWith(prompt) ? line.slice(prompt.length) : line))
          .join("\n")
          .replace(/(?<=[\\`^]\n)(?:>>?|More\?) /g, "")
      : bare;
  return readerOf(text, prompt)(text);
}
