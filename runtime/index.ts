import type { Registry, RegistryOptions } from "./core/api.js";
import { openRegistry } from "./registry/registry.js";

export type {
  CallResult,
  CodeTool,
  ContextValues,
  Explanation,
  InvokeResult,
  Middleware,
  Policy,
  Registry,
  RegistryOptions,
  SignIn,
  SignInRegistry,
  TokenStore,
  ToolDefinition,
  ToolError,
  ToolInfo,
  ToolSchema,
  TraceEvent,
  ViewOptions,
  Warning,
} from "./core/api.js";

/** An empty registry, for tools registered in code. A generated module has its own `createRegistry`. */
export function createRegistry(options?: RegistryOptions): Registry {
  return openRegistry(options);
}

export { withToolSearch } from "./integrations/search/search-view.js";
export { telemetry } from "./integrations/telemetry.js";
export { fileTokenStore } from "./tokens/file-store.js";
