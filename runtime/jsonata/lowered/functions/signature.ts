// Fits the arguments of a call to a built-in function's parameters.
import { defer, spend } from "../budget.js";
import { type Procedure, procedure } from "../procedure.js";
import { isList } from "../sequence.js";
import { isObject } from "../values.js";

export type TypeName = "string" | "number" | "boolean" | "null" | "array" | "object" | "function" | "missing";

export interface Parameter {
  types: readonly TypeName[];
  /** For a first parameter: the context stands in if the arguments do not fit without it. */
  takesContext?: boolean;
  isOptional?: boolean;
  /** A single value is taken as an array of one. */
  listOf?: TypeName | "any";
}

export interface BuiltIn {
  parameters: readonly Parameter[];
  /** Its parameters' types are what `parameters` lets through. */
  run(...args: never[]): unknown;
  /** Otherwise a missing first argument gives a missing result. */
  runsOnMissing?: boolean;
  /** The last parameter takes any number of arguments. */
  repeats?: boolean;
  /** How many arguments `$map` and its kin pass, if not one for each parameter. */
  arity?: number;
}

export function typeOf(value: unknown): TypeName {
  if (typeof value === "string") return "string";
  if (typeof value === "number") return Number.isFinite(value) ? "number" : defer();
  if (typeof value === "boolean") return "boolean";
  if (typeof value === "function") return "function";
  if (value === undefined) return "missing";
  return isList(value) ? "array" : isObject(value) ? "object" : "null";
}

export const accepts = (...types: TypeName[]): Parameter => ({ types: [...types, "missing"] });
export const optional = (parameter: Parameter): Parameter => ({ ...parameter, isOptional: true });
export const orContext = (parameter: Parameter): Parameter => ({ ...parameter, takesContext: true });

export const DATA = accepts("string", "number", "boolean", "null", "array", "object");
export const ANY: Parameter = { types: [...DATA.types, "function"] };
export const STRING = accepts("string");
export const NUMBER = accepts("number");
export const FUNCTION: Parameter = { types: ["function"] };
export const listOf = (type: TypeName | "any"): Parameter => ({ ...ANY, listOf: type });

export function builtIn(
  parameters: Parameter[],
  run: BuiltIn["run"],
  options?: Pick<BuiltIn, "runsOnMissing" | "repeats" | "arity">,
): BuiltIn {
  return { parameters, run, ...options };
}

/** For an argument that JSONata lets be missing, with an outcome that is an accident of JavaScript. */
export function given<Value>(value: Value | undefined): Value {
  return value === undefined ? defer() : value;
}

function fits(parameters: readonly Parameter[], args: unknown[]): boolean {
  if (args.length > parameters.length) return false;
  for (let index = 0; index < parameters.length; index++) {
    const { types, isOptional } = parameters[index] as Parameter;
    if (!(index < args.length ? types.includes(typeOf(args[index])) : isOptional)) return false;
  }
  return true;
}

function asListOf(type: TypeName | "any", value: unknown): unknown[] {
  const list = isList(value) ? value : [value];
  if (type === "any") return list;
  spend(2 * list.length);
  return list.every((item) => typeOf(item) === type) ? list : defer();
}

export function toProcedure({ parameters: declared, run, runsOnMissing, repeats, arity }: BuiltIn): Procedure {
  return procedure("builtIn", arity ?? declared.length, (supplied, context) => {
    const parameters = repeats && supplied.length > 1 ? supplied.map(() => declared[0] as Parameter) : declared;
    let args = supplied;
    if (!fits(parameters, args)) {
      args = [context, ...supplied];
      if (!parameters[0]?.takesContext || !fits(parameters, args)) defer();
    }
    if (args[0] === undefined && !runsOnMissing) return undefined;
    for (let index = 0; index < args.length; index++) {
      const type = parameters[index]?.listOf;
      if (type && args[index] !== undefined) args[index] = asListOf(type, args[index]);
    }
    return run(...(args as never[]));
  });
}
