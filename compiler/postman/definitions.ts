// From a collection to the text of its definitions, in the form that an OpenAPI document's have.
import { compact, type Fields, sameJson } from "../../runtime/core/json/value.js";
import {
  type DefinitionOptions,
  type Definitions,
  DOCUMENT_TERMS,
  importEach,
  planOf,
  serviceFile,
} from "../importing/definitions.js";
import { ImportError, Unsupported } from "../importing/errors.js";
import { applyFilters } from "../importing/filter.js";
import { prefixOf, serviceNameFrom, snakeCase, toolNames } from "../importing/names.js";
import { printYaml } from "../importing/print-yaml.js";
import { joinSentences, oneLine, shortened, withoutVariables } from "../importing/prose.js";
import type { Route } from "../importing/route.js";
import { toolsetNames } from "../importing/toolsets.js";
import { asRecord, asText } from "../importing/values.js";
import { Variables } from "../importing/variables.js";
import { baseUrlOf, isDemoHost } from "../openapi/server.js";
import { commonest } from "../openapi/service.js";
import type { FileCache } from "../project/definition-tree.js";
import { Credentials } from "../samples/credentials.js";
import { toolFrom } from "../samples/definition.js";
import type { Collection, Item } from "./collection.js";
import { methodOf, sampleOf } from "./request.js";
import { proseOf, Scope } from "./scope.js";

interface Draft {
  keys: Fields;
  /** Its `url` is a path under `server`. */
  execution: Fields;
  server: string;
  path: string;
  notes: string[];
}

function draftOf(item: Item, credentials: Credentials): Draft {
  const scope = new Scope(item.variables);
  const { sample, base } = sampleOf(item, scope);
  // A default would write the collection's sample data wherever a model left a field out.
  const use = sample.method === "PATCH" ? "optional" : "required";
  const { keys, origin, path, notes } = toolFrom(sample, credentials.seeing(scope.inputOf), use);
  const execution = asRecord(keys.execution);
  const url = asText(execution.url);
  const server = url.startsWith(base) ? base : origin;
  return {
    keys,
    execution: { ...execution, url: url.slice(server.length) || undefined },
    server,
    path: path.slice(server.length - origin.length) || "/",
    notes: [...scope.notes, ...notes],
  };
}

/** What keeps one request from becoming a tool leaves the others alone. */
function attempt(item: Item, credentials: Credentials): Draft | Unsupported {
  try {
    return draftOf(item, credentials);
  } catch (thrown) {
    if (thrown instanceof Unsupported) return thrown;
    if (thrown instanceof RangeError) return new Unsupported("it is nested too deeply");
    if (thrown instanceof URIError) return new Unsupported("it holds broken Unicode");
    throw thrown;
  }
}

