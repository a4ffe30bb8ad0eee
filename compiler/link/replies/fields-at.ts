// For completion in an editor.
import { resultsOf } from "../../../runtime/jsonata/results-binding.js";
import { follow } from "../../lower/shapes/follow.js";
import { asStep } from "../../lower/shapes/path-check.js";
import { Shape } from "../../lower/shapes/shape.js";
import { syntaxTreeOf } from "../../lower/values/expression.js";

export interface Field {
  name: string;
  /** As a path needs it, with backticks if any. */
  text: string;
  /** `list`, `object`, `text`, `number` or `boolean`; absent if the reply does not settle it. */
  type?: string;
}

const MARK = "\0";
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}" };
const QUOTED = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|\/\*.*?\*\//gs;

function closersOf(code: string): string {
  const open: string[] = [];
  for (const [bracket] of code.matchAll(/[()[\]{}]/g)) {
    const closer = CLOSERS[bracket];
    if (closer) open.push(closer);
    else open.pop();
  }
  return open.reverse().join("");
}

/**
 * The fields that a name at `offset` of an expression could read. The expression may be unfinished, as only the text
 * before `offset` counts. `subjects` are values of `$`: one reply, or the items of a paged or streamed tool.
 * `from` is where the name that is being typed starts.
 */
export function fieldsAt(
  source: string,
  offset: number,
  subjects: readonly unknown[],
): { from: number; fields: Field[] } {
  const code = source.slice(0, offset).replace(QUOTED, (quoted) => "~".repeat(quoted.length));
  let from = code.indexOf("`");
  if (from < 0) for (from = code.length; /[\p{L}\p{N}_]/u.test(code[from - 1] ?? ""); ) from--;
  const closers = closersOf(code.slice(0, from));
  // The name may be the key of a grouping, which needs a value to be parsed.
  for (const ending of [closers, closers.replace("}", ": 0}")]) {
    let ast: ReturnType<typeof syntaxTreeOf>;
    try {
      ast = syntaxTreeOf(`${source.slice(0, from)}\`${MARK}\`${ending}`);
    } catch {
      continue;
    }
    const { reads } = follow(ast, Shape.of(subjects), "optional", { results: Shape.of(subjects.map(resultsOf)) });
    const within = Shape.union(reads.filter(({ name }) => name === MARK).map((read) => read.within));
    const fields = [...within.fields].map(([name, shape]) => ({
      name,
      text: asStep(name),
      type: shape.isList ? "list" : shape.type,
    }));
    return { from, fields };
  }
  return { from, fields: [] };
}
