name: code_node
extends: execute_code
description: >-
  Run JavaScript with Node.js in a sandbox, and get what it prints. call_tool(name, arguments) gives a tool's result,
  with "error" and "code" if it failed.
args: { language: javascript }
execution:
  tools:
    [
      web_search,
      web_scrape,
      fs_read,
      fs_write,
      fs_search,
      csv_process,
      json_parse,
      db_query,
      db_list_tables,
      db_describe_table,
    ]
tests:
  - name: runs the code
    args: { code: console.log(6 * 7) }
    request: { stdin: console.log(6 * 7) }
    response: { stdout: "42\n" }
    expect: { exit_code: 0, stdout: "42\n", stderr: "" }
