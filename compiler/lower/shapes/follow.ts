// Follows an expression through shapes, and notes what each name finds. It evaluates nothing, so it always ends.
import type { Ast } from "../checks/jsonata-names.js";
import { RESULT_TYPES } from "./function-types.js";
import { Shape } from "./shape.js";

/**
 * What it means if a path finds nothing. `essential`: the whole expression finds nothing. `member`: a part of the result
 * is left out. `branch`: the path may be meant for another reply. `optional`: the author asks whether it is there.
 */
export type Need = "essential" | "member" | "branch" | "optional";

export interface Read {
  step: Ast;
  name: string;
  /** What the name is looked up in. */
  within: Shape;
  need: Need;
  isFound: boolean;
  /** It starts its path. */
  isFirst: boolean;
  /** The steps of its path that come after it. */
  rest: Ast[];
  /** It stands alone in a comparison, with this on the other side. */
  comparedWith?: Shape;
}

export interface Operation {
  node: Ast;
  sides: [Shape, Shape];
  need: Need;
  /** For each side that is a path and ends in a plain name: the read of that name. */
  ends?: (Read | undefined)[];
}

export interface Trail {
  result: Shape;
  reads: Read[];
  /** Arithmetic, comparisons, `&`, sorting, and `$not` in a filter. */
  operations: Operation[];
}

interface Closure {
  lambda: Ast;
  context: Shape;
  scope: Scope;
}

class Scope {
  readonly own = new Map<string, Shape | Closure>();
  constructor(readonly outer?: Scope) {}

  find(name: string): Shape | Closure | undefined {
    return this.own.get(name) ?? this.outer?.find(name);
  }
}

/** A function is followed at each call, so calls within calls could multiply without these. */
const MOST_CALLS = 500;
const DEEPEST_CALL = 8;
const NEEDS: readonly Need[] = ["essential", "member", "branch", "optional"];
const COMPARISONS = new Set(["=", "!=", "<", "<=", ">", ">=", "in"]);
const ASKING = new Set(["exists", "not", "boolean", "type"]);
const REARRANGING = new Set(["sort", "reverse", "distinct", "shuffle", "filter", "single"]);
const { UNKNOWN, NOTHING } = Shape;

const atMost = (need: Need, limit: Need) => (NEEDS.indexOf(need) > NEEDS.indexOf(limit) ? need : limit);
const isComparison = (node: Ast) => node.type === "binary" && COMPARISONS.has(String(node.value));

function lastName(node: Ast | undefined): Ast | undefined {
  const last = node?.group ? undefined : node?.steps?.at(-1);
  return last?.type === "name" && !last.stages && !last.predicate ? last : undefined;
}

class Follower {
  readonly reads: Read[] = [];
  readonly operations: Operation[] = [];
  /** Paths into samples that have not failed. */
  #sound = 0;
  #calls = 0;
  readonly #running: Ast[] = [];

  follow(node: Ast, context: Shape, scope: Scope, need: Need): Shape {
    const value = this.#filtered(node, this.#value(node, context, scope, need), scope, need);
    return node.group ? this.#object(node.group.lhs, value, scope, need) : value;
  }

