// Each row: what it is, the tool, the code, the text that is underlined, and a part of the fix.
export const REPLY = {
  total_count: 2,
  meta: { page: 1, "next-page": "b", region: { code: "eu" } },
  items: [
    {
      id: 1,
      title: "Dune",
      state: "open",
      price: "9.50",
      user: { login: "ada" },
      labels: [{ name: "new" }],
      due: null,
    },
    { id: 2, title: "Emma", state: "closed", price: "4.00", user: { login: "bo" }, labels: [], due: null },
  ],
};
const url = "${API}/x";
const q = { q: { type: "string", required: true } };

export const shaping = (transform, body = REPLY, { output, response, ...rest } = {}) => ({
  execution: { url },
  output: { transform, list: false, ...output },
  tests: [{ response: { body, ...response } }],
  ...rest,
});
const asking = (transform) => shaping(transform, REPLY, { parameters: q, execution: { url, params: { q: "{{q}}" } } });
export const paging = (pagination, transform) =>
  shaping(transform, REPLY, {
    execution: {
      url,
      pagination: { type: "cursor", param: "c", items: "items", next: "meta.`next-page`", ...pagination },
    },
    tests: [{ response: [{ body: REPLY }, { body: { items: [] } }] }],
  });
const sending = (execution, parameters) => ({ parameters, execution: { url, ...execution } });
const failing = (output) => ({
  execution: { url },
  output,
  tests: [{ response: { body: { success: false, error: { message: "No" } } }, error: "api_error" }],
});
const xml = { response: { headers: { "Content-Type": "application/xml" } } };
const FEED = '<feed><book id="1"><title>Dune</title></book></feed>';
const as = (format) => ({ output: { format } });
const PATH = "path_matches_nothing";

const TYPE = "type_mismatch";
const UNFILLED = "unfilled_placeholder";
export const FILMS = {
  total: 2,
  hits: [
    { title: "Dune", year: 1984, genres: ["sf"], price: "9.5", zip: "01067", by: { name: "F" }, seen: true },
    { title: "Emma", year: 1996, genres: [], price: "100", zip: "9", by: null },
  ],
};
export const films = (transform, body = FILMS) =>
  shaping(transform, body, {
    parameters: { min: { type: "integer", default: 1 } },
    execution: { url, params: { min: "{{min}}" } },
  });

