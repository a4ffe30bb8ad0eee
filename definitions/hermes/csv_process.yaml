name: csv_process
extends: query_data
description: Read CSV from a file or a text, and pick, filter, group and sum its rows. Cells are text.
parameters: { at: null }
output: { format: csv }
tests:
  - name: groups and sums a file
    files: &files { sales.csv: "city;zip;total\nDresden;01067;0.10\nBonn;53111;12\nDresden;01069;0.20\n" }
    args: { path: sales.csv, group_by: [city], sum: [total] }
    expect:
      total_rows: 2
      rows:
        - { group: { city: Dresden }, count: 2, sum: { total: 0.3 } }
        - { group: { city: Bonn }, count: 1, sum: { total: 12 } }
  - name: filters a text by number, and picks
    args: { text: "id,n\na,9\nb,10\n", where: [{ column: n, op: gt, value: 9 }], columns: [id] }
    expect: { total_rows: 1, rows: [{ id: b }] }
  - { name: an unknown column, files: *files, args: { path: sales.csv, columns: [town] }, error: transform_error }
  - { name: a sum of words, files: *files, args: { path: sales.csv, sum: [city] }, error: transform_error }
  - { name: neither a file nor a text, error: invalid_arguments }
