import { expect, test } from "vitest";
import { cli, toolFiles, writeProject } from "../../support/project.js";

async function valueFrom(files, env) {
  const tool = { execution: { url: "http://127.0.0.1/", headers: { "X-Value": "${VALUE:-unset}" } } };
  const directory = writeProject({ ...toolFiles(tool), ...files });
  const { stdout } = await cli(["-C", directory, "call", "t", "--dry-run"], { env });
  return JSON.parse(stdout).headers["x-value"];
}

test.each([
  ["export, quotes and comments", '# keys\nexport VALUE = "a b" # why\n', "a b"],
  ["a # inside a value", "VALUE=pass#word # why\n", "pass#word"],
  ["UTF-16 and CRLF", Buffer.from("\ufeffVALUE=a\r\nOTHER=b\r\n", "utf16le"), "a"],
  ["Windows-1252 after the mark of UTF-8", Buffer.from("\xef\xbb\xbf# keys\nVALUE=\xe9\n", "latin1"), "é"],
])(".env may have %s", async (_, content, value) => {
  expect(await valueFrom({ ".env": content })).toBe(value);
});

test("the real environment wins", async () => {
  expect(await valueFrom({ ".env": "VALUE=file\n" }, { VALUE: "real" })).toBe("real");
});

test("a folder called .env is passed over", async () => {
  expect(await valueFrom({ ".env/pyvenv.cfg": "" })).toBe("unset");
});
