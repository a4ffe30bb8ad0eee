import { expect, onTestFinished, test } from "vitest";
import { loadModule } from "../../support/project.js";
import { startServer } from "../../support/server.js";
import { body, called, imported, object, reply, STRING } from "./support.js";

const INTEGER = { type: "integer" };
const BOOLEAN = { type: "boolean" };
const LIST = { type: "array", items: object({ id: STRING }) };
const NAMES = { type: "array", items: STRING };
const told = (schema, description) => ({ ...schema, description });
const from = (first) => ({ ...INTEGER, default: first });
const query = (schemas) =>
  Object.entries(schemas).map(([name, { description, style, ...schema }]) => ({
    name,
    in: "query",
    description,
    style,
    schema,
  }));
const get = (schemas, fields, extra) => ({
  get: { parameters: query(schemas), ...reply(fields.type === "array" ? fields : object(fields), extra) },
});
const post = (operationId, schemas, fields) => ({
  post: { operationId, ...body(object(schemas)), ...reply(object(fields)) },
});

const ITEMS = Array.from({ length: 23 }, (_, index) => ({ id: `item ${index}` }));
const PAGE_SIZE = 4;
const tokenFor = (index) => `t+/&${index}=`;
const indexIn = (token) => (token ? Number(/^t\+\/&(\d+)=$/.exec(token)[1]) : 0);
const indexAfter = (id) => (id ? ITEMS.findIndex((item) => item.id === id) + 1 : 0);
/** A page as any style needs it. The server gives at most four items, whatever is asked for. */
function cut(start, limit) {
  const size = Math.min(Number(limit ?? PAGE_SIZE), PAGE_SIZE);
  const items = ITEMS.slice(start(size), start(size) + size);
  const end = start(size) + items.length;
  const more = end < ITEMS.length;
  return { items, end, more, size, token: more ? tokenFor(end) : null, pages: Math.ceil(ITEMS.length / size) };
}
const byToken = (token, limit) => cut(() => indexIn(token), limit);
const byOffset = (offset, limit) => cut(() => Number(offset ?? 0), limit);
const byPage = (page, first, limit) => cut((size) => (Number(page ?? first) - first) * size, limit);

