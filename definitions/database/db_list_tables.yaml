name: db_list_tables
description: List the database's tables and views, and name its engine.
parameters:
  schema: { type: string, description: "Only this schema. In MySQL, a database other than the current one" }
execution:
  type: sql
  max_rows: 1000
  query:
    postgres: |
      select 'PostgreSQL' as engine, n.nspname as schema, c.relname as name,
        case when c.relkind in ('v', 'm') then 'view' else 'table' end as type
      from pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace
      where c.relkind in ('r', 'p', 'f', 'v', 'm') and not c.relispartition
        and has_schema_privilege(n.oid, 'usage') and has_any_column_privilege(c.oid, 'select')
        and {{#if schema}} n.nspname = {{schema}} {{else}} n.nspname !~ '^(pg_|information_schema$)' {{/if}}
      order by 2, 3
    mysql: |
      select if(version() like '%MariaDB%', 'MariaDB', 'MySQL') as engine, table_schema as `schema`, table_name as name,
        if(table_type like '%VIEW', 'view', 'table') as type
      from information_schema.tables
      where {{#if schema}} table_schema = {{schema}} {{else}} table_schema = database() or database() is null
        and table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema') {{/if}}
      order by 2, 3
    sqlite: |
      select 'SQLite' as engine, 'main' as schema, name, type from sqlite_master
      where type in ('table', 'view') and name not glob 'sqlite_*' {{#if schema}} and {{schema}} = 'main' {{/if}}
      order by name
output:
  error_when: $boolean($args.schema) and $count(rows) = 0
  error_message: '"There is no schema " & $args.schema & " with a table that may be read."'
  transform: |
    { "engine": rows[0].engine, "truncated": truncated, "tables": [rows.{ "schema": schema, "name": name, "type": type }] }
tests:
  - name: names the engine once
    response: { rows: [{ engine: PostgreSQL, schema: public, name: orders, type: table }] }
    expect: { engine: PostgreSQL, tables: [{ schema: public, name: orders, type: table }] }
  - { name: an empty database, response: { rows: [] }, expect: { tables: [] } }
  - { name: an unknown schema, args: { schema: sales }, response: { rows: [] }, error: api_error }
