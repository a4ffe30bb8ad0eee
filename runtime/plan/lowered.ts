// A JSONata expression as JSON. Generated modules store it, so a form may be added but its meaning may never change.
// A runtime that meets a form or a function it does not know leaves the expression to the interpreter.

/** A scalar stands for itself. */
export type LoweredPlan = string | number | boolean | null | Form;

export type Operator = "+" | "-" | "*" | "/" | "%" | "=" | "!=" | "<" | "<=" | ">" | ">=" | "&" | "in" | "and" | "or";

export type Form =
  /** `$` */
  | ["context"]
  /** `$name`, without its sign. `$$` has the name "$". */
  | ["var", name: string]
  | ["field", name: string]
  /** `*` */
  | ["children"]
  /** `**` */
  | ["descendants"]
  | ["regex", source: string, flags: string]
  | ["path", ...Step[]]
  /** A path with `[]` on one of its steps. */
  | ["listPath", ...Step[]]
  /** `subject[]` */
  | ["keep", subject: LoweredPlan]
  /** `subject[a][b]` outside a path. A number is an index. */
  | ["filter", subject: LoweredPlan, ...LoweredPlan[]]
  /** `subject{key: value}` */
  | ["group", subject: LoweredPlan, ...Pair[]]
  | ["object", ...Pair[]]
  | ["array", ...Item[]]
  /** An array constructor at either end of a path, which the path does not flatten. */
  | ["row", ...Item[]]
  | [Operator, left: LoweredPlan, right: LoweredPlan]
  | ["negate", operand: LoweredPlan]
  | ["template", ...LoweredPlan[]]
  | ["if", condition: LoweredPlan, whenTrue: LoweredPlan, otherwise?: LoweredPlan]
  | ["?:" | "??", preferred: LoweredPlan, fallback: LoweredPlan]
  | ["block", ...Statement[]]
  | ["lambda", parameters: string[], body: LoweredPlan]
  | Call
  /** A call that ends a lambda. It takes no stack, and its context argument comes from the lambda's caller. */
  | ["tailCall", callee: Callee, ...LoweredPlan[]]
  /** `subject ~> target`. A call gets the subject as its first argument; any other target must give a function. */
  | ["~>", subject: LoweredPlan, target: LoweredPlan];

export type Call = ["call", callee: Callee, ...LoweredPlan[]];

/** A string is the name of a variable or of a built-in function. */
export type Callee = string | Form;

export type Pair = [key: LoweredPlan, value: LoweredPlan];

export type Statement = LoweredPlan | ["let", name: string, value: LoweredPlan];

/** An item that gives an array is spliced in, unless it is "nested". */
export type Item = LoweredPlan | ["nested", LoweredPlan] | ["range", from: LoweredPlan, to: LoweredPlan];

/** A string is the name of a field. */
export type Step =
  | string
  | Form
  | Sort
  /** Predicates on what a step gives for each item, or on all that a sort gives. */
  | ["where", step: string | Form | Sort, ...LoweredPlan[]]
  /** A first step that runs once, on all the items together. */
  | ["once", Form];

export type Sort = ["sort", ...SortTerm[]];
export type SortTerm = [direction: "asc" | "desc", key: LoweredPlan];