/** Each has an operation, and a server's reply to its query or body, and perhaps that reply's headers. */
const STYLES = {
  "marker and next_marker": [
    get({ marker: STRING, limit: INTEGER }, { entries: LIST, next_marker: STRING, prev_marker: STRING }),
    ({ marker, limit }, { items, token } = byToken(marker, limit)) => ({ entries: items, next_marker: token }),
  ],
  "a token in an object for the next page": [
    get(
      { offset: STRING, limit: INTEGER },
      { data: LIST, next_page: object({ offset: STRING, path: STRING, uri: STRING }) },
    ),
    ({ offset, limit }, { items, token } = byToken(offset, limit)) => ({
      data: items,
      next_page: token && { offset: token },
    }),
  ],
  "metadata.continue": [
    get({ continue: STRING, limit: INTEGER }, { kind: STRING, items: LIST, metadata: object({ continue: STRING }) }),
    (sent, { items, token } = byToken(sent.continue, sent.limit)) => ({ items, metadata: { continue: token ?? "" } }),
  ],
  "paging.next.after": [
    get(
      { after: STRING },
      { results: LIST, paging: object({ next: object({ after: STRING }), prev: object({ before: STRING }) }) },
    ),
    ({ after }, { items, token } = byToken(after)) => ({ results: items, paging: token && { next: { after: token } } }),
  ],
  "a token that is given with the last page too": [
    get(
      { after: STRING },
      { nodes: LIST, pageInfo: object({ startCursor: STRING, endCursor: STRING, hasNextPage: BOOLEAN }) },
    ),
    ({ after }, { items, more, end } = byToken(after)) => ({
      nodes: items,
      pageInfo: { endCursor: tokenFor(more ? end : 1), hasNextPage: more },
    }),
  ],
  "names that only a description connects": [
    get({ startKey: told(STRING, "The lastSeenKey of the previous reply.") }, { rows: LIST, lastSeenKey: STRING }),
    ({ startKey }, { items, token } = byToken(startKey)) => ({ rows: items, lastSeenKey: token }),
  ],
  "a next that turns out to be an address": [
    get({ cursor: STRING }, { results: LIST, next: STRING }),
    ({ cursor }, { items, token } = byToken(cursor)) => ({
      results: items,
      next: token && `https://other.example/a?b=1&cursor=${encodeURIComponent(token)}`,
    }),
  ],
  "a next that turns out to be a token": [
    get({ cursor: STRING }, { results: LIST, next: STRING }),
    ({ cursor }, { items, token } = byToken(cursor)) => ({ results: items, next: token }),
  ],
  "a next page that ends as 0": [
    get({ page: INTEGER }, { rows: LIST, next_page: INTEGER }),
    ({ page = 1 }, { items, more } = byPage(Number(page) || 1, 1)) => ({
      rows: items,
      next_page: more ? Number(page) + 1 : 0,
    }),
  ],
  "tokens that come only with a size": [
    get(
      { page: { ...object({ after: STRING, before: STRING, size: INTEGER }), style: "deepObject" } },
      { tickets: LIST, meta: object({ has_more: BOOLEAN, after_cursor: STRING, before_cursor: STRING }) },
    ),
    (sent, { items, token, more } = byToken(sent["page[after]"])) => ({
      tickets: items,
      meta: sent["page[size]"] && { has_more: more, after_cursor: token },
    }),
  ],
  "a cursor in a body, beside errors": [
    post("searchOrders", { cursor: STRING, limit: INTEGER }, { orders: LIST, errors: LIST, cursor: STRING }),
    ({ cursor, limit }, { items, token } = byToken(cursor, limit)) => ({ orders: items, cursor: token }),
  ],
  "an offset deep in a body, and a nested list": [
    post(
      "listJobs",
      { options: object({ offset: INTEGER, count: INTEGER }) },
      { result: object({ jobs: LIST, total_jobs: INTEGER }) },
    ),
    ({ options }) => ({ result: { jobs: byOffset(options.offset).items, total_jobs: ITEMS.length } }),
  ],
  "an object as the token": [
    post(
      "Scan",
      { ExclusiveStartKey: told(object({}), "The LastEvaluatedKey of the previous call.") },
      { Items: LIST, LastEvaluatedKey: object({}) },
    ),
    (sent, { items, more, end } = byOffset(sent.ExclusiveStartKey?.n)) => ({
      Items: items,
      LastEvaluatedKey: more ? { n: end } : undefined,
    }),
  ],
  "after, last_id and has_more": [
    get(
      { after: STRING, before: STRING, limit: INTEGER },
      { data: LIST, first_id: STRING, last_id: STRING, has_more: BOOLEAN },
    ),
    ({ after, limit }, { items, more } = cut(() => indexAfter(after), limit)) => ({
      data: items,
      last_id: items.at(-1).id,
      has_more: more,
    }),
  ],
  "starting_after and has_more": [
    get(
      { starting_after: STRING, ending_before: STRING, limit: INTEGER },
      { data: LIST, has_more: BOOLEAN, url: STRING },
    ),
    (sent, { items, more } = cut(() => indexAfter(sent.starting_after), sent.limit)) => ({
      data: items,
      has_more: more,
    }),
  ],
  "a link in one of several forms": [
    get(
      { page: INTEGER },
      { droplets: LIST, links: object({ pages: { anyOf: [object({ next: STRING }), object({ prev: STRING })] } }) },
    ),
    ({ page = 1 }, { items, more } = byPage(page, 1)) => ({
      droplets: items,
      links: { pages: more ? { next: `/a?page=${Number(page) + 1}` } : {} },
    }),
  ],
  "an offset and a total, where markers need a switch": [
    get(
      { usemarker: BOOLEAN, marker: STRING, offset: INTEGER, limit: INTEGER },
      { entries: LIST, order: LIST, next_marker: STRING, total_count: INTEGER },
    ),
    ({ offset, limit }) => ({ entries: byOffset(offset, limit).items, total_count: ITEMS.length }),
  ],
  ...Object.fromEntries(
    Object.entries({
      "pages from 1": [{ page: from(1) }, {}, (sent) => byPage(sent.page, 1, sent.limit)],
      "an offset": [{ offset: INTEGER }, {}, (sent) => byOffset(sent.offset, sent.limit)],
      "an offset and a flag": [{ offset: INTEGER }, { more: BOOLEAN }, (sent) => byOffset(sent.offset, sent.limit)],
      "a page that is repeated": [
        { page: INTEGER },
        { page: INTEGER, per_page: INTEGER },
        (sent) => ({ ...byPage(sent.page, 1, sent.limit), page: Number(sent.page ?? 1) }),
      ],
      "a start that is repeated": [
        { start: INTEGER },
        { start: INTEGER },
        (sent) => ({ ...byOffset(sent.start, sent.limit), start: Number(sent.start ?? 0) }),
      ],
    }).map(([name, [inputs, fields, pageFor]]) => [
      `${name}, with a total that turns out to be the page's length`,
      [
        get({ ...inputs, limit: INTEGER }, { rows: LIST, total_count: INTEGER, ...fields }),
        (sent, { items, more, page, start, size } = pageFor(sent)) => ({
          rows: items,
          total_count: items.length,
          more,
          page,
          start,
          per_page: size,
        }),
      ],
    ]),
  ),
  ...Object.fromEntries(
    Object.entries({ known: from(1), unknown: INTEGER }).flatMap(([first, page]) => [
      [
        `a link that leaves out the size, the first page being ${first}`,
        [
          get({ page, limit: INTEGER }, { data: LIST, last_page: INTEGER, total: INTEGER, next_page_url: STRING }),
          ({ page = 1, limit }, { items, more, pages } = byPage(page, 1, limit)) => ({
            data: items,
            last_page: pages,
            total: ITEMS.length,
            next_page_url: more ? `/a?page=${Number(page) + 1}` : null,
          }),
        ],
      ],
      [
        `a Link header that leaves out the size, the first page being ${first}`,
        [
          get({ page, limit: INTEGER }, LIST, { headers: { Link: {} } }),
          ({ page, limit }) => byPage(page, 1, limit).items,
          ({ page = 1, limit }) =>
            byPage(page, 1, limit).more
              ? { link: `</a?page=1>; rel="first", </a?page=${Number(page) + 1}>; rel="next"` }
              : {},
        ],
      ],
    ]),
  ),
  "a link that is relative to a base": [
    get({ start: INTEGER, limit: INTEGER }, { results: LIST, _links: object({ base: STRING, next: STRING }) }),
    ({ start, limit }, { items, more, end } = byOffset(start, limit)) => ({
      results: items,
      _links: { base: "https://other.example/wiki", next: more ? `/rest/a?start=${end}` : undefined },
    }),
  ],
  "a token in a link that is relative to a base": [
    get({ cursor: STRING, limit: INTEGER }, { results: LIST, _links: object({ base: STRING, next: STRING }) }),
    ({ cursor, limit }, { items, token } = byToken(cursor, limit)) => ({
      results: items,
      _links: { next: token && `/rest/a?cursor=${encodeURIComponent(token)}` },
    }),
  ],
  "a link where the request has no position": [
    get({}, { rows: LIST, next_url: STRING }),
    ({ at }, { items, more, end } = byOffset(at)) => ({ rows: items, next_url: more ? `/a?at=${end}` : null }),
  ],
  ...Object.fromEntries(
    [
      ["0", STRING, "next_cursor", told(STRING, '"0" when the scan is complete')],
      ["0", told(STRING, "Start with 0."), "next_cursor", STRING],
      ["0", STRING, "cursor", STRING],
      ["-1", STRING, "next_cursor", told(STRING, "It is -1 on the last page.")],
      ["LTE=", STRING, "next_cursor", told(STRING, "'LTE=' means the end.")],
      ["*", { ...STRING, default: "*" }, "next_cursor", STRING],
    ].map(([mark, input, name, field], index) => [
      `a token that ends as ${mark}, case ${index}`,
      [
        get({ cursor: input }, { keys: LIST, [name]: field }),
        ({ cursor }, { items, token } = byToken(cursor === mark ? undefined : cursor)) => ({
          keys: items,
          [name]: token ?? mark,
        }),
      ],
    ]),
  ),
  "a header's number that ends as 0": [
    get({ cursor: INTEGER }, LIST, { headers: { "X-Next-Cursor": { schema: INTEGER } } }),
    ({ cursor }) => byOffset(cursor).items,
    ({ cursor }, { more, end } = byOffset(cursor)) => ({ "x-next-cursor": String(more ? end : 0) }),
  ],
  "a count that is only the page's": [
    get(
      { offset: INTEGER, limit: STRING },
      { rows: LIST, count: INTEGER, total: told(INTEGER, "The rows on this page.") },
    ),
    ({ offset, limit }, { items } = byOffset(offset, limit)) => ({
      rows: items,
      count: items.length,
      total: items.length,
    }),
  ],
  "a total that is 0 unless asked for": [
    get({ offset: INTEGER, total: BOOLEAN }, { rows: LIST, more: BOOLEAN, total: INTEGER }),
    ({ offset }, { items, more } = byOffset(offset)) => ({ rows: items, more, total: 0 }),
  ],
  "an index from 1": [
    get(
      { startIndex: told(INTEGER, "The 1-based index of the first result."), count: INTEGER },
      { schemas: NAMES, Resources: LIST, totalResults: INTEGER },
    ),
    ({ startIndex }) => ({ Resources: byOffset(startIndex - 1).items, totalResults: ITEMS.length }),
  ],
  "a flag for the last page that is left out while false": [
    get({ startAt: from(0), maxResults: INTEGER }, { values: LIST, isLast: BOOLEAN }),
    ({ startAt }, { items, more } = byOffset(startAt)) => ({ values: items, isLast: more ? undefined : true }),
  ],
  "pages of a bare list": [
    get({ page: from(1), limit: INTEGER }, LIST),
    ({ page, limit }) => byPage(page, 1, limit).items,
  ],
  "pages from 0, beside a range of time": [
    get(
      { page: told(INTEGER, "Zero-based."), start: from(0), end: INTEGER, limit: INTEGER },
      { rows: LIST, total: INTEGER },
    ),
    ({ page, limit }) => ({ rows: byPage(page, 0, limit).items, total: ITEMS.length }),
  ],
  ...Object.fromEntries(
    [0, 1].map((first) => [
      `pages that turn out to count from ${first}`,
      [
        get({ page: INTEGER }, { content: LIST, number: INTEGER, totalPages: INTEGER }),
        ({ page = first }, { items, pages } = byPage(page, first)) => ({
          content: items,
          number: Number(page),
          totalPages: pages,
        }),
      ],
    ]),
  ),
};

