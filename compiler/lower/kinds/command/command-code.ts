// Finds the parts of a command that a shell or an interpreter runs as code.
import type { ValuePlan } from "../../../../runtime/plan/project.js";

interface Interpreter {
  name: RegExp;
  /** The option that is followed by code. */
  codeFlag: RegExp;
  /** The other options that are followed by a value. */
  valueFlag?: RegExp;
}

const INTERPRETERS: Interpreter[] = [
  { name: /^(?:(?:a|ba|da|fi|k|z)?sh)$/, codeFlag: /^-[a-z]*c[a-z]*$/, valueFlag: /^[-+][a-z]*[oO]$/ },
  { name: /^python[\d.]*$/, codeFlag: /^-[A-Za-z]*c$/, valueFlag: /^-[WX]$/ },
  { name: /^(?:node|bun)$/, codeFlag: /^(?:-[ep]|-pe|--eval|--print)$/, valueFlag: /^(?:-r|--require|--import)$/ },
  { name: /^(?:perl|ruby|lua|osascript|Rscript)$/, codeFlag: /^-[a-z\d]*[eE]$/, valueFlag: /^-[Ir]$/ },
  { name: /^php$/, codeFlag: /^-r$/, valueFlag: /^-d$/ },
  { name: /^(?:pwsh|powershell)$/, codeFlag: /^-c(?:ommand)?$/i, valueFlag: /^-ExecutionPolicy$/i },
];
/** Programs that run the command after their own options, and hand it their stdin. */
const LAUNCHERS = /^(?:env|sudo|doas|timeout|nice|nohup|flock|docker|podman|kubectl|ssh|uv|poetry)$/;
const SQL_CLIENTS = /(?:^|[\s/|;])(?:psql|mysql|mariadb|sqlite3?|duckdb|sqlcmd|clickhouse(?:-client)?)(?:\s|$)/;

export interface CodeInCommand {
  program: string;
  /** The index in `argv`. */
  at: number | "stdin";
  /** It comes straight after the option for code, as in `sh -c CODE`. */
  isPlainForm?: boolean;
}

/** An element's text up to its first placeholder. */
function startOf(plan: ValuePlan): string {
  const start = "const" in plan ? plan.const : "text" in plan ? plan.text[0] : "";
  return typeof start === "string" ? start : "";
}

const programOf = (word: string) => word.replace(/^.*\/|\.exe$/g, "");

function codeOf(words: readonly string[], start: number, { codeFlag, valueFlag }: Interpreter) {
  let flagAt: number | undefined;
  for (let at = start + 1; at < words.length; at++) {
    const word = words[at] as string;
    if (word.startsWith("--") && word.includes("=") && codeFlag.test(word.replace(/=.*/s, ""))) return { at };
    if (flagAt === undefined && codeFlag.test(word)) flagAt = at;
    else if (valueFlag?.test(word)) at++;
    else if (word === "-" || word === "-s") break;
    else if (!/^[-+]\S+$/.test(word))
      return flagAt === undefined ? undefined : { at, isPlainForm: start === 0 && at === flagAt + 1 };
  }
  return { at: "stdin" as const };
}

export function findCode(argv: readonly ValuePlan[]): CodeInCommand[] {
  const words = argv.map(startOf);
  const first = programOf(words[0] ?? "");
  return words.flatMap((word, index): CodeInCommand | [] => {
    // ssh joins what follows the host into one line for the remote shell.
    if (first === "ssh" && word.includes(" ")) return { program: "the remote shell", at: index };
    const program = programOf(word);
    const interpreter = INTERPRETERS.find(({ name }) => name.test(program));
    const code = interpreter && codeOf(words, index, interpreter);
    if (!code || (code.at === "stdin" && index > 0 && !LAUNCHERS.test(first))) return [];
    return { program, ...code };
  });
}

export function runsSqlClient(words: readonly string[]): boolean {
  return words.some((word) => SQL_CLIENTS.test(word));
}
