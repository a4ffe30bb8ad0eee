const pairs = (fields) => Object.entries(fields).map(([key, value]) => ({ key, value }));
const raw = (text, language = "json") => ({ mode: "raw", raw: text, options: { raw: { language } } });
export const item = (name, method, url, more = {}) => ({ name, request: { method, url, ...more } });

export const collection = (items, more = {}) => ({
  info: { name: "Shop API", schema: "https://schema.getpostman.com/json/collection/v2.1.0/collection.json" },
  item: items,
  ...more,
});

/** A collection with each kind of variable, auth and body. Every credential in it holds "S3CR3T". */
export function shop(server) {
  const orders = [
    item(
      "List orders",
      "GET",
      {
        raw: "{{baseUrl}}/orders?limit={{pageSize}}&q=caf%C3%A9",
        host: ["{{baseUrl}}"],
        path: ["orders"],
        query: [
          ...pairs({ limit: "{{pageSize}}", q: "caf%C3%A9 50%", flag: null }),
          { key: "state", value: "open", disabled: true, description: "Only in this state" },
          { key: "api_key", value: "S3CR3T-off", disabled: true },
        ],
      },
      {
        header: [...pairs({ "X-Tenant": "{{tenant}}" }), { key: "X-Debug", value: "1", disabled: true }],
        description: { content: "Newest **first**, for {{tenant}}. Try `?api_key=S3CR3T12345`." },
        body: raw("{}"),
      },
    ),
    item("Delete order", "DELETE", {
      host: ["{{baseUrl}}"],
      path: ["orders", ":orderId"],
      variable: [{ key: "orderId", value: "7", description: "Its number" }],
    }),
    item("Create order", "POST", "{{baseUrl}}/orders", {
      body: raw(
        '{\n "note": "see http://x/é", // why\n "count": {{pageSize}}, "to": { "city": "York" }, "id": 12345678901234567890 }',
      ),
    }),
    item("Change order", "PATCH", "{{baseUrl}}/orders/{{orderId}}", { body: raw('{"note": "n", "paid": true}') }),
  ];
  const admin = [
    item("Log in", "POST", "{{baseUrl}}/login", {
      auth: { type: "noauth" },
      body: {
        mode: "urlencoded",
        urlencoded: [...pairs({ user: "ada", password: "S3CR3T&" }), { key: "otp_hint", value: "1", disabled: true }],
      },
    }),
    item("Upload", "POST", "{{baseUrl}}/files", {
      body: {
        mode: "formdata",
        formdata: [
          { key: "title", value: "T", type: "text" },
          { key: "meta", value: "{}", contentType: "application/json" },
        ],
      },
    }),
    item("Find author", "POST", "{{baseUrl}}/graphql", {
      body: { mode: "graphql", graphql: { query: "query($id: ID!) { a(id: $id) { b }}", variables: '{"id": "a1"}' } },
    }),
    item("Count authors", "POST", "{{baseUrl}}/graphql", {
      body: { mode: "graphql", graphql: { query: "{ count }", variables: "" } },
    }),
    {
      name: "Legacy",
      auth: { type: "apikey", apikey: pairs({ key: "key", value: "S3CR3T-key", in: "query" }) },
      item: [item("Send XML", "PUT", "{{baseUrl}}/xml", { body: raw('<a t="{{tenant}}">1</a>', "xml") })],
    },
  ];
  return collection(
    [
      { name: "Orders", description: "All about orders", item: orders },
      { name: "Admin", auth: { type: "basic", basic: pairs({ username: "root", password: "{{pw}}" }) }, item: admin },
      item(`${server}/health?token=S3CR3T-name`, "GET", `${server}/health?token=S3CR3T-name`),
    ],
    {
      auth: { type: "bearer", bearer: pairs({ token: "{{t}}" }) },
      variable: pairs({
        baseUrl: "{{host}}/v1",
        host: server,
        t: "S3CR3T-t",
        pw: "S3CR3T-pw",
        pageSize: 20,
        tenant: "acme",
        orderId: "9",
      }),
    },
  );
}
