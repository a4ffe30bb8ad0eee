import { listNames } from "../../../runtime/core/names.js";
import { readsContext } from "../../../runtime/plan/context-use.js";
import { signInOf } from "../../../runtime/plan/http.js";
import { requestOf } from "../../../runtime/plan/uses.js";
import { toolsBehind } from "../../testing/stand-ins.js";
import { warn } from "../terminal.js";
import type { ServedProject } from "./served-project.js";

/** The users of a protected server would expect each to act with an account of their own. */
export function noteSharedAccounts({ plan, opened }: ServedProject): void {
  const served = plan.tools.filter(({ name, internal }) => !internal && opened.selection.enables(name));
  const behind = new Set(served.flatMap((tool) => toolsBehind(tool, plan)));
  const requests = [...behind].flatMap(({ executions }) => executions.flatMap((each) => requestOf(each) ?? []));
  const shared = requests.flatMap((request) => {
    const signIn = signInOf(request);
    return signIn && !signIn.user && !readsContext(request.auth) ? signIn.service : [];
  });
  if (shared.length > 0)
    warn(
      `All users share one account at ${listNames(new Set(shared))}, whose auth has no "user". To give each their own, add user: "{{@context.NAME}}" with a value that has a claim.`,
    );
}
