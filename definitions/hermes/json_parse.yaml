name: json_parse
extends: query_data
description: >-
  Read JSON from a file or a text, and get a part of it, or pick, filter, group and sum a list of objects.
  A column may be nested, as in customer.name.
tests:
  - name: gets a part of a text
    args: { text: '{"a": [{"b": [1]}]}', at: a.0.b }
    expect: { value: [1] }
  - name: sums a list in a file
    files: { a.json: '{"orders": [{"by": {"id": 1}, "n": 2}, {"by": {"id": 2}, "n": 3}, {"by": {"id": 1}, "n": 4}]}' }
    args: { path: a.json, at: orders, where: [{ column: by.id, value: 1 }], sum: [n] }
    expect: { total_rows: 1, rows: [{ count: 2, sum: { n: 6 } }] }
  - { name: a part that is not there, args: { text: "{}", at: a }, error: transform_error }
  - { name: text that is not JSON, args: { text: "{a" }, error: invalid_response }
