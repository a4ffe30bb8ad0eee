import { _, type Ajv2020, type CodeKeywordDefinition, type KeywordCxt } from "ajv/dist/2020.js";
import { equals, isContainer } from "./constants.js";
import { before } from "./error-bounds.js";

/** Ajv's own comparison of objects throws on a value with a field named `toString` or `valueOf`. */
function compareConstantsAsJson(ajv: Ajv2020): void {
  for (const keyword of ["const", "enum"]) {
    const definition = ajv.getKeyword(keyword) as CodeKeywordDefinition;
    const { code } = definition;
    definition.code = (cxt, ruleType) => {
      const allowed: unknown[] = keyword === "const" ? [cxt.schema] : cxt.schema;
      if (!allowed.some(isContainer)) return code(cxt, ruleType);
      const isAllowed = (value: unknown) => allowed.some((one) => equals(one, value));
      cxt.pass(_`${cxt.gen.scopeValue("keyword", { ref: isAllowed })}(${cxt.data})`);
    };
  }
}

/** Within a loop, Ajv's `contains` gives an empty list the verdict of the list before it. */
function refuseEmptyList(cxt: KeywordCxt): void {
  const { result, data, parentSchema } = cxt;
  if (parentSchema.minContains === 0) return;
  cxt.result = (isValid, ...actions) => result.call(cxt, _`${data}.length > 0 && (${isValid})`, ...actions);
}

export function correctAjv(ajv: Ajv2020): void {
  compareConstantsAsJson(ajv);
  before(ajv, "contains", refuseEmptyList);
}
