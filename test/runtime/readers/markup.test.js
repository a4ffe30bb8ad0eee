import { expect, test } from "vitest";
import { dataOf, expectError, httpTool } from "../../support/runtime.js";

async function reader(output) {
  const { api, call } = await httpTool({ output });
  const read = (type, body) => {
    api.replies = { headers: { "content-type": type }, body };
    return call();
  };
  return { api, read };
}

test("XML becomes fields, by its content type and in any charset", async () => {
  const { read } = await reader();
  const feed =
    '<feed xmlns="urn:a" v="1"><e id="01">a &amp; b</e><e><![CDATA[<c>]]></e><__proto__>x</__proto__><none/></feed>';
  expect(JSON.stringify(await dataOf(read("application/atom+xml", feed)))).toBe(
    '{"feed":{"@v":"1","e":[{"@id":"01","#text":"a & b"},"<c>"],"__proto__":"x","none":""}}',
  );
  const declared = (charset) => `<?xml version="1.0" encoding="${charset}"?><a>é</a>`;
  for (const [type, bytes] of [
    ["text/xml", Buffer.from(declared("ISO-8859-1"), "latin1")],
    ["text/xml; charset=utf-8", Buffer.from(declared("ISO-8859-1"))],
    ["text/xml", Buffer.from(`\ufeff${declared("UTF-16")}`, "utf16le")],
  ])
    expect(await dataOf(read(type, bytes))).toEqual({ a: "é" });
});

test("entities of a DTD are neither expanded nor fetched", async () => {
  const { api, read } = await reader({ format: "xml" });
  const levels = Array.from({ length: 9 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join("");
  const xml = `<!DOCTYPE a [<!ENTITY e0 "ha">${levels}<!ENTITY far SYSTEM "${api.url}/entity">]><a>&e9;&far;</a>`;
  expect(await dataOf(read("text/plain", xml))).toEqual({ a: "&e9;&far;" });
  expect(api.requests).toHaveLength(1);
});

test("broken or bottomless XML is an invalid_response, and the next reply is read", async () => {
  const { read } = await reader({ format: "xml", transform: "a" });
  await expectError(read("text/xml", "<a><b></a>"), "invalid_response", "XML");
  await expectError(read("text/xml", "<a>".repeat(100_000) + "</a>".repeat(100_000)), "invalid_response", "deep");
  expect(await dataOf(read("text/xml", "<a>1</a>"))).toBe("1");
});

test("HTML becomes Markdown with absolute links, less what is not content", async () => {
  const { api, read } = await reader({ format: "html" });
  const page = `<html><head><title>Tab</title><style>p{}</style></head><body><nav>Menu</nav><h1>Top</h1>
    <script>alert(1)</script><p hidden>Unseen</p><p>See <a href="/doc">the_doc</a> <a href="javascript:x()">now</a></p>
    <table><tr><th>A</th></tr><tr><td>1|2</td></tr></table><pre>a\n  b</pre></body></html>`;
  expect(await dataOf(read("text/html", page))).toBe(
    `# Top\n\nSee [the_doc](${api.url}/doc) now\n\n| A |\n| --- |\n| 1\\|2 |\n\n\`\`\`\na\n  b\n\`\`\``,
  );
  expect(await dataOf(read("text/html", Buffer.from('<meta charset="windows-1252"><p>\x80 5</p>', "latin1")))).toBe(
    "€ 5",
  );
  expect(await dataOf(read("application/json", '{"a":1}'))).toEqual({ a: 1 });
});

test("deeply nested HTML is read", async () => {
  const { read } = await reader({ format: "html" });
  expect(await dataOf(read("text/html", `${"<div>".repeat(1000)}x`))).toBe("x");
});

test("a table of 5,000 rows is read, with one rule under its first row", async () => {
  const { read } = await reader();
  const numbers = Array.from({ length: 5_000 }, (_, n) => n);
  const rows = numbers.map((n) => `<tr><td>${n}</td><td>x</td></tr>\n`).join("");
  expect(
    await dataOf(read("text/html", `<table><tr hidden><td>0</td></tr><tr><th>A</th><th>B</th></tr>${rows}</table>`)),
  ).toBe(`| A | B |\n| --- | --- |\n${numbers.map((n) => `| ${n} | x |`).join("\n")}`);
});

test("the items of ordered lists are numbered, each list from its own start", async () => {
  const { read } = await reader();
  const page = '<ol start="9"><li>a<ol><li>b</li><li>c</li></ol></li><li><p>d</p></li><li>e</li></ol>';
  expect(await dataOf(read("text/html", page))).toBe("9.  a\n    1.  b\n    2.  c\n10.  d\n     \n11.  e");
});

test("a long run of white space is read", async () => {
  const { read } = await reader();
  const text = `a${"\u00a0".repeat(500_000)}b`;
  const markdown = await dataOf(read("text/html; charset=utf-8", `<table><tr><td>${text}</td></tr></table>`));
  expect(markdown === `| ${text} |\n| --- |`).toBe(true);
});
