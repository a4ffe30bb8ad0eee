// A registry of 10,000 tools, and the views that a program might make of it for each request.
import { PARAMETERS, toolsOf } from "./workload.mjs";

export const COMPILED_TOOLS = 100;
const TOOLSETS = 100;

const overrides = {
  get_user: ({ tools, env }) => ({
    description: `Get a user of ${env.API_URL}.${tools.includes("search_issues") ? " Issues name their users." : ""}`,
  }),
};

/** The first toolset is compiled, and holds the tool that is called. Compiling the rest would only take longer. */
export async function openRegistry(hasOverrides) {
  const { createRegistry } = await import(process.env.REGISTRY_MODULE);
  const registry = createRegistry(hasOverrides ? { overrides } : {});
  for (const [index, { name, description, kind }] of toolsOf(TOOLSETS * COMPILED_TOOLS).entries()) {
    if (index < COMPILED_TOOLS) continue;
    registry.register({
      name,
      toolset: `service_${Math.floor(index / COMPILED_TOOLS)}`,
      schema: { description, parameters: PARAMETERS[kind] },
      requiresEnv: ["API_URL", "API_TOKEN"],
      handler: () => ({}),
    });
  }
  return registry;
}

const { API_URL, API_TOKEN } = process.env;
const otherToolset = (number) => `service_${1 + (Math.floor(number) % (TOOLSETS - 1))}`;
const toolsets = (request) => ({ enabledToolsets: [otherToolset(request), otherToolset(request / 99), "service_0"] });
/** No token comes twice, so nothing that was worked out for one can serve another. */
const variables = (request) => ({ env: { API_URL, API_TOKEN: `${API_TOKEN}-${request}` } });

/** `view` gives the options for a request, by its number. */
export const CASES = {
  toolsets: { view: toolsets },
  exclusions: {
    view: (request) => ({
      enabledToolsets: ["all"],
      disabledToolsets: [otherToolset(request)],
      disabledTools: [`search_issues_99${request % 10}*`],
    }),
  },
  variables: { view: variables },
  overrides: { view: (request) => ({ ...toolsets(request), ...variables(request) }), hasOverrides: true },
};
