import type { Catalog } from "../catalog/catalog.js";
import { toolFromAlias, toolFromCode } from "../catalog/registration.js";
import { Host, type Parts } from "../context/host.js";
import type { CallOptions, CallResult, RegistryOptions, SignInRegistry } from "../core/api.js";
import { SYSTEM_CLOCK } from "../core/clock.js";
import { callTool, dispatchTool, invokeTool } from "../dispatch/entry-points.js";
import type * as SignInPart from "../dispatch/sign-in.js";
import { ALIAS } from "../kinds/alias/kind.js";
import { HANDLER } from "../kinds/handler/kind.js";
import { explainTool } from "../offers/explanation.js";
import { listDefinitions, listTools } from "../offers/listing.js";
import { Scope } from "../offers/scope.js";
import type { ProjectPlan } from "../plan/project.js";
import { checkRegistryOptions, checkViewOptions } from "./options.js";
import { markWithScope } from "./scope-behind.js";

const CATALOG = Symbol("catalog");

/** Shared, since a getter of its own would make each view slow to create and to collect. */
const GENERATION: PropertyDescriptor = {
  enumerable: true,
  configurable: true,
  get(this: { [CATALOG]: Catalog }) {
    return this[CATALOG].generation;
  },
};

export function openScope(
  project: ProjectPlan,
  parts: Parts,
  options: RegistryOptions = {},
  clock = SYSTEM_CLOCK,
): Scope {
  checkRegistryOptions(options);
  const host = new Host(project, options, { ...parts, handler: HANDLER, alias: ALIAS }, clock);
  return new Scope(host, options);
}

async function withSignIn<Data>(
  host: Host,
  use: (part: typeof SignInPart) => Promise<CallResult<Data>>,
): Promise<CallResult<Data>> {
  if (host.hasPart("signIn")) return use((await host.part("signIn")()) as typeof SignInPart);
  const message = "There is no service to sign in to. None has authorization_url or device_url.";
  return { ok: false, error: { code: "unavailable", message, retryable: false } };
}

/** The public face of a scope. Its methods are closures, so they can be passed around unbound. */
export function registryOver(scope: Scope): SignInRegistry {
  const { host } = scope;
  const { catalog } = host;
  const methods: Omit<SignInRegistry, "generation"> = {
    definitions: () => listDefinitions(scope),
    tools: () => listTools(scope),
    explain: (name) => explainTool(scope, name),
    dispatch: (name, args, options) => dispatchTool(scope, name, args, options),
    invoke: (name, args, options) => invokeTool(scope, name, args, options),
    call: ((name: string, args?: unknown, options?: CallOptions) =>
      callTool(scope, name, args, options)) as SignInRegistry["call"],
    beginSignIn: (service, options) => withSignIn(host, (part) => part.beginSignIn(scope, service, options)),
    completeSignIn: (service, callback, options) =>
      withSignIn(host, (part) => part.completeSignIn(scope, service, callback, options)),
    signOut: (service, options) => withSignIn(host, (part) => part.signOut(scope, service, options)),
    register: (tool) => catalog.put(toolFromCode(catalog, tool)),
    deregister: (name) => catalog.remove(name),
    alias: (tool, alias) => catalog.put(toolFromAlias(catalog, tool, alias)),
    use: (middleware) => scope.use(middleware),
    select(options = {}) {
      checkViewOptions(options);
      return registryOver(new Scope(host, options, scope));
    },
    async close() {
      if (!scope.parent) await host.close();
    },
  };
  Object.defineProperty(methods, CATALOG, { value: catalog });
  return markWithScope(Object.defineProperty(methods, "generation", GENERATION) as SignInRegistry, scope);
}

export function openRegistry(
  options?: RegistryOptions,
  project: ProjectPlan = { tools: [], layout: {} },
  parts: Parts = {},
): SignInRegistry {
  return registryOver(openScope(project, parts, options));
}
