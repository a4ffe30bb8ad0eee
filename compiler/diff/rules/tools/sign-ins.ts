import { signInOf } from "../../../../runtime/plan/http.js";
import type { ToolPlan } from "../../../../runtime/plan/project.js";
import { requestOf } from "../../../../runtime/plan/uses.js";
import { canonicalPlan } from "../../basis/canonical.js";
import type { TellOfTool } from "../../basis/finding.js";
import { quote } from "../../basis/wording.js";
import { scopesOf } from "../../reach/credentials.js";

/** `account` holds all that a stored sign-in is found by. The service's name is not among that. */
const signInsOf = ({ executions }: ToolPlan) =>
  executions.flatMap((execution) => {
    const request = requestOf(execution);
    const signIn = request && signInOf(request);
    if (!signIn || request.auth?.type !== "oauth2") return [];
    const { tokenUrl, clientId, scope, params } = request.auth;
    const account = canonicalPlan({ tokenUrl, clientId, params, scopes: scopesOf(scope), user: signIn.user });
    return { service: signIn.service, account };
  });

export function compareSignIns(before: ToolPlan, after: ToolPlan, tell: TellOfTool): void {
  const [olds, news] = [signInsOf(before), signInsOf(after)];
  for (const [index, { service, account }] of news.entries()) {
    const was = olds[index];
    if (!olds.some((old) => old.account === account))
      tell("breaking", `now needs its users to sign in to ${quote(service)}${was ? " again" : ""}`, ["auth"]);
    if (was && was.service !== service)
      tell(
        "breaking",
        `now calls its sign-in ${quote(service)}, so a command or program that names ${quote(was.service)} must change`,
        ["auth"],
      );
  }
}