/** Postman names a request by its address until it is given a name, and that may hold a key. */
const titleOf = ({ name }: Item) => (/^(?:\S*(?::\/\/|\?\S)|\{\{|New Request$)/.test(name) ? "" : proseOf(name, 120));

type Request = Route & { item: Item; draft: Draft | Unsupported };

/** A request is known by its method and path and, where several share those, by its folders and name too. */
function requestsOf(items: Item[], credentials: Credentials, earlier: DefinitionOptions["earlier"]): Request[] {
  // What one request shows to be a credential is one in all, whatever their order and the filters.
  for (const item of items) attempt(item, credentials);
  const requests = items.map((item) => {
    const [draft, method] = [attempt(item, credentials), methodOf(item).slice(0, 20)];
    const path = draft instanceof Unsupported ? "" : draft.path;
    return {
      item,
      draft,
      method,
      path,
      key: oneLine(`${method} ${path}`),
      id: titleOf(item),
      tags: item.folders.filter(Boolean),
    };
  });
  const counts = new Map<string, number>();
  for (const { key } of requests) counts.set(key, (counts.get(key) ?? 0) + 1);
  const taken = new Set<string>();
  return requests.map((request) => {
    const { key: plain, id, tags, path } = request;
    const named = `${plain} (${oneLine([...tags, id].join(" / "))})`;
    const wasAlone = earlier.get(plain)?.endsWith(`_${snakeCase(id)}`);
    let key = path && !earlier.has(named) && (counts.get(plain) === 1 || wasAlone) ? plain : named;
    for (let number = 2; taken.has(key); number++) key = `${named} ${number}`;
    taken.add(key);
    return { ...request, key };
  });
}

function descriptionOf({ item, id, method, path }: Request): string {
  const details = proseOf(item.description, 1_000);
  const prose = joinSentences(!details.toLowerCase().startsWith(id.toLowerCase()) && id, details);
  return withoutVariables(shortened(prose || oneLine(`${method} ${path}`), 500));
}

export const collectionName = ({ title }: Collection) =>
  serviceNameFrom(title.replace(/\b(?:postman|collection)\b/gi, ""), "");

export function collectionDefinitions(collection: Collection, options: DefinitionOptions): Definitions {
  if (options.auth !== undefined)
    throw new ImportError(
      "--auth chooses among an OpenAPI document's schemes, and a collection has none. Leave it out.",
    );
  const prefix = prefixOf(options.name);
  const credentials = new Credentials(prefix);
  const all = requestsOf(collection.items, credentials, options.earlier);
  const names = toolNames(all, prefix, options.earlier);
  const matching = new Set(applyFilters(all, options, names));
  const selected = all.filter((request) => matching.has(request) || options.earlier.has(request.key));
  const byFolder = toolsetNames(all, prefix);

  const drafts = all.flatMap(({ draft }) => (draft instanceof Unsupported ? [] : draft));
  const main = commonest(drafts.map(({ server }) => server)) ?? "";
  const hasSecrets = [...credentials.variables.values()].some(({ isSecret }) => isSecret);
  const isDemo = (url: string) => hasSecrets && isDemoHost(url);
  const addresses = new Variables(prefix);
  const baseUrl = (url: string) =>
    url.includes("${") ? url : baseUrlOf({ url, isDemo: isDemo(url) }, url === main, addresses);
  const auth = commonest(drafts.flatMap(({ execution, server }) => (server === main && execution.auth) || []));
  const settings = compact({ base_url: baseUrl(main), toolset: prefix, auth });
  const settingsText = printYaml(settings);
  const cache: FileCache = new Map();

  const { tools, skipped } = importEach(selected, options, (request) => {
    const { key, id, tags, draft } = request;
    if (draft instanceof Unsupported) throw draft;
    const { execution, server, notes } = draft;
    const toolsets = [...new Set(tags.toReversed().flatMap((tag) => byFolder.get(tag) ?? []))];
    const definition = compact({
      name: names.get(key),
      description: descriptionOf(request),
      toolset: toolsets[0],
      ...draft.keys,
      execution: compact({
        method: execution.method,
        base_url: server === main ? undefined : baseUrl(server),
        ...execution,
        auth: sameJson(execution.auth, auth) ? undefined : (execution.auth ?? null),
      }),
    });
    const origin = id && !key.includes(id) ? `${key} (${id})` : key;
    const text = printYaml(definition, [origin, ...notes.map((note) => `Note: ${note}.`)]);
    const { plan, warnings } = planOf(settingsText, text, cache);
    return { key, text, plan, toolsets, notes: [...notes, ...warnings], isPagingHeld: false, isPaged: false };
  });

  const own = [...credentials.variables.values()]
    .filter(({ name }) => !addresses.all().some((address) => address.name === name))
    .map(({ name, about, isSecret }) => ({ name, about, isSetting: !isSecret }));
  const title = proseOf(collection.title, 80);
  return {
    ...serviceFile(settings, `${title || options.name}, imported from its Postman collection.`, tools, [
      ...addresses.all(),
      ...own,
    ]),
    terms: DOCUMENT_TERMS,
    keys: new Set(all.map(({ key }) => key)),
    title,
    demo: isDemo(main) ? main : undefined,
    tools,
    skipped,
    toolsetNames: byFolder,
    tagDescriptions: new Map([...collection.folders].map(([name, text]) => [name, proseOf(text, 100)])),
  };
}
