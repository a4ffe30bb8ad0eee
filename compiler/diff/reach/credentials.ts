// Where the credentials of a request go, and what its tokens are good for.
import type { AuthPlan } from "../../../runtime/plan/http.js";
import type { Template } from "../../../runtime/plan/project.js";
import { canonicalPlan } from "../basis/canonical.js";
import { union } from "../basis/sets.js";
import { quote, quoteName } from "../basis/wording.js";
import { formsOf, hostsOf } from "./addresses.js";
import { type Destination, type Grant, inputsIn, type Slot, type Surroundings, secretGrants } from "./grant.js";

const keys = ["auth"];

function tokenGrants(
  auth: AuthPlan,
  tokenUrl: Template,
  request: unknown,
  targets: readonly Destination[],
  surroundings: Surroundings,
): Grant[] {
  const issuers = hostsOf(tokenUrl);
  const detail = { id: canonicalPlan(request), text: "as another client, or with other claims or parameters" };
  return [
    ...issuers.map((to) => ({ action: "get tokens from", to, keys, detail })),
    ...secretGrants(auth, issuers, keys, surroundings),
    ...issuers.flatMap(({ text }) => targets.map((to) => ({ action: `send a token from ${text} to`, to, keys }))),
  ];
}

export const scopesOf = (scope: Template = []) =>
  union(formsOf(scope).flatMap((form) => form.split(/\s+/).filter(Boolean)));

/** The order of scopes means nothing, and the name of a sign-in has a rule of its own. */
export const comparableAuth = (auth: AuthPlan) =>
  auth.type === "oauth2"
    ? { ...auth, scope: scopesOf(auth.scope), signIn: auth.signIn && { ...auth.signIn, service: undefined } }
    : auth;

/** Who the request acts as. */
export function authSlots(auth: AuthPlan | undefined): Slot[] {
  if (auth?.type === "basic")
    return [{ place: 'the "username" of its "auth"', value: auth.username, keys: ["auth.username"], counts: "always" }];
  const user = auth?.type === "oauth2" ? auth.signIn?.user : undefined;
  return user ? [{ place: 'the "user" of its "auth"', value: user, keys: ["auth.user"] }] : [];
}

function scopeGrants(scope: Template | undefined, issuers: readonly Destination[]): Grant[] {
  const actions = scope
    ? scopesOf(scope).map((name) => `ask for the scope ${quoteName(name)} at`)
    : ["take the default scopes of"];
  return issuers.flatMap((to) =>
    actions.map((action) => ({ action, to, keys: ["auth.scopes", "auth"], isMinor: !scope })),
  );
}

/** `targets` are where the request takes them. */
export function authGrants(auth: AuthPlan, targets: readonly Destination[], surroundings: Surroundings): Grant[] {
  const sending = (what: string) => targets.map((to) => ({ action: `send ${what} to`, to, keys }));
  const direct = (): Grant[] =>
    inputsIn(auth).some(surroundings.isSecret)
      ? secretGrants(auth, targets, keys, surroundings)
      : sending('the credentials of its "auth"');
  switch (auth.type) {
    case "oauth2": {
      const { tokenUrl, clientId, params, scope, signIn } = auth;
      const pages = [signIn?.authorizationUrl, signIn?.deviceUrl].flatMap((url) => (url ? hostsOf(url) : []));
      return [
        ...tokenGrants(auth, tokenUrl, { clientId, params }, targets, surroundings),
        ...scopeGrants(scope, hostsOf(tokenUrl)),
        ...pages.map((to) => ({ action: "have users sign in at", to, keys })),
        ...secretGrants(auth.clientSecret, signIn?.deviceUrl ? hostsOf(signIn.deviceUrl) : [], keys, surroundings),
      ];
    }
    case "jwt": {
      const { tokenUrl, claims, params } = auth;
      if (tokenUrl) return tokenGrants(auth, tokenUrl, { claims, params }, targets, surroundings);
      const detail = { id: canonicalPlan({ claims }), text: "with other claims" };
      return [...direct(), ...sending("a signed token").map((grant) => ({ ...grant, detail }))];
    }
    case "session":
      return sending(`the session of ${quote(auth.tool)}`);
    case "aws_sigv4":
    case "api_key":
    case "basic":
    case "bearer":
      return direct();
  }
}
