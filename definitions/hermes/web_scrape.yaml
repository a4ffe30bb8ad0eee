name: web_scrape
extends: web_extract
description: Fetch a web page and get its text as Markdown. A long page comes in parts.
tests:
  - name: gives Markdown
    args: { url: "https://example.com/guide" }
    response: { headers: { Content-Type: text/html }, body: <h1>Guide</h1> }
    expect: { text: "# Guide" }
