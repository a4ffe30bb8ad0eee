import { describe, expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../support/runtime.js";

const text = { type: "string" };
const parameters = {
  a: text,
  b: text,
  n: { type: "number" },
  flag: { type: "boolean" },
  list: { type: "array", items: text },
  map: { type: "object" },
  rows: { type: "array", items: { type: "object", properties: { id: text, tags: { type: "array", items: text } } } },
  maybe: { type: "string", nullable: true },
};

async function sent(execution, args, env) {
  const { api, call } = await httpTool({ parameters, execution }, { env });
  await dataOf(call(args));
  return api.requests[0];
}

async function expectRefused(execution, args, ...phrases) {
  const { api, call } = await httpTool({ parameters, execution });
  await expectError(call(args), "invalid_arguments", ...phrases);
  expect(api.requests).toEqual([]);
}

describe("a path", () => {
  test.each([
    ["/{{a}}/end", { a: "x/y?z#%é " }, "/x%2Fy%3Fz%23%25%C3%A9%20/end"],
    ["/{a}", { a: "%2e%2e" }, "/%252e%252e"],
    ["/{{n}}", { n: 0 }, "/0"],
    ["/{{list}}", { list: ["a,b", "c"] }, "/a%2Cb,c"],
    ["/{{segments a}}/end", { a: "x y/z" }, "/x%20y/z/end"],
    ["/files/{{segments a}}", { a: "" }, "/files/"],
    ["/{{a}}.json", { a: "." }, "/..json"],
    ["/x{{#if a}}/{{a}}{{/if}}", {}, "/x"],
    ["/x{{#each list}}/{{this}}{{/each}}", { list: ["a/b", "c"] }, "/x/a%2Fb/c"],
    ["/x?q={{a}}&k=1", { a: "1&k=2" }, "/x?q=1%26k%3D2&k=1"],
  ])("%s with %j is %s", async (path, args, want) => {
    expect((await sent({ url: `\${API}${path}` }, args)).url).toBe(want);
  });

  test.each([
    ["/{{a}}/end", { a: "." }],
    ["/{{a}}/end", { a: ".." }],
    ["/{{a}}", { a: "" }],
    ["/{{a}}", {}],
    ["/{{a}}", { a: "\ud800" }],
    ["/{{a}}{{b}}/end", { a: ".", b: "." }],
    ["/{{list}}", { list: [] }],
    ["/{{segments a}}", { a: "x/../y" }],
    ["/{{segments a}}", { a: "/x" }],
    ["/{{segments a}}/end", { a: "" }],
  ])("%s refuses %j", (path, args) => expectRefused({ url: `\${API}${path}` }, args));

  test("does not double a variable's trailing slash", async () => {
    const env = { PREFIX: "v1/" };
    expect((await sent({ url: "${API}/${PREFIX}/x" }, {}, env)).url).toBe("/v1/x");
  });
});

describe("a query", () => {
  test.each([
    ["{{a}}", { a: "x&y=z +" }, [["q", "x&y=z +"]]],
    ["{{a}}", { a: "" }, [["q", ""]]],
    ["{{a}}", {}, []],
    ["{flag}", { flag: false }, [["q", "false"]]],
    [
      "{{list}}",
      { list: ["x", "y"] },
      [
        ["q", "x"],
        ["q", "y"],
      ],
    ],
    ["{{map}}", { map: { k: 1 } }, [["q[k]", "1"]]],
    ["{{#if a}}is {{a}}{{/if}}", {}, []],
    ["name:'{{a}}'", { a: "it's \\" }, [["q", "name:'it\\'s \\\\'"]]],
    ['name:"{{a}}"', { a: 'x" OR "y' }, [["q", 'name:"x\\" OR \\"y"']]],
    ["\\{a}", { a: "x" }, [["q", "{a}"]]],
    [
      { $expr: "list.$uppercase()" },
      { list: ["x", "y"] },
      [
        ["q", "X"],
        ["q", "Y"],
      ],
    ],
    [{ $expr: "a" }, {}, []],
  ])("%j with %j is %j", async (q, args, want) => {
    expect([...(await sent({ params: { q } }, args)).query]).toEqual(want);
  });
});

describe("a header", () => {
  test.each([
    ["{{a}}", { a: "é <b>" }, "é <b>"],
    ["{{a}}", {}, undefined],
    ["{{a}}", { a: "" }, ""],
    ["v={n}", { n: 0 }, "v=0"],
    ["{{list}}", { list: ["x", "y"] }, "x,y"],
  ])("%s with %j is %j", async (template, args, want) => {
    expect((await sent({ headers: { "X-V": template } }, args)).headers["x-v"]).toBe(want);
  });

  test.each([
    ["{{a}}", { a: "x\ny" }],
    ["v={{a}}", { a: "x\ry" }],
    ["{{list}}", { list: ["x", "y\r\n"] }],
    ["{{a}}", { a: "語" }],
    ["{{a}}", { a: " x" }],
    ["{{a}}{{b}}", { a: "", b: " x" }],
    ["{{a}}{{b}}", { a: "x ", b: "" }],
  ])("%s refuses %j", (template, args) => expectRefused({ headers: { "X-V": template } }, args));

  test("an argument cannot add a cookie", () =>
    expectRefused({ headers: { Cookie: "id={{a}}" } }, { a: "1; admin=1" }, "cookie"));

  test("a long run of inner spaces does not stall the call", async () => {
    const a = `x${" ".repeat(900_000)}y`;
    expect((await sent({ headers: { "X-V": "v={{a}}" } }, { a })).headers["x-v"]).toHaveLength(a.length + 2);
  });
});

describe("a body", () => {
  const rows = [{ id: "1", tags: ["x", "y"] }, { id: "2" }];
  test.each([
    ["{{n}}", { n: 0 }, 0],
    ["{flag}", { flag: false }, false],
    ["{{map}}", { map: { k: [null] } }, { k: [null] }],
    ["{{map.k}}", { map: { k: 2 } }, 2],
    ["{{map.constructor}}", { map: {} }, undefined],
    ["{{maybe}}", { maybe: null }, null],
    ["{{a}}", { a: null }, undefined],
    [["{{a}}", "{{b}}"], { b: "" }, [""]],
    ["{{n}}{{n}}", { n: 1 }, "11"],
    ["<{{a}}>", { a: "<&\"'>" }, "<<&\"'>>"],
    ["say {{a}}", { a: "${API} {{b}}" }, "say ${API} {{b}}"],
    ["\\{{a}} $${API} {a}", { a: "x" }, "{{a}} ${API} {a}"],
    ["{{quote a}}", { a: 'x"\\\n' }, '"x\\"\\\\\\n"'],
    ['{{quote a style="sql"}}', { a: "it's" }, "'it''s'"],
    ["in ({{quote list}})", { list: ["x", "y"] }, 'in ("x", "y")'],
    ["{{json map}}", { map: { k: "v" } }, '{"k":"v"}'],
    ["{{join list ' | '}}", { list: ["x", "y"] }, "x | y"],
    ["{{base64 a}}", { a: "é" }, "w6k="],
    ["k={{verbatim a}}", { a: '"x"' }, 'k="x"'],
    ["{{#if (eq a 'x')}}yes{{else}}no{{/if}}", { a: "x" }, "yes"],
    ["{{#if (eq a b)}}yes{{else}}no{{/if}}", {}, "no"],
    ["{{#if n}}yes{{else}}no{{/if}}", { n: 0 }, "yes"],
    ["{{#if list}}yes{{else}}no{{/if}}", { list: [] }, "no"],
    ["{{#if flag}}yes{{/if}}", { flag: false }, undefined],
    ["{{#unless a}}none{{/unless}}", {}, "none"],
    ["{{#each list}}{{@index}}:{{this}}{{#unless @last}},{{/unless}}{{/each}}", { list: ["x", "y"] }, "0:x,1:y"],
    ["{{#each map}}{{@key}}={{this}};{{/each}}", { map: { k: 1, l: 2 } }, "k=1;l=2;"],
    ["{{#each rows}}{{#each tags}}{{../id}}{{this}} {{/each}}{{/each}}", { rows }, "1x 1y "],
    ["{{#each list}}{{../a}}{{this}}{{/each}}", { a: "-", list: ["x", "y"] }, "-x-y"],
    ["{{#each list}}{{this}}{{else}}empty{{/each}}", {}, "empty"],
    [{ $expr: '$merge([map, {"a": a}])' }, { a: "x", map: { k: 1 } }, { k: 1, a: "x" }],
    [{ $expr: 'a ? {"id": a}' }, {}, undefined],
  ])("%j with %j is %j", async (v, args, want) => {
    const { body, headers } = await sent({ method: "POST", body: { v, fixed: 1 } }, args);
    expect(JSON.parse(body)).toEqual({ v: want, fixed: 1 });
    expect(headers["content-type"]).toBe("application/json");
  });

  test("an absent argument inside longer text is refused by name", () =>
    expectRefused({ method: "POST", body: { v: "Dear {{map.name}}" } }, { map: {} }, "map.name"));
});

describe("a variable", () => {
  test.each([
    [{ MODE: "a&b" }, "a&b"],
    [{}, "plain"],
    [{ MODE: "" }, "plain"],
    [{ MODE: "${MODE}" }, "plain"],
    [{ MODE: "{{a}}" }, "{{a}}"],
  ])("with a fallback, in %j, is %s", async (env, want) => {
    expect((await sent({ params: { q: "${MODE:-plain}" } }, { a: "x" }, env)).query.get("q")).toBe(want);
  });
});