  /** A filter keeps some of the items, so the shape stays. */
  #filtered(node: Ast, value: Shape, scope: Scope, need: Need): Shape {
    for (const { expr, value: index } of [...(node.predicate ?? []), ...(node.stages ?? [])]) {
      if (expr) {
        const from = this.reads.length;
        this.follow(expr, value, scope, need);
        this.#noteNegations(expr, this.reads.slice(from), need, true);
      } else scope.own.set(String(index), UNKNOWN);
    }
    return value;
  }

  #noteNegations(test: Ast, reads: Read[], need: Need, isWhole: boolean): void {
    if (test.type === "binary" && test.value === "and")
      for (const side of [test.lhs, test.rhs]) this.#noteNegations(side as Ast, reads, need, false);
    if (test.type !== "function" || test.procedure?.value !== "not") return;
    const end = reads.find(({ step }) => step === lastName(test.arguments?.[0]));
    // Another condition may leave only the items that have the field.
    if (end && (isWhole || !end.isFound)) this.#note("$not", test.procedure.position, UNKNOWN, need, end);
  }

  /** An operation with one operand, written as `value`. */
  #note(value: string, position: number | undefined, operand: Shape, need: Need, end?: Read): void {
    this.operations.push({ node: { value, position }, sides: [operand, operand], need, ends: [end] });
  }

  /** Any one of several parts may be absent. If all that read the reply are, nothing is left of the result. */
  #parts<Result>(need: Need, follow: (need: Need) => Result): Result {
    const [from, sound] = [this.reads.length, this.#sound];
    const result = follow(atMost(need, "member"));
    if (need === "essential" && this.#sound === sound)
      for (const read of this.reads.slice(from)) if (read.need === "member") read.need = need;
    return result;
  }

  #value(node: Ast, context: Shape, scope: Scope, need: Need): Shape {
    const follow = (child: Ast, childNeed = need) => this.follow(child, context, scope, childNeed);
    switch (node.type) {
      case "path":
        return this.#path(node.steps ?? [], context, scope, need);
      case "string":
      case "number":
      case "value":
        return Shape.of([node.value]);
      case "variable": {
        const bound = node.value === "" ? context : scope.find(String(node.value));
        return bound instanceof Shape ? bound : UNKNOWN;
      }
      case "wildcard":
        return context.isOpen ? UNKNOWN : Shape.union([...context.fields.values()]);
      case "block": {
        const inner = new Scope(scope);
        const expressions = node.expressions ?? [];
        const each = (partNeed: Need) => expressions.map((child) => this.follow(child, context, inner, partNeed));
        return (expressions.length > 1 ? this.#parts(need, each) : each(need)).at(-1) ?? NOTHING;
      }
      case "bind": {
        const bound = this.#argument(node.rhs as Ast, context, scope, need);
        const name = String((node.lhs as Ast).value);
        // Bound again, as in one branch of a condition, it may be either.
        scope.own.set(name, scope.own.has(name) ? UNKNOWN : bound);
        return bound instanceof Shape ? bound : UNKNOWN;
      }
      case "condition": {
        const test = node.condition as Ast;
        const sound = this.#sound;
        follow(test, test.type === "binary" ? atMost(need, "branch") : "optional");
        this.#sound = sound;
        return Shape.union(
          [node.then, node.else].map((side) => (side ? follow(side, atMost(need, "branch")) : NOTHING)),
        );
      }
      case "unary":
        if (node.value === "{") return this.#object(node.lhs as [Ast, Ast][], context, scope, need);
        if (node.value === "[")
          return Shape.union(this.#parts(need, (part) => (node.expressions ?? []).map((item) => follow(item, part))));
        follow(node.expression as Ast);
        return Shape.typed("number");
      case "binary":
        return this.#binary(node, context, scope, need);
      case "function":
        return this.#call(node, [], context, scope, need);
      case "apply": {
        const [subject, target] = [node.lhs as Ast, node.rhs as Ast];
        const call = target.type === "function" ? target : { procedure: target };
        const value = this.#filtered(target, this.#call(call, [subject], context, scope, need), scope, "optional");
        return target.group ? UNKNOWN : value;
      }
      case "lambda":
        // The parser wraps a call in tail position in a function of its own.
        return node.thunk ? follow(node.body as Ast) : UNKNOWN;
      default:
        return UNKNOWN;
    }
  }

  #path(steps: Ast[], context: Shape, outer: Scope, need: Need): Shape {
    const scope = new Scope(outer);
    let current = context;
    let isSound = false;
    for (const [index, step] of steps.entries()) {
      // What follows a list of fields is about the items, and finding the list does not make that sound.
      if (step.type !== "name" && step.type !== "sort") isSound = false;
      let value = current;
      if (step.type === "name") {
        const name = String(step.value);
        const found = current.fields.get(name);
        const lacksDollar = index === 0 && name === "args" && !found;
        const isArgument = current === outer.find("args") || (steps[0]?.value === "args" && !lacksDollar);
        if (!isArgument) {
          const rest = steps.slice(index + 1, index + 9);
          this.reads.push({
            step,
            name,
            within: current,
            need,
            isFound: found !== undefined,
            isFirst: index === 0,
            rest,
          });
          isSound = found !== undefined || (!current.hasData && (index === 0 || isSound));
        }
        value = found ?? UNKNOWN;
      } else if (step.type === "sort") {
        for (const { expression } of step.terms ?? [])
          this.#note("^", step.position, this.follow(expression, current, scope, need), need);
      } else value = this.#value(step, current, scope, need);
      if (step.focus) scope.own.set(step.focus, value);
      if (step.index) scope.own.set(step.index, UNKNOWN);
      // After `@`, the path goes on from where it was.
      current = this.#filtered(step, step.focus ? current : value, scope, need);
      if (step.group) current = this.#object(step.group.lhs, current, scope, need);
    }
    if (isSound) this.#sound++;
    // A grouping of the path sees its variables.
    for (const { focus, index } of steps) for (const name of [focus, index]) if (name) outer.own.set(name, UNKNOWN);
    return current;
  }

  #object(pairs: [Ast, Ast][], context: Shape, scope: Scope, need: Need): Shape {
    for (const [key] of pairs) if (key.type !== "string") this.follow(key, context, scope, need);
    const fields = this.#parts(need, (part) =>
      pairs.map(([key, value]) => [String(key.value), this.follow(value, context, scope, part)] as const),
    );
    return pairs.every(([key]) => key.type === "string") ? Shape.made(fields) : UNKNOWN;
  }

  #binary(node: Ast, context: Shape, scope: Scope, need: Need): Shape {
    const operands = [node.lhs as Ast, node.rhs as Ast];
    const lastReads: (Read | undefined)[] = [];
    const both = (sideNeed: Need) =>
      operands.map((operand) => {
        const shape = this.follow(operand, context, scope, sideNeed);
        lastReads.push(this.reads.at(-1));
        return shape;
      }) as [Shape, Shape];
    if (node.value === "or") both(atMost(need, "branch"));
    else if (node.value === "and") both(need);
    if (node.value === "or" || node.value === "and") return Shape.typed("boolean");
    const sides = node.value === "&" ? this.#parts(need, both) : both(need);
    const ends = lastReads.map((read, side) => (read?.step === lastName(operands[side]) ? read : undefined));
    this.operations.push({ node, sides, need, ends });
    if (node.value === "&") return Shape.typed("text");
    if (!isComparison(node)) return Shape.typed("number");
    for (const [side, read] of lastReads.entries()) {
      const [operand, other] = side === 0 ? operands : [...operands].reverse();
      const isWord = read && operand?.steps?.length === 1 && operand.steps[0] === read.step;
      // In `a > b` and `a = 1` the name is plainly meant as a field.
      if (
        isWord &&
        side === 1 &&
        /^!?=$/.test(String(node.value)) &&
        other?.type !== "string" &&
        other?.type !== "number"
      )
        read.comparedWith = sides[0];
    }
    return Shape.typed("boolean");
  }

  #argument(node: Ast, context: Shape, scope: Scope, need: Need): Shape | Closure {
    if (node.type === "lambda" && !node.thunk) return { lambda: node, context, scope };
    const named = node.type === "variable" ? scope.find(String(node.value)) : undefined;
    return named && !(named instanceof Shape) ? named : this.follow(node, context, scope, need);
  }

  #apply(callee: Shape | Closure | undefined, given: (Shape | Closure)[], need: Need): Shape {
    if (!callee || callee instanceof Shape) return UNKNOWN;
    const { lambda, context } = callee;
    if (this.#running.includes(lambda) || this.#running.length >= DEEPEST_CALL || ++this.#calls > MOST_CALLS)
      return UNKNOWN;
    const scope = new Scope(callee.scope);
    for (const [index, { value }] of (lambda.arguments ?? []).entries())
      scope.own.set(String(value), given[index] ?? UNKNOWN);
    this.#running.push(lambda);
    const result = this.follow(lambda.body as Ast, context, scope, need);
    this.#running.pop();
    return result;
  }

  #call({ procedure = {}, arguments: own = [] }: Ast, leading: Ast[], context: Shape, scope: Scope, need: Need): Shape {
    const isBuiltIn = procedure.type === "variable" && !scope.find(String(procedure.value));
    const name = isBuiltIn ? String(procedure.value) : "";
    const all = (partNeed: Need) => [...leading, ...own].map((node) => this.#argument(node, context, scope, partNeed));
    if (!isBuiltIn)
      return this.#apply(
        this.#argument(procedure, context, scope, need),
        all(atMost(need, "branch")),
        atMost(need, "branch"),
      );
    const sound = this.#sound;
    const given = name === "append" ? this.#parts(need, all) : all(ASKING.has(name) ? "optional" : need);
    const [first, second, third] = given;
    const subject = first instanceof Shape ? first : UNKNOWN;
    if (name === "map") {
      this.#sound = sound;
      return this.#apply(second, [subject, UNKNOWN, subject], need);
    }
    // A shape already holds the fields of all its items.
    if (name === "merge" || name === "clone") return subject;
    if (name === "append") return Shape.union([subject, second instanceof Shape ? second : UNKNOWN]);
    if (name === "reduce") this.#apply(second, [third ? UNKNOWN : Shape.union([subject, UNKNOWN]), subject], need);
    if (name === "each" || name === "sift")
      this.#apply(
        second,
        [subject.isOpen ? UNKNOWN : Shape.union([...subject.fields.values()])],
        atMost(need, "branch"),
      );
    if (name === "sort" && !second) this.#note("$sort", procedure.position, subject, need);
    if (REARRANGING.has(name)) {
      this.#apply(second, name === "sort" ? [subject, subject] : [subject, UNKNOWN, subject], need);
      return subject;
    }
    const type = RESULT_TYPES.get(name);
    return type ? Shape.typed(type) : UNKNOWN;
  }
}

/** `variables` are named without their `$`. Any other is unknown. */
export function follow(ast: Ast, root: Shape, need: Need, variables: Record<string, Shape> = {}): Trail {
  const scope = new Scope();
  for (const [name, shape] of Object.entries({ ...variables, $: root })) scope.own.set(name, shape);
  const follower = new Follower();
  try {
    const result = follower.follow(ast, root, new Scope(scope), need);
    return { result, reads: follower.reads, operations: follower.operations };
  } catch (thrown) {
    // The parser takes deeper nesting than this does.
    if (thrown instanceof RangeError) return { result: UNKNOWN, reads: [], operations: [] };
    throw thrown;
  }
}
