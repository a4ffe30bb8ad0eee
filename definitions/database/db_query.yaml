name: db_query
description: Run one SQL statement that only reads, and get up to 200 rows.
parameters:
  sql: { type: string, required: true, minLength: 1, description: "The statement, in the database's own dialect" }
execution:
  type: sql
  query: "{{verbatim sql}}"
overrides:
  - when: { tools: db_list_tables }
    description: Run one SQL statement that only reads, and get up to 200 rows. db_list_tables names the engine and the tables.
tests:
  - name: sends the statement as it is
    args: { sql: select count(*) as n from orders }
    request: { query: select count(*) as n from orders, params: [] }
    response: { rows: [{ n: 3 }] }
    expect: { rows: [{ n: 3 }] }
