name: load_sales
description: Put the rows of sales.csv into a new table.
execution:
  type: steps
  steps:
    - { id: rows, tool: read_sales }
    - { id: saved, tool: save_sales, args: { rows: "{{steps.rows}}" } }
output: { transform: '{ "loaded": saved.affected }' }
---
name: read_sales
description: Read the spreadsheet's export.
internal: true
execution: { type: file, op: read, path: sales.csv }
output: { format: csv }
---
name: save_sales
description: Make the table and fill it, all or nothing.
internal: true
read_only: false
parameters:
  rows: { type: array, items: { type: object }, required: true }
execution:
  type: sql
  query:
    - create table sales (day text, region text, product text, amount integer)
    - |
      insert into sales
      select value ->> 'day', value ->> 'region', value ->> 'product', value ->> 'amount' from json_each({{rows}})