export const MISTAKES = [
  ["args without its $", films("hits[year > args.min].title"), PATH, "args", "$args.min"],
  ["args without its $ in a branch", films("total > args.min ? 1 : 2"), PATH, "args", "$args.min"],
  ["the list named again", films('hits.{ "y": year, "t": hits.title }'), PATH, "hits", 'Leave out "hits."'],
  ["a field from above", films('hits.{ "y": year, "n": total }'), PATH, "total", "$$.total"],
  ["one from a wrapper", films('d.hits.{ "y": year, "n": total }', { d: FILMS }), PATH, "total", "$$.d.total"],
  ["or with a bare value", films('hits[title = "a" or "b"].year'), "constant_condition", "or", "in ["],
  ["= on a list", films('hits[genres = "sf"].year'), TYPE, "=", '"sf" in genres'],
  ["= with a choice", films('hits[title = ["a", "b"]].year'), TYPE, "=", "title in ["],
  ["a function for an argument", films("hits[year > $min].title"), TYPE, "$min", "$args.min"],
  ["a chain of comparisons", films("hits[1990 < year < 2000].title"), TYPE, "<", "and"],
  ["& on an object", films("hits.(title & by)"), TYPE, "&", "by.name"],
  ["numbers sorted as text", films("hits^(price).title"), TYPE, "^", "$number"],
  ["numbers in $sort as text", films("$sort(hits.price)"), TYPE, "$sort", "$number"],
  ["$not of a flag that none has", films("hits[$not(archived)].title"), PATH, "$not", "archived ?? false"],
  ["$not of a flag that some lack", films("hits[$not(seen)].title"), PATH, "$not", "seen ?? false"],
  ["$args in a query", sending({ params: { a: "$args.q" } }, q), UNFILLED, "$args.q", "{{q}}"],
  ["$name in a header", sending({ headers: { A: "$q" } }, q), UNFILLED, "$q", "{{q}}"],
  [":name in a body", sending({ method: "POST", body: { a: ":q" } }, q), UNFILLED, ":q", "{{q}}"],
  ["Jinja", sending({ params: { a: "{% if q %}a{% endif %}" } }, q), UNFILLED, "{% if q %}", "{{#if q}}"],
  ["a list under another name", shaping('results.{ "id": id }'), PATH, "results", "items"],
  ["a wrapper that is not there", shaping("data.items.title"), PATH, "data", 'Leave out "data."'],
  ["a wrapper left out", shaping("items.title", { data: REPLY }), PATH, "items", "data.items"],
  ["a key on a bare list", shaping('items.{ "id": id }', REPLY.items), PATH, "items", "Correct the path"],
  ["swapped letters in one field", shaping('items.{ "id": id, "t": titel }'), PATH, "titel", "title"],
  ["camel case", shaping('{ "n": totalCount, "p": meta.page }'), PATH, "totalCount", "total_count"],
  ["a capital", shaping("Items.title"), PATH, "Items", "items"],
  ["a singular", shaping('items.{ "id": id, "l": [label.name] }'), PATH, "label", "labels"],
  ["a slip deep in a path", shaping('items.{ "id": id, "by": user.logn }'), PATH, "logn", "login"],
  ["a nested field read from above", shaping('items.{ "id": id, "by": login }'), PATH, "login", "user.login"],
  ["an item's fields read from the page", shaping('{ "id": id, "title": title }'), PATH, "id", "items.id"],
  ["a hyphen without backticks", shaping("meta.next-page"), PATH, "next", "`next-page`"],
  ["length as a field", shaping('{ "n": items.length, "p": meta.page }'), PATH, "length", "$count"],
  ["a step into text", shaping('items.{ "id": id, "s": state.name }'), PATH, "name", "End the path"],
  ["a filter on an unknown field", shaping('items[status = "open"].id'), PATH, "status", "state"],
  ["a sort by an unknown field", shaping("items^(>created).id"), PATH, "created", "Correct the path"],
  ["a slip after a variable", shaping("($all := items; $all.titel)"), PATH, "titel", "title"],
  ["a slip in a lambda", shaping("$map(items, function($v) { $v.headline })"), PATH, "headline", "Correct"],
  ["a slip in a chain", shaping("items ~> $filter(function($v) { $v.stat = 1 })"), PATH, "stat", "state"],
  ["a slip in a grouping", shaping("items{ state: $count(idd) }"), PATH, "idd", "id"],
  ["a slip in a branch", shaping("total_count > 0 ? items.titel : []"), PATH, "titel", "title"],
  ["text without quotes", shaping("items[state = open].id"), "unquoted_text", "open", '"open"'],
  ["an argument without $args", asking("items[title = q].id"), "unquoted_text", "q", "$args.q"],
  ["Python's None", shaping("items[due = None].id"), "unquoted_text", "None", "null"],
  ["a number in quotes", shaping('items[id = "1"].title'), "type_mismatch", "=", "$number"],
  ["a text argument against a number", asking("items[id = $args.q].title"), "type_mismatch", "=", "$number"],
  ["text against a number", shaping("items[price > 5].id"), "type_mismatch", ">", "$number"],
  ["+ on fields that are text", shaping("items.(title + state)"), "type_mismatch", "+", "&"],
  ["the page in a paged transform", paging({}, 'items.{ "id": id }'), PATH, "items", "one item at a time"],
  ["paging's items", paging({ items: "rows" }), PATH, "rows", "Correct the path"],
  ["paging's next", paging({ next: "meta.cursor" }), PATH, "cursor", "Correct the path"],
  ["paging's total", paging({ total: "totalCount" }), PATH, "totalCount", "total_count"],
  ["error_when", failing({ error_when: "sucess = false" }), PATH, "sucess", "success"],
  [
    "error_message",
    failing({ error_when: "success = false", error_message: "message" }),
    PATH,
    "message",
    "error.message",
  ],
  ["XML without its root", shaping("book.title", FEED, xml), PATH, "book", "feed.book"],
  ["an XML attribute", shaping('feed.book.{ "t": title, "id": id }', FEED, xml), PATH, "id", "`@id`"],
  ["a CSV column", shaping("zipcode", "Zip Code,City\n1,A\n", as("csv")), PATH, "zipcode", "`Zip Code`"],
  ["a line of NDJSON", shaping("message", '{"msg":"a"}\n', as("ndjson")), PATH, "message", "Correct"],
  [
    "an event without its data",
    shaping("app", 'data: {"app":"a"}\n\n', { ...as("sse"), execution: { url, stream: { for: "1s" } } }),
    PATH,
    "app",
    "data.app",
  ],
  [
    "GraphQL without its data",
    shaping(
      "viewer.login",
      { data: { viewer: { login: "a" } } },
      { execution: { url, graphql: { query: "{ viewer { login } }" } } },
    ),
    PATH,
    "viewer",
    "data.viewer",
  ],
  ["a placeholder in JSONata", asking('items[state = "{{q}}"].id'), "template_in_jsonata", "{{q}}", "$args.q"],
  [
    "curly quotes in JSONata",
    shaping("items[state = “open”].id", REPLY, { tests: [] }),
    "curly_quotes",
    "“open”",
    "straight",
  ],
  [
    "curly quotes around a placeholder",
    sending({ params: { q: "title:“{{q}}”" } }, q),
    "curly_quotes",
    "“",
    "straight",
  ],
  [
    "a leftover key",
    sending({ headers: { Authorization: "Bearer <YOUR_API_KEY>" } }),
    "unfilled_placeholder",
    "<YOUR_API_KEY>",
    "${API_KEY}",
  ],
  [
    "a leftover in a query",
    sending({ params: { appid: "YOUR_API_KEY" } }),
    "unfilled_placeholder",
    "YOUR_API_KEY",
    "${API_KEY}",
  ],
  ["a path in angle brackets", sending({ url: "${API}/users/<q>" }, q), "unfilled_placeholder", "<q>", "{{q}}"],
  ["a path with a colon", sending({ url: "${API}/users/:q/repos" }, q), "unfilled_placeholder", ":q", "{{q}}"],
  ["a header in capitals", shaping("$headers.`X-Total`"), PATH, "`X-Total`", "`x-total`"],
  ["+ on a literal", shaping('first + " " + last', REPLY, { tests: [] }), "type_mismatch", "+", "&"],
  ["==", shaping('items[state == "open"].{ "id": id }'), "jsonata_syntax", "=", 'items[state = "open"].{ "id": id }'],
  [
    "== in a plain filter",
    shaping('items[state == "open" && id > 1]'),
    "jsonata_syntax",
    "=",
    'items[state = "open" and id > 1]',
  ],
  ["Postman's base", sending({ url: "{{baseUrl}}/x" }), "unknown_parameter", "baseUrl", "${BASE_URL}"],
  [
    "a transform as a map",
    shaping({ id: "id", by: "user.login" }),
    "invalid_value",
    "id: id",
    `'{ "id": id, "by": user.login }'`,
  ],
];
