import { expect, test } from "vitest";
import { eachChange, foldedChanges } from "../../../dist/compiler/diff/changes.js";
import { renderGithub, renderMarkdown, renderText } from "../../../dist/compiler/diff/report.js";
import { findingsBetween } from "../../support/diff.js";
import { toolFiles } from "../../support/project.js";

const tool = (rest) => toolFiles({ execution: { url: "https://a.example.com/" }, ...rest });
const plain = (_, text) => text;

test("one change that touches many tools and toolsets is one sentence", () => {
  const tools = Array.from({ length: 100 }, (_, index) => ({
    name: `t${index}`,
    execution: { method: "PUT", url: `/${index}` },
  }));
  const project = (host, includes) => ({
    ...toolFiles(tools),
    "definitions/_service.yaml": { toolset: "admin", base_url: `https://${host}` },
    "toolsets.yaml": { toolsets: { inner: { includes }, outer: { includes: ["inner"] } } },
  });
  const findings = findingsBetween(project("a.example.com", []), project("b.example.com", ["admin"]));
  expect(eachChange(findings).filter(({ toolset }) => toolset === "outer")).toHaveLength(101);
  const changes = foldedChanges(findings).filter(({ group }) => group === "authority");
  expect(changes.map(({ message, file }) => [message.split(". ")[0], file])).toEqual([
    [
      'Each of the toolsets "inner" and "outer" gained 100 tools that write, as "inner" now includes "admin"',
      "toolsets.yaml",
    ],
    ['Each of 100 tools can now reach "https://b.example.com"', "definitions/_service.yaml"],
    ['Each of 100 tools can now send PUT requests to "https://b.example.com"', "definitions/_service.yaml"],
  ]);
  expect(changes[1].message).toMatch(/The tools are "t0", "t1", .* and 80 more\.$/);
});

test("the user's text stays text in each format", () => {
  const description = '`` <b> @all "#1" 100%\n::error::a ##[error]b \u001b[2J \u202e';
  const files = { "definitions/a,`b`\n.yaml": tool({ description })["definitions/t.yaml"] };
  const changes = foldedChanges(findingsBetween(tool(), files));
  const shown = String.raw`<b> @all \"#1\" 100%\n::error::a ##\u{5b}error]b \u001b[2J \u{202e}`;
  const message = `Tool "t" changed its description to "\`\` ${shown}".`;
  expect(renderText(changes, plain)).toEqual(["Other", `  ${message}\n    at definitions/a,\`b\`\\u{a}.yaml:2`, ""]);
  expect(renderGithub(changes, [])).toEqual([
    `::notice file=definitions/a%2C\`b\`\\u{a}.yaml,line=2,title=other::${message.replace("%", "%25")}`,
  ]);
  expect(renderMarkdown(changes, "main").at(-1)).toBe(
    `- Tool \`t\` changed its description to \`\`\` \`\` ${shown.replaceAll('\\"', '"')} \`\`\`. (\`\`definitions/a,\`b\`\\u{a}.yaml:2\`\`)`,
  );
});

test("a credential that is written into the YAML is not printed", () => {
  const after = toolFiles([
    {
      name: "a",
      execution: {
        method: "POST",
        url: "https://me:hunter@b.example.com/hooks/hunter?key=hunter",
        headers: { "X-Key": "hunter" },
      },
    },
    {
      name: "b",
      execution: {
        url: "${URL:-https://me:hunter@c.example.com/hunter}/x",
        auth: { type: "bearer", token: "${API_TOKEN:-hunter}" },
      },
    },
    {
      name: "c",
      execution: { type: "sql", database: "${DB:-postgres://me:hunter@db/a?password=hunter}", query: "select 1" },
    },
    {
      name: "d",
      parameters: {
        password: { type: "string", default: "hunter" },
        key: { type: "string", default: "hunter0123456789ab" },
      },
      execution: { type: "command", argv: ["tool", "-p", "hunter"] },
    },
  ]);
  const parameters = { password: { type: "string" }, key: { type: "string" } };
  const before = toolFiles(
    ["a", "b", "c", "d"].map((name) => ({ name, parameters, execution: { url: "https://a.example.com/" } })),
  );
  const printed = JSON.stringify([
    eachChange(findingsBetween(before, after)),
    eachChange(findingsBetween(after, before)),
  ]);
  for (const shown of ["https://b.example.com", "https://c.example.com", "postgres://me@db/a", "default"])
    expect(printed).toContain(shown);
  expect(printed).not.toContain("hunter");
});

test.each([
  "https://hooks.example.com/in/hunter",
  "hooks.example.com/in?k=hunter",
  "See https://hunter@example.com for more",
  "hunterAAAAbbbbCCCCddddEEEE",
  "sk-live-hunterhunter",
])("a pin, a default or a description of %s is not printed whole", (value) => {
  const project = (p, args, config) => ({
    ...toolFiles([
      {
        description: p.default ?? "A.",
        parameters: { p, q: { type: "string" } },
        execution: { url: "https://a.example.com/{{p}}/{{q}}" },
      },
      { name: "f", extends: "t", args },
    ]),
    "toolsets.yaml": { toolsets: { a: { tools: ["t"], config } } },
  });
  const before = project({ type: "string", default: "a" }, { p: "a" });
  const printed = JSON.stringify(
    eachChange(findingsBetween(before, project({ type: "string", default: value }, { p: value }, { "t.q": value }))),
  );
  for (const shown of ["default", "description", "now pins"]) expect(printed).toContain(shown);
  expect(printed).not.toContain("hunter");
});

test("changes in tokens come last, and are one line unless each is asked for", () => {
  const project = (description) => ({
    ...tool({ description, toolset: "a" }),
    "toolsets.yaml": { platform_toolsets: { chat: ["a"] } },
  });
  const findings = findingsBetween(project("A tool."), project("A tool with many more words."));
  expect(foldedChanges(findings).map(({ message }) => message)).toEqual([
    expect.stringContaining("changed its description"),
    expect.stringMatching(/tokens.*: "a" \+\d+ \(now \d+\) and platform "chat" \+\d+/),
  ]);
  expect(eachChange(findings).map(({ message }) => message.includes("costs about"))).toEqual([false, true, true]);
});

test("Markdown fits a comment, and no group pushes another out", () => {
  const many = (group, count) =>
    Array.from({ length: count }, (_, index) => ({ group, message: `Tool "é${index}" is ${group}.` }));
  const markdown = renderMarkdown(
    [...many("breaking", 9_000), ...many("authority", 300), ...many("other", 9_000)],
    "main",
  ).join("\n");
  expect(Buffer.byteLength(markdown)).toBeLessThan(65_536);
  expect(markdown.match(/is authority/g)).toHaveLength(300);
  const left = [...markdown.matchAll(/([\d,]+) more changes did not fit/g)].map(([, count]) =>
    Number(count.replace(",", "")),
  );
  expect(left[0] + markdown.match(/is breaking/g).length).toBe(9_000);
});
