// Variables, blocks, lambdas and calls.

import type { Call, Callee, LoweredPlan, Statement } from "../../plan/lowered.js";
import { defer, spend, weightOf } from "./budget.js";
import { compile } from "./compile.js";
import { builtInNamed } from "./functions/library.js";
import { asArgument, invoke, procedure, TailCall } from "./procedure.js";
import { compileVariable, type Evaluator, type Frame, innerScope, type Scope, UNBOUND } from "./scope.js";
import { settle } from "./sequence.js";

export function compileName(name: string, scope: Scope): Evaluator {
  const read = compileVariable(name, scope, builtInNamed(name));
  return (_context, frame) => read(frame);
}

function isLet(statement: Statement): statement is ["let", string, LoweredPlan] {
  return Array.isArray(statement) && statement[0] === "let";
}

export function compileBlock(statements: Statement[], outer: Scope): Evaluator {
  const names = [...new Set(statements.filter(isLet).map(([, name]) => name))];
  const scope = names.length > 0 ? innerScope(outer, names) : outer;
  const parts = statements.map((statement): Evaluator => {
    if (!isLet(statement)) return compile(statement, scope);
    const slot = names.indexOf(statement[1]);
    const value = compile(statement[2], scope);
    return (context, frame) => {
      frame.slots[slot] = value(context, frame);
      return settle(frame.slots[slot]);
    };
  });
  const unbound = names.map((): unknown => UNBOUND);
  return (context, outerFrame) => {
    const frame = names.length > 0 ? { slots: unbound.slice(), outer: outerFrame } : outerFrame;
    let result: unknown;
    for (const part of parts) result = part(context, frame);
    return result;
  };
}

export function compileLambda(parameters: string[], bodyPlan: LoweredPlan, scope: Scope): Evaluator {
  const body = compile(bodyPlan, innerScope(scope, parameters));
  const weight = weightOf(bodyPlan);
  return (context, outer) => {
    const lambda = procedure("lambda", parameters.length, (slots) => {
      spend(weight);
      return body(context, { slots, outer });
    });
    lambda.home = context;
    return lambda;
  };
}

function compileCallee(callee: Callee, scope: Scope): Evaluator {
  return typeof callee === "string" ? compileName(callee, scope) : compile(callee, scope);
}

export function compileCall([, calleePlan, ...argPlans]: Call, scope: Scope, piped?: Evaluator): Evaluator {
  const callee = compileCallee(calleePlan, scope);
  const args = argPlans.map((plan) => compile(plan, scope));
  return (context, frame) => {
    const values = piped ? [piped(context, frame)] : [];
    for (const arg of args) values.push(asArgument(arg(context, frame)));
    return invoke(callee(context, frame), values, context);
  };
}

export function compileTailCall(calleePlan: Callee, argPlans: LoweredPlan[], scope: Scope): Evaluator {
  const callee = compileCallee(calleePlan, scope);
  const args = argPlans.map((plan) => compile(plan, scope));
  return (context: unknown, frame: Frame) => {
    const values = args.map((arg) => arg(context, frame));
    return new TailCall(callee(context, frame), values);
  };
}

export function compilePipe(subjectPlan: LoweredPlan, targetPlan: LoweredPlan, scope: Scope): Evaluator {
  const subject = compile(subjectPlan, scope);
  if (Array.isArray(targetPlan) && targetPlan[0] === "call") return compileCall(targetPlan, scope, subject);
  const target = compile(targetPlan, scope);
  return (context, frame) => {
    const value = subject(context, frame);
    // Between two functions, `~>` composes them.
    return typeof value === "function" ? defer() : invoke(target(context, frame), [value], null);
  };
}
