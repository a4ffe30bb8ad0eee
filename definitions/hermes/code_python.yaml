name: code_python
extends: execute_code
description: >-
  Run a Python script in a sandbox, and get what it prints. call_tool(name, arguments) gives a tool's result, with
  "error" and "code" if it failed.
args: { language: python }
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
    args: { code: print(6 * 7) }
    request: { stdin: print(6 * 7) }
    response: { stdout: "42\n" }
    expect: { exit_code: 0, stdout: "42\n", stderr: "" }
  - { name: has one language, args: { code: ls, language: bash }, error: invalid_arguments }
