// A command as cmd.exe and PowerShell read it. Neither has a parser for JavaScript, and one command needs little of one.
import { ImportError } from "../importing/errors.js";
import { variableMark } from "../samples/marks.js";
import {
  afterCurlNote,
  bareAmpersand,
  type CommandLine,
  isCurl,
  lostContinuation,
  noCurl,
  severalCommands,
  substitutionError,
  unclosedQuote,
} from "./shell.js";

/** `%C3%A9` and `%E9t%E9` are percent-encoding. */
export const CMD_VARIABLE = /%(?![\dA-Fa-f]{2}(?:%|\w*%[\dA-Fa-f]{2}))([A-Za-z_]\w+)%/g;

/** How a Windows program splits its command line into arguments. */
function splitArguments(line: string): string[] {
  const words: string[] = [];
  let [word, isQuoted]: [string | undefined, boolean] = [undefined, false];
  for (let at = 0; at < line.length; at++) {
    const start = at;
    while (line[at] === "\\") at++;
    const [backslashes, character = ""] = [at - start, line[at]];
    if (backslashes > 0) word = (word ?? "") + "\\".repeat(character === '"' ? backslashes >> 1 : backslashes);
    if (character === '"') {
      const isDoubled = backslashes % 2 === 0 && isQuoted && line[at + 1] === '"';
      if (isDoubled) at++;
      if (isDoubled || backslashes % 2 === 1) word = `${word ?? ""}"`;
      else [word, isQuoted] = [word ?? "", !isQuoted];
    } else if (!isQuoted && /[ \t]/.test(character)) {
      if (word !== undefined) words.push(word);
      word = undefined;
    } else word = (word ?? "") + character;
  }
  if (isQuoted) throw unclosedQuote();
  return word === undefined ? words : [...words, word];
}

function commandLineOf(commands: string[][], variables: CommandLine["variables"], mark: string): CommandLine {
  const [curl, another] = commands.filter(([program = ""]) => isCurl(program));
  if (another) throw severalCommands();
  if (!curl) throw noCurl();
  const others = commands.filter((command) => command !== curl).flatMap((command) => command.slice(0, 1));
  if (others.some((program) => /^-+[A-Za-z]/.test(program))) throw lostContinuation(mark);
  const notes = others.map((program) => afterCurlNote(/^(?:>|[A-Za-z-]{1,20}$)/.exec(program)?.[0] ?? "other text"));
  return { words: curl.slice(1), variables, notes };
}

function withCmdVariables(text: string, variables: CommandLine["variables"]): string {
  return text.replace(CMD_VARIABLE, (_, name: string) => {
    if (!variables.has(name)) variables.set(name, undefined);
    return variableMark(name);
  });
}

export function readCmd(text: string): CommandLine {
  const variables: CommandLine["variables"] = new Map();
  const unset = text.replace(/^set +"?(\w+)=(.*?)"?$/gim, (_, name: string, value: string) => {
    variables.set(name, value);
    return "";
  });
  const source = withCmdVariables(unset, variables).replace(/(?<=\s\^)[ \t]+$/gm, "");
  const lines = [""];
  // With \" cmd loses track of the quotes that curl sees, and what its author meant is what curl sees.
  let [isQuoted, isQuotedForCurl] = [false, false];
  for (let at = 0; at < source.length; at++) {
    let character = source[at] as string;
    if (character === "^" && (!isQuoted || source[at + 1] === "\n")) {
      if (source[++at] === "\n") at++;
      character = source[at] ?? "";
    } else if (character === '"') isQuoted = !isQuoted;
    else if (character === "\n" || (!isQuoted && !isQuotedForCurl && /[|&>]/.test(character))) {
      if (character === "&" && /^\S&[\w.-]+=/.test(source.slice(at - 1, at + 80))) throw bareAmpersand();
      if (character === ">") lines.push((lines.pop() as string).replace(/ [12]$/, ""));
      lines.push(character === ">" ? ">" : "");
      isQuoted = false;
      continue;
    }
    if (character === '"' && !/(?<!\\)\\(?:\\\\)*$/.test(source.slice(Math.max(0, at - 40), at).replaceAll("^", "")))
      isQuotedForCurl = !isQuotedForCurl;
    lines[lines.length - 1] += character;
  }
  return commandLineOf(lines.map(splitArguments), variables, "^");
}