test.each(Object.keys(STYLES))("a walk by %s gives each item once", async (style) => {
  const [item, answer, headersFor] = STYLES[style];
  const { files, tool } = await imported({ "/a": item });
  const api = await startServer((request) => {
    const sent = request.body ? JSON.parse(request.body) : Object.fromEntries(request.query);
    return { json: answer(sent), headers: headersFor?.(sent) };
  });
  const registry = (await loadModule(files)).createRegistry({ env: { SHOP_BASE_URL: api.url } });
  onTestFinished(() => registry.close());
  // A limit of 3 ends each call early, so the walk goes on by cursor.
  for (const args of tool.parameters?.limit ? [{}, { limit: 3 }, { limit: 6 }] : [{}]) {
    const seen = [];
    let cursor;
    do {
      const { data, error } = await registry.call(tool.name, { ...args, cursor });
      expect(error).toBeUndefined();
      expect(data.items.length).toBeLessThanOrEqual(args.limit ?? 100);
      seen.push(...data.items);
      cursor = data.next_cursor;
    } while (cursor && seen.length < 100);
    expect(seen).toEqual(ITEMS);
  }
});

const TOTALLED = { rows: LIST, total: INTEGER };
test.each(
  Object.entries({
    "a token that no field gives": get({ cursor: STRING }, { rows: LIST, has_more: BOOLEAN }),
    "two lists": get({ cursor: STRING }, { a: LIST, b: LIST, next_cursor: STRING }),
    "items that refer to a list beside them": get(
      { cursor: STRING },
      { data: LIST, includes: object({ users: LIST }), next_cursor: STRING },
    ),
    "a token that is only repeated": get(
      { marker: STRING },
      { rows: LIST, marker: told(STRING, "The marker that was sent.") },
    ),
    "a position in two halves": get(
      { keyMarker: STRING, idMarker: STRING },
      { rows: LIST, nextKeyMarker: STRING, nextIdMarker: STRING },
    ),
    "a token for later changes": get({ syncToken: STRING }, { rows: LIST, nextSyncToken: STRING }),
    "a list beside the real content": get(
      { page: from(1) },
      { content: object({ id: STRING }), messages: LIST, total: INTEGER },
    ),
    "a list beside what the operation is named for": post(
      "getFile",
      { cursor: STRING },
      { file: object({ id: STRING }), comments: LIST, next_cursor: STRING },
    ),
    "a credential": get({ token: STRING }, { rows: LIST, token: STRING }),
    "a time called after": get({ after: { ...STRING, format: "date-time" } }, { rows: LIST, has_more: BOOLEAN }),
    "an id with no flag": get({ after: STRING, limit: INTEGER }, LIST),
    "a thing with a list in it": get({ page: from(1) }, { id: STRING, tags: NAMES, next_url: STRING }),
    "a state with the list that it sums up": get({ page: from(1), limit: INTEGER }, { ...TOTALLED, state: STRING }),
    "a balance with its entries": get({ offset: INTEGER }, { ...TOTALLED, balance: INTEGER }),
    "a job with its output": get(
      { cursor: STRING },
      { rows: LIST, next_cursor: STRING, status: { ...STRING, enum: ["running", "done"] } },
    ),
    "a thing with a token for its list": get({ cursor: STRING }, { id: STRING, rows: LIST, next_cursor: STRING }),
    "a link from another base, and no position": get(
      {},
      { rows: LIST, _links: object({ base: STRING, next: STRING }) },
    ),
    "the link of another list": get({}, { images: NAMES, tracks: object({ rows: LIST, next_url: STRING }) }),
    "a link to something else": get({}, { rows: LIST, next_episode_url: STRING }),
    "pages that may count from 0 or 1": get({ page: { ...INTEGER, minimum: 0 }, limit: INTEGER }, TOTALLED),
    "an offset that is called a page number": get(
      { offset: told(INTEGER, "The page number."), limit: INTEGER },
      TOTALLED,
    ),
    "an offset in bytes": get({ offset: told(INTEGER, "In bytes."), limit: INTEGER }, TOTALLED),
    "a page of a document": get({ page: from(1) }, { words: LIST }),
    "both a page and an offset": get({ page: from(1), offset: INTEGER, limit: INTEGER }, LIST),
    "a write": post("deleteList", { nextToken: STRING }, { deleted: LIST, nextToken: STRING }),
    "a reply that may be something else": {
      get: {
        parameters: query({ cursor: STRING }),
        ...reply({ oneOf: [object({ rows: LIST, next_cursor: STRING }), object({ job: STRING })] }),
      },
    },
  }),
)("%s is not paged", async (_, item) => {
  expect((await imported({ "/a": item })).tool.execution.pagination).toBeUndefined();
});

