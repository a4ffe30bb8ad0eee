name: query_sales
description: Run one SQLite query on the table sales (day, region, product, amount).
parameters:
  sql: { type: string, required: true }
execution: { type: sql, query: "{{verbatim sql}}" }
