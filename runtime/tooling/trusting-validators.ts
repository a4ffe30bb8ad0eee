import type { SchemaValidator } from "../arguments/schema-validator.js";
import { Validators } from "../arguments/validators.js";
import type { JsonSchema } from "../core/api.js";
import { andThen } from "../core/soon.js";
import { REDACTED } from "../result/redaction.js";
import { follow } from "../templates/template.js";

const TEXT_RULE = /^(?:pattern|format|enum|const|minLength|maxLength|anyOf|oneOf)$/;

function trusting(validator: SchemaValidator): Pick<SchemaValidator, "shapeOf" | "problemsWith"> {
  return {
    shapeOf: (schema) => validator.shapeOf(schema),
    problemsWith: (given, ...sizes) =>
      validator.problemsWith(given, ...sizes).filter(({ path, keyword = "" }) => {
        const value = follow(given, path.map(String));
        return !(typeof value === "string" && value.includes(REDACTED) && TEXT_RULE.test(keyword));
      }),
  };
}

/** For offline tests, in which the marker stands for a credential that a recording took out. */
export class TrustingValidators extends Validators {
  override get(schema: JsonSchema) {
    return andThen(super.get(schema), trusting) as SchemaValidator | Promise<SchemaValidator>;
  }
}