test.each([
  [get({ since: INTEGER }, LIST, { headers: { Link: {} } }), { type: "link" }],
  [get({}, { value: LIST, "@odata.nextLink": STRING }), { type: "link", items: "value", next: "`@odata.nextLink`" }],
  [
    get({ pagetoken: STRING }, LIST, { headers: { "X-Next-Page-Token": { schema: STRING } } }),
    { type: "cursor", next: "$headers.`x-next-page-token`", param: "pagetoken" },
  ],
  [
    {
      get: {
        parameters: query({ offset: INTEGER }),
        responses: { 200: { content: { "*/*": { schema: object(TOTALLED) } } } },
      },
    },
    { type: "offset", items: "rows", total: "total and $number(total) > $count(rows) ? total" },
  ],
])("the pagination of case %#", async (item, want) => {
  expect((await imported({ "/a": item })).tool.execution.pagination).toEqual(want);
});

test("the model is asked for no other position, and keeps its filters", async () => {
  const inputs = { after: STRING, before: STRING, page: INTEGER, created_before: STRING, limit: INTEGER };
  const { tool } = await imported({ "/a": get(inputs, { rows: LIST, has_more: BOOLEAN }) });
  expect(Object.keys(tool.parameters)).toEqual(["created_before", "limit"]);
});

