// A command as Bash, sh and zsh read it.
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode, type Word, type WordPart } from "unbash";
import { ImportError } from "../importing/errors.js";
import { variableMark } from "../samples/marks.js";
import { namesCredential } from "../testing/credential-signs.js";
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

const WRAPPERS = /^(?:sudo|env|time|command|exec|noglob)$/;

/** `$'\xc3\xa9'` spells the bytes of one character. */
function fromBytes(value: string): string {
  return value.replace(/[\xc2-\xf4][\x80-\xbf]{1,3}/g, (bytes) => {
    const text = Buffer.from(bytes, "latin1").toString();
    return text.includes("\ufffd") ? bytes : text;
  });
}

class Expansion {
  readonly assigned = new Map<string, string>();
  readonly variables: CommandLine["variables"] = new Map();

  #variable(name: string, fallback?: string): string {
    if (!/^[A-Za-z_]\w*$/.test(name))
      throw new ImportError(
        `The shell would replace $${name}, whose value is not known here. Write the value, or use single quotes if it is text.`,
      );
    const value = this.assigned.get(name);
    const isSecret = namesCredential(name);
    if (value !== undefined && !isSecret) return value;
    this.variables.set(name, value ?? (isSecret ? fallback || undefined : undefined));
    return variableMark(fallback === undefined || isSecret ? name : `${name}:-${fallback}`);
  }

  part(part: WordPart): string {
    switch (part.type) {
      case "Literal":
      case "SingleQuoted":
        return part.value;
      case "AnsiCQuoted":
        return /\\(?:x[89a-f]|[23][0-7]{2})/i.test(part.text) ? fromBytes(part.value) : part.value;
      case "DoubleQuoted":
      case "LocaleString":
        return this.parts(part.parts);
      case "SimpleExpansion":
        return this.#variable(part.text.slice(1));
      case "ParameterExpansion": {
        const { parameter, operation, prefix, index } = part;
        const isPlain = !prefix && !index;
        if (isPlain && (!operation || (operation.type === "Default" && operation.operator.endsWith("?"))))
          return this.#variable(parameter);
        if (isPlain && operation?.type === "Default" && /[-=]$/.test(operation.operator) && !operation.operand.parts)
          return this.#variable(parameter, operation.operand.value);
        throw substitutionError("${", parameter, "}");
      }
      case "CommandExpansion":
        throw part.text.startsWith("`")
          ? substitutionError("`", part.text.slice(1), "`")
          : substitutionError("$(", part.text.slice(2), ")");
      case "ArithmeticExpansion":
        throw substitutionError("$((", "", "))");
      case "ProcessSubstitution":
        throw substitutionError(`${part.operator}(`, part.text.slice(2), ")");
      default:
        // No file is looked for, so a pattern stays as it is.
        if (/\$\(|`/.test(part.text)) throw substitutionError("$(", "", ")");
        return part.text;
    }
  }

  parts(parts: readonly WordPart[]): string {
    return parts.map((part) => this.part(part)).join("");
  }

  word(word: Word): string {
    const text = word.parts ? this.parts(word.parts) : word.value;
    if (word.text.startsWith("~/")) return this.#variable("HOME") + text.slice(1);
    // Lines that were joined into one keep their backslashes.
    return word.text.startsWith("\\ ") ? text.slice(1) : text;
  }

  words({ name, args }: Command): string[] {
    return [...(name ? [name] : []), ...args]
      .filter(({ text }) => text !== "\\ " && text !== "\\")
      .map((word) => (word.type === "Word" ? this.word(word) : word.text));
  }

  assign({ prefix, args }: Command): void {
    for (const node of [...prefix, ...args])
      if (node.type === "Assignment" && node.value.type === "Word") this.assigned.set(node.name, this.word(node.value));
  }

  input(redirect: Redirection): CommandLine["stdin"] {
    if (redirect.type === "HereDoc") {
      const { parts, text } = redirect.body;
      const body = parts ? this.parts(parts) : redirect.delimiter?.quoted ? text : text.replace(/\\([$`\\])/g, "$1");
      return { text: redirect.operator === "<<-" ? body.replace(/^\t+/gm, "") : body };
    }
    if (!redirect.target || !/^<(?:<<)?$/.test(redirect.operator)) return undefined;
    const target = this.word(redirect.target);
    return redirect.type === "HereString" ? { text: `${target}\n` } : { path: target };
  }

  /** What a command before a pipe gives, where that is plain from its text. */
  output(command: Command): CommandLine["stdin"] {
    const [program, ...rest] = this.words(command);
    if (program === "echo" && !/^-[eE]/.test(rest[0] ?? ""))
      return { text: rest[0] === "-n" ? rest.slice(1).join(" ") : `${rest.join(" ")}\n` };
    if (program !== "cat" || rest.length > 1) return undefined;
    return rest[0] ? { path: rest[0] } : command.redirects.map((redirect) => this.input(redirect)).find(Boolean);
  }
}

