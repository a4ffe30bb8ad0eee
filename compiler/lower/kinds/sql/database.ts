import { ADDRESS_FORMS, type EngineName, engineOf } from "../../../../runtime/core/sql-text.js";
import type { Template } from "../../../../runtime/plan/project.js";
import { passwordsIn } from "../../../../runtime/result/embedded-passwords.js";
import { field, isDamaged } from "../../../source/nodes.js";
import type { Settings, ToolContext } from "../../context/tool-context.js";
import { lowerConnectionSetting } from "../../values/tls.js";

const BEFORE_PASSWORD = /^\s*\w+:\/\/[^/@]*:[^/@]*$|[?&]password=[^&]*$/;

/** The engine is known only if the address starts with literal text. */
export function lowerDatabase(settings: Settings, context: ToolContext): { database: Template; engine?: EngineName } {
  const { report, variables } = context;
  const node = field(settings, "database");
  if (!node && !isDamaged(settings)) {
    const hint = 'Add "database: ${DATABASE_URL}", here or in _service.yaml.';
    report("missing_key", settings.key, 'This execution has no "database".', hint);
  }
  const database = lowerConnectionSetting(node, "database", context) ?? [];
  const [first] = database;
  const engine = typeof first === "string" ? engineOf(first) : undefined;
  if (node && typeof first === "string" && !engine)
    report("invalid_value", node, "This is not the address of a database.", ADDRESS_FORMS);
  const texts = database.map((part) => (typeof part === "string" ? part : "${V}"));
  for (const [index, part] of database.entries()) {
    if (typeof part === "string" || !("env" in part)) continue;
    const [before, after] = [texts.slice(0, index).join(""), texts.slice(index).join("")];
    // After a colon, it is a port unless an @ follows.
    if (!BEFORE_PASSWORD.test(before) || !(before.includes("?") || after.includes("@"))) continue;
    for (const use of variables) use.credential ||= use.name === part.env;
  }
  if (node && engine !== "sqlite" && passwordsIn(texts.join("")).some(({ password }) => !password.includes("${V}")))
    report(
      "literal_secret",
      node,
      "This address holds a password, which would be stored in the generated module.",
      "Take the password or the whole address from a variable, such as ${DATABASE_URL}.",
    );
  return { database, engine };
}