test("a true total is reported, and spares the request for an empty page", async () => {
  const replies = ({ query }) => ({ json: { rows: byOffset(query.get("offset")).items, total: ITEMS.length } });
  const { result, requests } = await called({ "/a": get({ offset: INTEGER }, TOTALLED) }, {}, { replies });
  expect([result.data, requests.length]).toEqual([{ items: ITEMS, total: ITEMS.length }, 6]);
});

test("a field that repeats an argument does not stand in the way of paging", async () => {
  const { tool } = await imported({ "/a": get({ offset: INTEGER, state: STRING }, { ...TOTALLED, state: STRING }) });
  expect(tool.execution.pagination.type).toBe("offset");
});

test("filters go with every page, and a link without the position is no end", async () => {
  const item = get({ page: INTEGER, color: STRING }, { rows: LIST, next_url: STRING });
  const replies = ["/a?page=2", "/a/3"].map((link) => ({ json: { rows: ITEMS, next_url: link } }));
  const { result, requests } = await called({ "/a": item }, { color: "red" }, { replies });
  expect(requests.map(({ url }) => url)).toEqual(["/a?color=red", "/a?color=red&page=2"]);
  expect(result.error.message).toContain("The link to the next page has no page");
});

test("errors in place of the list are no empty list", async () => {
  const [item] = STYLES["a cursor in a body, beside errors"];
  const { result } = await called({ "/a": item }, {}, { replies: { json: { errors: [{ detail: "No access" }] } } });
  expect(result.error).toMatchObject({ code: "api_error", message: expect.stringContaining("No access") });
});

test("the user is told when paging leaves other data out", async () => {
  const { tools } = await imported({ "/a": get({ offset: INTEGER }, { ...TOTALLED, facets: object({}) }) });
  expect(tools[0].notes).toEqual([expect.stringContaining("only the list")]);
});
