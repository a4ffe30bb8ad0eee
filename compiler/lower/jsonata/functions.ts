// Variables, lambdas and calls.
import { INTERPRETER_ONLY } from "../../../runtime/jsonata/lowered/functions/library.js";
import type { Call, Callee, Form } from "../../../runtime/plan/lowered.js";
import { lowerNode, type Place } from "./node.js";
import { refuse, required, type Syntax } from "./syntax.js";

const TAKES_PICTURE = new Set(["fromMillis", "toMillis"]);

export function lowerVariable(node: Syntax): Form {
  const name = String(node.value);
  if (INTERPRETER_ONLY.has(name)) refuse(`it calls $${name}`);
  return name === "" ? ["context"] : ["var", name];
}

/** `??` calls whatever `$exists` is, and the plan's `??` does not. */
export function declaredName(variable: Syntax): string {
  return variable.value === "exists" ? refuse("it redefines $exists") : String(variable.value);
}

function lowerCallee(node: Syntax, place: Place): Callee {
  const plan = lowerNode(node, place);
  if (!Array.isArray(plan)) return refuse("it calls a literal");
  return plan[0] === "var" ? plan[1] : plan;
}

/** `piped` counts the arguments that `~>` adds. */
export function lowerCall(node: Syntax, place: Place, piped: number): Call {
  const callee = lowerCallee(required(node.procedure), place);
  const args = required(node.arguments).map((argument) => lowerNode(argument, place));
  if (typeof callee === "string" && TAKES_PICTURE.has(callee) && piped + args.length > 1) {
    refuse(`it calls $${callee} with a picture or a time zone`);
  }
  return ["call", callee, ...args];
}

export function lowerLambda(node: Syntax, place: Place): Form {
  const body = required(node.body);
  if (node.thunk) {
    // The interpreter applies these to the pending call instead of its result, or not at all.
    if (!place.endsLambda || body.group) refuse("it filters or groups the call that ends a function");
    const [, ...call] = lowerCall(body, { depth: place.depth }, 0);
    return ["tailCall", ...call];
  }
  if (node.signature) refuse("it gives a function a signature");
  const parameters = required(node.arguments).map(declaredName);
  return ["lambda", parameters, lowerNode(body, { depth: place.depth, endsLambda: true })];
}

export function lowerPipe(node: Syntax, place: Place): Form {
  const subject = lowerNode(node.lhs as Syntax, place);
  const target = required(node.rhs);
  if (target.type !== "function") return ["~>", subject, lowerNode(target, place)];
  // The interpreter ignores these.
  if (target.predicate || target.group) refuse("it filters or groups a call to the right of ~>");
  return ["~>", subject, lowerCall(target, place, 1)];
}
