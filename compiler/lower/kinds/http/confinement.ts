import { readsContext } from "../../../../runtime/plan/context-use.js";
import type { ConfinementPlan, HttpPlan } from "../../../../runtime/plan/http.js";
import { isArgumentUrl } from "../../../../runtime/plan/http.js";
import type { EntryPlan } from "../../../../runtime/plan/project.js";
import { entriesOf, field, type Node } from "../../../source/nodes.js";
import type { Settings } from "../../context/tool-context.js";
import { isOwn, unlessEmpty, variablesOf } from "../../context/tool-context.js";
import type { LoweredUrl } from "./url.js";

const CREDENTIAL_NAME = /auth|cookie|key|token|secret|password|signature/i;

/**
 * Which credentials a request must hold back if it is not for the origin of `base_url`: those of the service when
 * the tool names another address, and all of them when an argument does.
 */
export function confinementOf(
  plan: HttpPlan,
  { home, isRelative }: LoweredUrl,
  settings: Settings,
  secrets: readonly string[],
): ConfinementPlan | undefined {
  const fromArgument = isArgumentUrl(plan.url);
  if (!fromArgument && (isRelative || !home)) return undefined;
  const isInherited = (node: Node | undefined) => node !== undefined && !isOwn(node, settings);
  const readsSecret = (part: unknown) => variablesOf(part).some((name) => secrets.includes(name));
  const confined = (entries: EntryPlan[] = [], section: string) => {
    const inherited = entriesOf(field(settings, section))
      .filter(({ value }) => isInherited(value))
      .map(({ key }) => key.spelling.toLowerCase());
    const isCredential = ([name, value]: EntryPlan) =>
      inherited.includes(name.toLowerCase())
        ? CREDENTIAL_NAME.test(name) || variablesOf(value).length > 0 || readsContext(value)
        : fromArgument &&
          (readsSecret(value) ||
            (CREDENTIAL_NAME.test(name) && readsContext(value)) ||
            ("const" in value && /^(?:authorization|cookie)$/.test(name)));
    return unlessEmpty(entries.filter(isCredential).map(([name]) => name));
  };
  const [headers, params] = [confined(plan.headers, "headers"), confined(plan.params, "params")];
  const auth = (plan.auth && (fromArgument || isInherited(field(settings, "auth")))) || undefined;
  const body = (fromArgument && readsSecret(plan.body)) || undefined;
  const connection = unlessEmpty(
    (["ca", "cert", "socket"] as const).filter((name) =>
      name === "socket"
        ? plan.socket && (fromArgument || isInherited(field(settings, name)))
        : plan.tls?.[name] && (fromArgument || isInherited(field(field(settings, "tls"), name))),
    ),
  );
  const isConfined = fromArgument || headers || params || auth || connection;
  return isConfined ? { home, headers, params, auth, body, connection } : undefined;
}
