// The only part of the runtime that needs Ajv. A match that takes too long is stopped by a `vm` timeout.
import { createContext, Script } from "node:vm";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";
import { correctAjv } from "./ajv-corrections.js";
import { type CreateEngine, type EngineHooks, MULTIPLE_OF_DIGITS, usesUnevaluated } from "./engine-contract.js";
import { boundErrors } from "./error-bounds.js";
import { compilePattern } from "./pattern-cost.js";

const WATCHDOG_MS = 500;

function createAjv(hooks: EngineHooks): Ajv2020 {
  const regExp = (pattern: string) => {
    const compiled = compilePattern(pattern);
    const test = (text: string) => {
      hooks.onMatch(pattern, text);
      return compiled.test(text);
    };
    return { test, toString: () => pattern };
  };
  const ajv = new Ajv2020({
    allErrors: true,
    verbose: true,
    ownProperties: true,
    strict: false,
    meta: false,
    validateSchema: false,
    logger: false,
    multipleOfPrecision: MULTIPLE_OF_DIGITS,
    code: { regExp: Object.assign(regExp, { code: "regExp" }) },
  });
  formats.default(ajv, { keywords: false });
  // Ajv compares every pair of items.
  ajv.removeKeyword("uniqueItems").addKeyword({
    keyword: "uniqueItems",
    type: "array",
    validate: (unique: boolean, items: unknown[], _schema: unknown, place?: { instancePath: string }) =>
      !unique || hooks.areUnique(items, place?.instancePath ?? ""),
  });
  correctAjv(ajv);
  boundErrors(ajv, hooks.onReference);
  return ajv;
}

export const createEngine: CreateEngine = (schema, hooks) => {
  // One instance a schema: a shared one keeps every schema that it has compiled alive.
  const ajv = createAjv(hooks);
  // While it tracks evaluated keys, Ajv can throw on `patternProperties` beside a union.
  ajv.opts.unevaluated = usesUnevaluated(schema);
  const validate = ajv.compile(schema);
  let watchdog: { script: Script; context: { run?: () => unknown } } | undefined;

  function watched(value: unknown): unknown {
    watchdog ??= { script: new Script("run()"), context: createContext({}) };
    const { script, context } = watchdog;
    context.run = () => validate(value);
    try {
      return script.runInContext(context, { timeout: WATCHDOG_MS });
    } finally {
      context.run = undefined;
    }
  }

  return {
    slowAdvice: `within the limit of ${WATCHDOG_MS} ms; send a shorter or simpler value`,
    errorsIn(value, mayBeSlow) {
      try {
        return (mayBeSlow ? watched(value) : validate(value)) ? [] : (validate.errors ?? []);
      } finally {
        validate.errors = null;
      }
    },
    textTest: (rule) => ajv.compile(rule),
  };
};