const programOf = ({ name, args }: Command) =>
  [name, ...args].map((word) => (word?.type === "Word" ? word.value : "")).find((word) => !WRAPPERS.test(word)) ?? "";

export function readBash(text: string): CommandLine {
  const script = parse(text.replace(/(?<=\s\\)[ \t]+(?=\n\s*(?:["'-]|http))/g, ""));
  const [error] = script.errors ?? [];
  if (error && /unterminated.*quote/i.test(error.message)) throw unclosedQuote();
  if (error) {
    const line = text.slice(0, error.pos).split("\n").length;
    throw new ImportError(
      `A shell could not read line ${line} of the command. Put values with ( ) < > or & in quotes.`,
    );
  }
  const commands: Command[] = [];
  const feeders = new Map<SyntaxNode, SyntaxNode | undefined>();
  const visit = (node: SyntaxNode): void => {
    if (node.type === "Command") return void commands.push(node);
    if (node.type === "Pipeline")
      for (const [at, to] of node.commands.entries()) feeders.set(to, node.commands[at - 1]);
    if (node.type === "Statement" && node.background && /^&\S/.test(text.slice(node.command.end)))
      throw bareAmpersand();
    if (!/^(?:Script|Statement|Pipeline|AndOr|Time)$/.test(node.type))
      throw new ImportError("This is a script with a loop, a condition or a group. Give the curl command by itself.");
    forEachChild(node, visit);
  };
  visit(script);

  const expansion = new Expansion();
  const [curl, another] = commands.filter((command) => isCurl(programOf(command)));
  if (another) throw severalCommands();
  const isAssignment = ({ name }: Command) => !name || name.value === "export";
  for (const command of commands.slice(0, curl && commands.indexOf(curl)).filter(isAssignment))
    expansion.assign(command);
  if (!curl) throw noCurl();
  if (commands.some((command) => /^-+[A-Za-z]/.test(programOf(command)))) throw lostContinuation("a backslash");
  expansion.assign(curl);
  const words = expansion.words(curl);
  const feeder = feeders.get(curl);
  const piped = feeder?.type === "Command" ? expansion.output(feeder) : undefined;
  const others = commands.filter(
    (command) => command !== curl && !isAssignment(command) && !(piped && command === feeder),
  );
  const isSaved = curl.redirects.some(({ operator, descriptor }) => /^&?>>?$/.test(operator) && !descriptor);
  return {
    words: words.slice(words.findIndex(isCurl) + 1),
    stdin: curl.redirects.map((redirect) => expansion.input(redirect)).findLast(Boolean) ?? piped,
    variables: expansion.variables,
    notes: [
      ...others.map((command) =>
        afterCurlNote(/^[a-z][a-z.-]{0,15}\d?$/.exec(programOf(command))?.[0] ?? "other text"),
      ),
      ...(isSaved ? ["the redirection > is not carried over; output.save_to saves a reply to a file"] : []),
    ],
  };
}
