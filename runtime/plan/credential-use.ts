// Which arguments, and which values of the context, a plan sends as credentials.
import { hasSecretName, spellsOutSecret } from "../core/environment.js";
import type { ExecutionPlan, ExpressionPlan } from "./project.js";
import { requestOf } from "./uses.js";

/** Paths, each of a name and the fields within it. */
export interface ValuesRead {
  args: string[][];
  context: string[][];
}

const SECRET_OF_AUTH = /^(?:token|password|value|secretKey|sessionToken|clientSecret|refreshToken)$/;
/** The author's data, and tests, whose values are not sent. */
const NOT_SENT = /^(?:const|literal|if)$/;

const isCredentialName = (name: string) => /^(?:proxy-)?authorization$/.test(name) || spellsOutSecret(name);

/** The values that may end up in these parts of a plan. Of an expression, that is all that it names. */
export function valuesSentIn(parts: unknown, expressions: readonly ExpressionPlan[] = []): ValuesRead {
  const read: ValuesRead = { args: [], context: [] };
  const walk = (part: unknown): void => {
    if (typeof part !== "object" || part === null) return;
    for (const [key, inner] of Object.entries(part)) {
      if (key === "arg") read.args.push(inner);
      else if (key === "context") read.context.push(inner);
      else if (key === "expr") {
        const source = expressions[inner]?.jsonata.replaceAll("`", "") ?? "";
        for (const [path] of source.matchAll(/(?<![\w$.])\$?\w+(?:\.\w+)*/g)) {
          const [root, ...fields] = path.split(".") as [string, ...string[]];
          if (root === "$context" && fields.length > 0) read.context.push(fields);
          else read.args.push([root, ...fields]);
        }
      } else if (!NOT_SENT.test(key)) walk(inner);
    }
  };
  walk(parts);
  return read;
}

export function credentialsOf(execution: ExecutionPlan): ValuesRead {
  const { auth, headers = [] } = requestOf(execution) ?? {};
  const variables = execution.type === "mcp" && execution.variables?.filter(([name]) => hasSecretName(name));
  const ofAuth = Object.entries(auth ?? {}).filter(([key]) => SECRET_OF_AUTH.test(key));
  const named = [...headers, ...((auth && "params" in auth && auth.params) || [])];
  return valuesSentIn([ofAuth, named.filter(([name]) => isCredentialName(name)), variables], execution.expressions);
}
