import type { SignInPlan } from "../../../../runtime/plan/http.js";
import { entriesOf, entryOf, field, type Node, scalarOf, textOf } from "../../../source/nodes.js";
import type { ToolContext } from "../../context/tool-context.js";
import { lowerTemplate } from "../../template/lowering.js";
import { lowerAbsoluteUrl } from "./url.js";

const SERVICE_FILE = /^(?:.*?definitions\/)?(?:(.*)\/)?_service\.ya?ml$/;

/** The folder of the innermost `_service.yaml` that has a say in it, or the tool's name if the tool has one. */
function serviceName(auth: Node, { tool }: ToolContext): string {
  const files = entriesOf(auth)
    .filter(({ key }) => key.spelling !== "renew_when")
    .map(({ key }) => SERVICE_FILE.exec(key.file.path));
  if (files.includes(null)) return textOf(field(tool, "name")) ?? "";
  return files.map((match) => match?.[1] ?? "").sort((one, other) => other.length - one.length)[0] || "default";
}

/** `context` has no parameters, as the model must not choose whose token is used. */
export function lowerSignIn(auth: Node, context: ToolContext): SignInPlan | undefined {
  const [authorizationUrl, deviceUrl] = ["authorization_url", "device_url"].map((key) => {
    const address = scalarOf(field(auth, key));
    return address && lowerAbsoluteUrl(address, context);
  });
  const user = scalarOf(field(auth, "user"));
  const issuer = scalarOf(field(auth, "issuer"));
  if (issuer && !authorizationUrl)
    context.report(
      "missing_key",
      issuer,
      '"issuer" is checked in the callback of the code flow, and there is no such flow.',
      'Add "authorization_url", or remove it.',
    );
  if (!authorizationUrl && !deviceUrl) {
    if (user)
      context.report(
        "missing_key",
        user,
        '"user" says whose sign-in a token comes from, and there is no way to sign in.',
        'Add "authorization_url" or "device_url", or remove it.',
      );
    return undefined;
  }
  for (const rival of [entryOf(auth, "refresh_token"), entryOf(field(auth, "params"), "grant_type")])
    if (rival)
      context.report(
        "conflicting_keys",
        rival.key,
        `The token comes from signing in, so "${rival.key.spelling}" has no use.`,
        'Remove it, or remove "authorization_url" and "device_url".',
      );
  return {
    service: serviceName(auth, context),
    authorizationUrl,
    deviceUrl,
    issuer: issuer && lowerTemplate(issuer, "local", context).template,
    user: user && lowerTemplate(user, "local", context).template,
  };
}
