// Ajv can stop at the first error or collect them all, at a few hundred bytes each. This gives it a middle way.
import { _, type Ajv2020, type CodeKeywordDefinition, type KeywordCxt, Name } from "ajv/dist/2020.js";
import { MOST_FAULTS } from "./problems.js";

/** The count that Ajv's generated code keeps. */
const ERRORS = new Name("errors");
/** One failing item or key fails each of these, so leaving its loop early changes no verdict. */
const LOOPS = [
  "items",
  "unevaluatedItems",
  "additionalProperties",
  "patternProperties",
  "unevaluatedProperties",
  "propertyNames",
];

export function before(ajv: Ajv2020, keyword: string, prepare: (cxt: KeywordCxt) => void): void {
  const definition = ajv.getKeyword(keyword) as CodeKeywordDefinition;
  const { code } = definition;
  definition.trackErrors = true;
  definition.code = (cxt, ruleType) => {
    prepare(cxt);
    code(cxt, ruleType);
  };
}

function leaveLoopEarly(cxt: KeywordCxt): void {
  const { gen, subschema, error, errsCount, schema, keyword } = cxt;
  const leaveIfEnough = () => gen.if(_`${ERRORS} - ${errsCount} > ${MOST_FAULTS}`, () => gen.break());
  cxt.subschema = (...given) => {
    leaveIfEnough();
    return subschema.apply(cxt, given);
  };
  if (schema !== false || !keyword.endsWith("Properties")) return;
  cxt.error = (...given) => {
    leaveIfEnough();
    error.apply(cxt, given);
  };
}

/** `contains` has an error of its own; that each other item is not the one wanted adds nothing. */
function forgetMisses(cxt: KeywordCxt): void {
  const { subschema } = cxt;
  cxt.subschema = (...given) => {
    const inner = subschema.apply(cxt, given);
    cxt.reset();
    return inner;
  };
}

/** `onReference` is called with the count of errors before each `$ref` is followed, and may throw to end the check. */
export function boundErrors(ajv: Ajv2020, onReference: (errors: number) => void): void {
  for (const keyword of LOOPS) before(ajv, keyword, leaveLoopEarly);
  before(ajv, "contains", forgetMisses);
  before(ajv, "$ref", ({ gen }) => gen.code(_`${gen.scopeValue("keyword", { ref: onReference })}(${ERRORS})`));
}