const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t", 0: "\0", a: "\x07", b: "\b", f: "\f", v: "\v" };
const POWERSHELL_TOKEN =
  /(?<gap>[ \t]+|`[ \t]*\n|(?<!\S)#.*|(?<!\S)&(?= ))|(?<end>[\n;|]|(?<!\S)\d?>+)|(?<!\S)--% (?<verbatim>.*)|@'\n(?<here>[\s\S]*?)\n'@|@"\n(?<hereOpen>[\s\S]*?)\n"@|'(?<single>(?:[^']|'')*)'|"(?<double>(?:[^"`]|`[\s\S]|"")*)"|(?<bare>(?:[^\s'"`;|]|`.)+)|[\s\S]/g;

export function readPowerShell(text: string): CommandLine {
  const variables: CommandLine["variables"] = new Map();
  const assigned = new Map<string, string>();
  const expand = (piece: string) =>
    piece.replace(
      /`u\{([\da-f]{1,5})\}|`([\s\S])|\$\((.{0,40})|\$(?:\{(env:)?(\w+)\}|(env:)?([A-Za-z_]\w*))/gi,
      (_, code, escaped, inside, _env, braced, _env2, plain) => {
        if (code) return String.fromCodePoint(Number.parseInt(code, 16));
        if (escaped) return ESCAPES[escaped] ?? escaped;
        if (inside !== undefined) throw substitutionError("$(", inside, ")");
        const name: string = braced ?? plain;
        if (!assigned.has(name)) variables.set(name, undefined);
        return assigned.get(name) ?? variableMark(name);
      },
    );
  const commands: string[][] = [[]];
  let [word, target]: (string | undefined)[] = [];
  for (const { groups = {} } of `${text}\n`.matchAll(POWERSHELL_TOKEN)) {
    const { gap, end, verbatim, here, hereOpen, single, double, bare } = groups;
    const words = commands.at(-1) as string[];
    if (gap !== undefined || end !== undefined) {
      // Before 7.3, PowerShell passes quotes on as they are, so commands for it have a backslash before each.
      if (word !== undefined) words.push(/(?<!\\)"/.test(word) ? word : word.replace(/(\\*)\1\\"/g, '$1"'));
      word = undefined;
      if (end === undefined) continue;
      if (target) assigned.set(target, words.splice(0).join("").replace(/^=/, ""));
      target = undefined;
      commands.push(end.endsWith(">") ? [">"] : []);
    } else if (verbatim !== undefined) words.push(...splitArguments(withCmdVariables(verbatim, variables)));
    else if (bare !== undefined && words.length === 0 && !target && !word && bare.startsWith("$"))
      [, target, word] = /^\$(?:env:)?(\w+)(.*)/i.exec(bare) ?? [];
    else if (bare?.startsWith("(") && word === undefined && commands.length === 1)
      throw substitutionError("(", bare.slice(1), ")");
    else {
      const open = hereOpen ?? double?.replace(/`[\s\S]|""/g, (found) => (found === '""' ? '`"' : found)) ?? bare;
      const piece = open === undefined ? (here ?? single?.replaceAll("''", "'")) : expand(open);
      if (piece === undefined)
        throw text.trimEnd().endsWith("`")
          ? new ImportError("The command ends in a backtick. Copy all of it.")
          : unclosedQuote();
      word = (word ?? "") + piece;
    }
  }
  return commandLineOf(commands, variables, "a backtick");
}
