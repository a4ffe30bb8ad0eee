// `output.save_base64`: a file that comes inside a reply.
import type { CallContext } from "../../../context/call-context.js";
import { ToolFailure } from "../../../core/failure.js";
import { evaluateExpression, type Subject } from "../../../jsonata/evaluate.js";
import type { ExpressionPlan } from "../../../plan/project.js";

const DATA_URL_START = /^data:[^,]*;base64,/;

export async function embeddedFile(field: ExpressionPlan, reply: Subject, context: CallContext): Promise<Uint8Array> {
  const found = await evaluateExpression(field, "save_base64", reply, context);
  const digits =
    typeof found === "string"
      ? found
          .replace(DATA_URL_START, "")
          .replace(/[\r\n]/g, "")
          .replace(/==?$/, "")
      : "";
  // Node's decoder passes over what is not base64, which would save a damaged file.
  if (digits === "" || digits.length % 4 === 1 || /[^\w+/-]/.test(digits))
    throw new ToolFailure(
      "invalid_response",
      `Nothing was saved: the reply has no base64 text at ${field.jsonata.trim()}.`,
    );
  return Buffer.from(digits, "base64");
}
