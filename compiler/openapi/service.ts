// What most operations share goes into `_service.yaml`. A tool states only where it differs.
import { canonicalJson, compact, type Fields } from "../../runtime/core/json/value.js";
import { serviceNameFrom } from "../importing/names.js";
import { Variables } from "../importing/variables.js";
import type { ApiDocument } from "./document.js";
import { type Operation, operationsOf } from "./operation.js";
import { successOf } from "./response.js";
import { type Access, Security } from "./security.js";
import { schemesOf } from "./security-scheme.js";
import { baseUrlOf, type Server, serverOf } from "./server.js";
import { SettingHeaders } from "./setting-header.js";
import { titleOf } from "./tag.js";

export interface Service {
  settings: Fields;
  /** The Accept header that the settings hold. */
  accept: string | undefined;
  variables: Variables;
  headers: SettingHeaders;
  /** The main server, if it is a demo. */
  demo: string | undefined;
  routeOf(operation: Operation): { baseUrl: string; access: Access };
}

export function commonest<Value>(values: Value[]): Value | undefined {
  const tally = new Map<string, [Value, number]>();
  for (const value of values) tally.set(canonicalJson(value), [value, (tally.get(canonicalJson(value))?.[1] ?? 0) + 1]);
  return [...tally.values()].sort(([, a], [, b]) => b - a)[0]?.[0];
}

const mainServerOf = (operations: readonly Operation[], document: ApiDocument) =>
  commonest(operations.map((operation) => serverOf(operation, document))) ?? { url: "", isDemo: false };

export function defaultServiceName(document: ApiDocument): string {
  return serviceNameFrom(titleOf(document), mainServerOf(operationsOf(document), document).url);
}

export function serviceOf(
  document: ApiDocument,
  operations: { all: readonly Operation[]; selected: readonly Operation[] },
  prefix: string,
  preferredScheme: string | undefined,
): Service {
  const variables = new Variables(prefix);
  const main = mainServerOf(operations.all, document);
  // With no credentials to give away, a demo is as good a default as any.
  const isSecured = schemesOf(document).size > 0;
  const urlOf = ({ url, isDemo }: Server) =>
    baseUrlOf({ url, isDemo: isDemo && isSecured }, url === main.url, variables);
  const mainUrl = urlOf(main);
  const security = new Security(document, operations, variables, preferredScheme, main.isDemo ? "" : main.url);
  const auth = commonest(operations.all.flatMap((operation) => security.accessOf(operation).auth ?? []));
  const accept = commonest(operations.all.flatMap((operation) => successOf(operation, document).accept ?? []));
  return {
    settings: compact({ base_url: mainUrl, toolset: prefix, auth, headers: accept && { Accept: accept } }),
    accept,
    variables,
    headers: new SettingHeaders(operations.all, document, variables),
    demo: main.isDemo ? main.url : undefined,
    routeOf: (operation) => ({ baseUrl: urlOf(serverOf(operation, document)), access: security.accessOf(operation) }),
  };
}
