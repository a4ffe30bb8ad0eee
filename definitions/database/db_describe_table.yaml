name: db_describe_table
description: Get the columns of a table or view, with their types, defaults and keys.
parameters:
  table: { type: string, required: true, description: "Its name as it is listed, without quotes or a schema" }
  schema: { type: string, description: By default the one that a query would use }
execution:
  type: sql
  max_rows: 5000
  query:
    postgres: |
      select a.attname as name, format_type(a.atttypid, a.atttypmod) as type, not a.attnotnull as nullable,
        pg_get_expr(d.adbin, d.adrelid) as "default",
        exists (select from pg_catalog.pg_constraint k
          where k.conrelid = c.oid and k.contype = 'p' and a.attnum = any (k.conkey)) as primary_key,
        (select k.confrelid::regclass::text || '.' || f.attname
          from pg_catalog.pg_constraint k join pg_catalog.pg_attribute f
            on f.attrelid = k.confrelid and f.attnum = k.confkey[array_position(k.conkey, a.attnum)]
          where k.conrelid = c.oid and k.contype = 'f' order by k.oid limit 1) as "references",
        -- Also of an array of an enum, and of a domain over one.
        (select array_agg(e.enumlabel::text order by e.enumsortorder)
          from pg_catalog.pg_type t join pg_catalog.pg_enum e on e.enumtypid in (t.oid, t.typelem, t.typbasetype)
          where t.oid = a.atttypid) as "values"
      from pg_catalog.pg_class c
        join pg_catalog.pg_namespace n on n.oid = c.relnamespace
        join pg_catalog.pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
        left join pg_catalog.pg_attrdef d on d.adrelid = c.oid and d.adnum = a.attnum
      where c.relname = {{table}} and c.relkind in ('r', 'p', 'f', 'v', 'm')
        and {{#if schema}} n.nspname = {{schema}} {{else}} pg_table_is_visible(c.oid) {{/if}}
        and has_column_privilege(c.oid, a.attnum, 'select')
      order by a.attnum
    mysql: |
      select c.column_name as name, c.column_type as type, c.is_nullable = 'YES' as nullable,
        -- MariaDB gives the word for no default.
        if(version() like '%MariaDB%' and c.column_default = 'NULL', null, cast(c.column_default as char)) as `default`,
        k.is_primary as primary_key, k.target as `references`
      from information_schema.columns c left join (
        select column_name as name, max(constraint_name = 'PRIMARY') as is_primary,
          min(concat(referenced_table_name, '.', referenced_column_name)) as target
        from information_schema.key_column_usage
        where table_name = {{table}} and table_schema = {{#if schema}} {{schema}} {{else}} database() {{/if}}
        group by column_name
      ) k on k.name = c.column_name
      where c.table_name = {{table}} and c.table_schema = {{#if schema}} {{schema}} {{else}} database() {{/if}}
      order by c.ordinal_position
    sqlite: |
      select c.name, c.type, not c."notnull" and not (c.pk > 0 and upper(c.type) = 'INTEGER' and max(c.pk) over () = 1) as nullable,
        c.dflt_value as "default", c.pk > 0 as primary_key,
        (select k."table" || coalesce('.' || k."to", '') from pragma_foreign_key_list({{table}}) k
          where k."from" = c.name) as "references"
      from pragma_table_xinfo({{table}}) c
      where c.hidden != 1 {{#if schema}} and {{schema}} = 'main' {{/if}}
      order by c.cid
output:
  error_when: $count(rows) = 0
  error_message: '"There is no table " & $args.table & " that may be read. Give its exact name, and its schema apart."'
  transform: |
    {
      "columns": [rows.{
        "name": name,
        "type": type,
        "values": values != null ? [values],
        "nullable": $boolean(nullable),
        "default": default != null ? default,
        "primary_key": primary_key ? true,
        "references": references != null ? references
      }]
    }
tests:
  - name: binds the name, and leaves out what a column lacks
    env: { DATABASE_URL: "sqlite:shop.db" }
    args: { table: orders }
    request: { params: [orders, orders] }
    response:
      rows:
        - { name: id, type: INTEGER, nullable: 0, default: null, primary_key: 1, references: null }
        - { name: buyer, type: INTEGER, nullable: 1, default: "0", primary_key: 0, references: people.id }
    expect:
      columns:
        - { name: id, type: INTEGER, nullable: false, primary_key: true }
        - { name: buyer, type: INTEGER, nullable: true, default: "0", references: people.id }
  - name: shows the values of an enum
    args: { table: orders }
    response: { rows: [{ name: state, type: order_state, nullable: false, values: [new] }] }
    expect: { columns: [{ name: state, type: order_state, values: [new], nullable: false }] }
  - { name: an unknown table, args: { table: order }, response: { rows: [] }, error: api_error }
