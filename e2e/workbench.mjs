// Uses the workbench of the packed package in Chromium, as a person would.
// Needs `npm run build`, `npm ci --prefix e2e/workbench` and Chromium (CHROMIUM_BIN). An argument chooses checks by name.
import assert from "node:assert/strict";
import { check, runAndReport } from "./tally.mjs";
import { MARKUP, startApi, TOKEN } from "./workbench/api.mjs";
import { Bench, eventually, installPacked, launchBrowser } from "./workbench/support.mjs";

await runAndReport("workbench", async () => {
  installPacked();
  const [api, browser] = await Promise.all([startApi(), launchBrowser()]);
  const tool = (name, path, rest = "") =>
    `# Keep this comment.\nname: ${name}\ndescription: Read the help desk.\nexecution:\n  url: ${api.url}${path}\n${rest}`;
  const curl = `curl '${api.url}/tickets?state=open&q=sign%20in' \\\n  -H 'Authorization: Bearer ${TOKEN}'`;
  const PICKED = [
    { id: 4117, subject: "Cannot sign in", assignee_name: "Ada" },
    { id: 4121, subject: "Reset link expired", assignee_name: "Grace" },
  ];

  let count = 0;
  const scenario = async (name, files, body, folder = `project-${++count}`) => {
    if (!name.includes(process.argv[2] ?? "")) return;
    await check(name, async () => {
      const bench = await Bench.open(browser, folder, files);
      api.requests.length = 0;
      try {
        const detail = await body(bench, bench.page);
        assert.deepEqual(bench.faults, []);
        return detail;
      } finally {
        await bench.picture(folder);
        await bench.close();
      }
    });
  };

  await scenario(
    "in an empty folder: paste, send, click three fields and save",
    {},
    async (bench, page) => {
      await eventually(bench.shown, /Make your first tool/);
      await bench.picture("start");
      await bench.paste(curl, "find_tickets");
      await eventually(() => bench.region("Request"), /GET http.*state=open/);
      await eventually(bench.shown, /set FIND_TICKETS_\w+ in \.env/);
      await bench.picture("unsent");
      assert.deepEqual(api.requests, []);
      await bench.button("Send").click();
      for (const name of ["id", "subject", "name"]) await bench.field(name).click();
      await eventually(bench.result, PICKED);
      await eventually(() => bench.region("Result"), /saves \d+%/);
      await bench.picture("picked");
      await bench.button("Save as a test").click();
      await eventually(bench.shown, /Saved the tool and its test/);

      await bench.run("check", "--strict");
      assert.match(await bench.run("test"), /1 passed/);
      assert.equal(api.requests.length, 1);
      const kept = await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]));
      const seen = [
        ...(await Promise.all(bench.received)),
        kept,
        bench.server.output,
        bench.read("definitions/find_tickets.yaml"),
      ];
      assert.ok(seen.some((text) => text.includes("seen [redacted]")) && !seen.some((text) => text.includes(TOKEN)));

      bench.write(".env", `${/FIND_TICKETS_\w+/.exec(await bench.shown())[0]}=${TOKEN}\n`);
      await eventually(async () => (await bench.shown()).includes("kept in memory"), false);
      assert.deepEqual(JSON.parse(await bench.run("call", "find_tickets")), PICKED);

      await eventually(bench.shown, /1 test passed/);
      await bench.picture("saved");
      await bench.field("due-date").click();
      await page.getByText("1 of 1 test failed").click();
      await bench.picture("outdated-test");
      await bench.button("Update the tests").click();
      await eventually(bench.shown, /1 test passed/);
      await bench.button("Save").click();
      await eventually(() => bench.read("definitions/find_tickets.yaml"), /expect:[\s\S]*due-date/);
      assert.match(await bench.run("test"), /1 passed/);
    },
    "help-desk",
  );

  await scenario("a key that is pressed while the tool starts sends it", {}, async (bench, page) => {
    await page.route("**/*", (route) => setTimeout(() => route.continue().catch(() => {}), 200));
    await bench.paste(curl, "find_tickets");
    await page.keyboard.press("Control+Enter");
    await bench.field("total").waitFor();
    assert.equal(api.requests.length, 1);
  });

  await scenario(
    "a click that replaces a written transform says so, and can be undone",
    { "definitions/desk.yaml": tool("desk", "/open", "output:\n  transform: $count(tickets)\n") },
    async (bench) => {
      await bench.openFile("desk");
      await bench.button("Send").click();
      for (const name of ["id", "subject"]) await bench.field(name).click();
      await eventually(bench.shown, /replaced this transform: \$count\(tickets\)/);
      await bench.typeAtEnd("# since\n");
      await bench.picture("replaced");
      await bench.button("Undo").click();
      await eventually(bench.editorText, /transform: .*\s*\$count\(tickets\)[\s\S]*# since/);
    },
  );

  await scenario("the same by keyboard alone", {}, async (bench, { keyboard }) => {
    const press = async (...keys) => {
      for (const key of keys) await keyboard.press(key);
    };
    const tabTo = async (locator, key = "Tab") => {
      for (let left = 40; !(await locator.evaluate((element) => element === document.activeElement)); await press(key))
        assert.ok(left-- > 0, "Tab never gets there");
    };
    await tabTo(bench.page.getByLabel("curl command"));
    await keyboard.insertText(curl);
    await press("Tab");
    await keyboard.type("find_tickets\n");
    await bench.button("Send").waitFor();
    await press("Control+Enter");
    await tabTo(bench.field("total"));
    await press("ArrowDown", "ArrowDown", "ArrowDown", "Space", "ArrowDown", "Space");
    await tabTo(bench.field("name"), "ArrowDown");
    await press("Enter");
    await eventually(bench.result, PICKED);
    await tabTo(bench.button("Save as a test"), "Shift+Tab");
    await press("Enter");
    await eventually(bench.shown, /Saved the tool and its test/);
    assert.match(await bench.run("test"), /1 passed/);
  });

  await scenario(
    "the result follows the transform as it is typed, with completion and no new request",
    { "definitions/desk.yaml": tool("desk", "/open") },
    async (bench, page) => {
      const accept = async (option) => {
        await page.getByRole("option", { name: option, selected: true }).waitFor();
        // The editor ignores a key that comes within 75 ms of its list.
        await page.waitForTimeout(150);
        await bench.picture("completion");
        await page.keyboard.press("Tab");
      };
      await bench.openFile("desk");
      await bench.button("Send").click();
      await bench.field("total").waitFor();
      await bench.typeAtEnd("outp");
      await accept("output");
      await page.keyboard.insertText("\n  list: true\n  transform: tickets.due");
      await accept("`due-date`");
      await eventually(bench.result, ["2031-03-17", "2031-03-21"]);
      await page.keyboard.type("[");
      await page.locator(".cm-lintRange-error, .cm-lintPoint-error").first().waitFor();
      await bench.picture("error");
      await page.keyboard.type("0]");
      await eventually(() => bench.region("Problems"), /No problems/);
      await page.keyboard.press("Control+s");
      await eventually(() => bench.read("definitions/desk.yaml"), /^# Keep this comment[\s\S]*`due-date`\[0\]/);
      assert.equal(api.requests.length, 1);
    },
  );

  await scenario("a write is sent only after a confirmation", {}, async (bench, page) => {
    await bench.paste(`${curl} --json '{"subject": "Printer"}'`, "open_ticket");
    await bench.button("Send").click();
    await eventually(() => page.getByRole("dialog").innerText(), /POST http[\s\S]*Printer/);
    await bench.picture("confirmation");
    // The focus starts on Cancel.
    await page.keyboard.press("Enter");
    await bench.button("Send").click();
    await bench.button("Send it").waitFor();
    assert.deepEqual(api.requests, []);
    await bench.button("Send it").click();
    await bench.field("subject").waitFor();
    assert.equal(api.requests.length, 1);
  });

  await scenario("a curl option that cannot be carried over is named, and other text is refused", {}, async (bench) => {
    await bench.paste("wget nothing", "desk");
    await eventually(() => bench.page.getByRole("alert").innerText(), /curl/);
    await bench.paste(`curl --limit-rate 10k --interface lo ${api.url}/open`, "desk");
    await bench.button("Send").waitFor();
    await eventually(() => bench.page.locator(".banner.warning").innerText(), /--interface/);
  });

  await scenario(
    "a broken file shows its diagnostics, the other tools stay usable, and toolsets show what a selection leaves",
    {
      "definitions/broken.yaml": "name: broken\ndescription: [never closed\ntoolset: desk\n",
      "definitions/desk.yaml": tool("desk", "/open", "toolset: desk\n"),
      "definitions/billing/invoices.yaml": tool("invoices", "/${BILLING_ACCOUNT}", "toolset: billing\n"),
      "definitions/wiki.yaml": tool("wiki", "/open", "toolset: wiki\n"),
      "toolsets.yaml": {
        toolsets: {
          desk: {},
          billing: {},
          wiki: {},
          support: { includes: ["desk", "wiki"] },
          staff: { includes: ["support", "billing"] },
        },
      },
    },
    async (bench, page) => {
      await eventually(bench.shown, /2 of 3 tools offered[\s\S]*1 file with errors[\s\S]*BILLING_ACCOUNT/);
      assert.match(await page.locator(".drawing title").textContent(), /support includes wiki/);
      await page.getByLabel("Enable support").check();
      await bench.button("Disable wiki").click();
      await eventually(bench.shown, /1 of 3 tools offered/);
      await bench.picture("tools");
      await bench.openFile("broken");
      await eventually(() => bench.region("Problems"), /error[\s\S]*line \d/);
      await bench.picture("broken");
      await bench.openFile("desk");
      await bench.button("Send").click();
      await bench.field("total").click();
      await eventually(bench.result, { total: 2 });
      await bench.button("Save as a test").click();
      await eventually(() => bench.read("definitions/desk.yaml"), /^# Keep this comment[\s\S]*tests:/);
    },
  );

  await scenario(
    "a reply that holds HTML or a script is only text",
    {
      "definitions/markup.yaml": tool("markup", "/markup"),
      "definitions/whole.yaml": tool("whole", "/page", "output: { format: text }\n"),
    },
    async (bench, page) => {
      for (const name of ["markup", "whole"]) {
        await bench.openFile(name);
        await eventually(() => bench.region("Try"), RegExp(name));
        await bench.button("Send").click();
        await eventually(() => bench.region("Reply"), /<script>document/);
        if (name === "markup") {
          await page.getByRole("treeitem").click();
          await eventually(bench.editorText, /transform/);
          await eventually(bench.result, { [MARKUP]: MARKUP });
        }
        assert.equal(await page.locator("main :is(img[src=x], script, iframe)").count(), 0);
        assert.notEqual(await page.title(), "ran");
      }
    },
  );

  /** The page stays responsive by holding few elements, whatever the size of the data. The time is only reported. */
  const staysLight = async (page, work) => {
    await page.evaluate(() => {
      window.pauses = [0];
      new PerformanceObserver((list) => pauses.push(...list.getEntries().map(({ duration }) => duration))).observe({
        type: "longtask",
      });
    });
    await work();
    const elements = await page.locator("*").count();
    assert.ok(elements < 3_000, `${elements} elements`);
    return `${elements} elements, longest pause ${await page.evaluate(() => Math.round(Math.max(...pauses)))} ms`;
  };

  await scenario(
    "a reply of 5 MB leaves the page responsive",
    { "definitions/large.yaml": tool("large", "/large") },
    async (bench, page) => {
      assert.ok(api.largeBytes > 5e6);
      await bench.openFile("large");
      return staysLight(page, async () => {
        await bench.button("Send").click();
        await bench.field("id").click();
        await eventually(bench.editorText, /tickets\.\{ "id": id \}/);
        await page.getByRole("treeitem", { name: "Show more" }).click();
        await bench.typeAtEnd("# still typing");
        await eventually(bench.editorText, /# still typing/);
        await eventually(async () => /subject/.test(await bench.region("Result")), false);
      });
    },
  );

  const many = Array.from({ length: 1_000 }, (_, index) => [
    `definitions/desk_${index}.yaml`,
    tool(`desk_${index}`, "/open"),
  ]);
  await scenario("1,000 tools leave the page responsive", Object.fromEntries(many), (bench, page) =>
    staysLight(page, async () => {
      await eventually(bench.shown, /1,000 of 1,000 tools offered/);
      await page.keyboard.press("Control+k");
      await page.keyboard.type("desk_999\n");
      await bench.button("Send").click();
      await bench.field("total").click();
      await eventually(bench.result, { total: 2 });
      await page.getByLabel("Find a file").clear();
      await page.getByRole("link", { name: "All tools" }).click();
      await page.getByRole("table").waitFor();
    }),
  );

  await scenario(
    "an edit survives a reload, a change on disk and a stopped server",
    { "definitions/desk.yaml": tool("desk", "/open") },
    async (bench, page) => {
      const path = "definitions/desk.yaml";
      await bench.openFile("desk");
      bench.write(path, tool("desk", "/open", "# followed\n"));
      await eventually(bench.editorText, /# followed/);
      await bench.typeAtEnd("# mine\n");
      await page.reload();
      await eventually(bench.editorText, /# mine/);

      const theirs = tool("desk", "/open", "# theirs\n");
      bench.write(path, theirs);
      await page.keyboard.press("Control+s");
      await bench.button("Compare").click();
      await eventually(() => bench.region("Differences"), /-# theirs[\s\S]*\+# mine/);
      await bench.picture("conflict");
      assert.equal(bench.read(path), theirs);
      await bench.button("Use the file on disk").click();
      await eventually(bench.editorText, /# theirs/);
      await page.locator(".cm-content").press("Control+z");
      await eventually(bench.editorText, /# mine/);

      await bench.server.kill();
      await eventually(bench.shown, /The server has stopped/);
      await bench.typeAtEnd("# while stopped\n");
      await bench.picture("stopped");
      const [download] = await Promise.all([page.waitForEvent("download"), bench.button("Download").click()]);
      assert.match(Buffer.concat(await (await download.createReadStream()).toArray()).toString(), /# while stopped/);
      bench.write(path, `${theirs}# later\n`);
      await bench.start();
      await eventually(bench.shown, /The server was started again/);
      await page.goto(bench.url);
      await bench.openFile("desk");
      await bench.button("Replace it with mine").click();
      await eventually(() => bench.read(path), /# mine\n# while stopped\n$/);
    },
  );

  await browser.close();
});
