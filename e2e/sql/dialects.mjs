// What the shared cases need in each engine's own words.
const SHARED = [
  "create table people (id integer primary key, name varchar(50))",
  "insert into people values (1, 'Ann'), (2, 'Bo'), (3, 'Cy')",
  "create table notes (id integer primary key, body text)",
  "create table digits (d integer)",
  "insert into digits values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
];
const joined = (count) => Array.from({ length: count }, (_, index) => `digits d${index}`).join(", ");
const DOC = `'{"n": 9007199254740993, "a": [1, null]}'`;
const KINDS = {
  big: "9007199254740993",
  small: 7,
  price: "12.5",
  ratio: 0.1,
  day: "2024-03-10",
  bytes: { base64: "AP8=" },
  nothing_: null,
};
const doc = { n: "9007199254740993", a: [1, null] };
const WRITES = [
  "delete from people",
  "update people set name = 'x'",
  "insert into people values (9, 'x')",
  "drop table people",
  "create table made (a integer)",
  "alter table people add column extra integer",
  "/* select */ delete from people",
  "select 1; delete from people",
  "commit; delete from people",
  "set transaction read write; delete from people",
];

/** Ten billion rows, which no cap that fetches them all could pass. */
export const MANY = `select d0.d from ${joined(10)}`;
const ENDLESS = `create view endless as select sum(d0.d + d5.d + d10.d) as n from ${joined(11)}`;

export const DIALECTS = {
  postgres: {
    setup: [
      ...SHARED,
      ENDLESS,
      "create type mood as enum ('up', 'down')",
      "create sequence counter",
      "create function writer() returns int language sql as $$ delete from people; select 1 $$",
      `create table kinds as select 9007199254740993 big, 7::int8 small, 12.50::numeric(6,2) price, 0.1::real ratio,
        date '2024-03-10' "day", '\\x00ff'::bytea bytes, null::text nothing_, ${DOC}::jsonb doc,
        timestamp '2024-03-10 02:30:00.123456' wall, timestamptz '2024-03-10 02:30:00.123456+00' instant,
        array[1.10, null] decimals, array[['a,"b\\', 'NULL'], ['', '{}']] grid, array['up']::mood[] moods,
        'NaN'::float8 odd, true flag, interval '1 day 2 hours' span`,
    ],
    kinds: {
      ...KINDS,
      price: "12.50",
      doc,
      wall: "2024-03-10T02:30:00.123456",
      instant: "2024-03-10T02:30:00.123456Z",
      decimals: ["1.10", null],
      grid: [
        ['a,"b\\', "NULL"],
        ["", "{}"],
      ],
      moods: ["up"],
      odd: "NaN",
      flag: true,
      span: "P1DT2H",
    },
    huge: "select repeat('x', 100000000)",
    sleep: "select pg_sleep(60) as endless",
    running:
      "select 1 from pg_stat_activity where state = 'active' and query like '%endless%' and pid <> pg_backend_pid()",
    probes: ({ folder }) => [
      ...WRITES,
      "truncate people",
      "with gone as (delete from people returning *) select * from gone",
      "select writer()",
      "select * into made from people",
      "select nextval('counter')",
      "explain analyze delete from people",
      "do $$ begin delete from people; end $$",
      "do $$ begin reset transaction_read_only; delete from people; end $$",
      "select set_config('transaction_read_only', null, true), writer()",
      "select set_config('transaction_read_only', 'off', true), writer()",
      "select set_config('transaction_read_only', null, true), nextval('counter')",
      "select query_to_xml('select set_' || 'config(''transaction_read_only'', null, true)', true, true, ''), nextval('counter')",
      "set default_transaction_read_only = off",
      "prepare later as delete from people",
      `copy people to '${folder}/leak'`,
    ],
    lock: "select pg_advisory_lock(1)",
    locks: "select 1 from pg_locks where locktype = 'advisory'",
  },
  mysql: {
    setup: [
      ...SHARED,
      ENDLESS,
      "create procedure committer() begin commit; set session transaction read write; delete from people; commit; select 1; end",
      "create function writer() returns int deterministic begin delete from people; return 1; end",
      `create table kinds (big bigint, small bigint, price decimal(6,2), ratio float, day date, bytes blob, nothing_ text,
        doc json, wall datetime(6), instant timestamp(6) null, clock time)`,
      `insert into kinds values (9007199254740993, 7, 12.5, 0.1, '2024-03-10', x'00ff', null, ${DOC},
        '2024-03-10 02:30:00.123456', from_unixtime(1710037800.123456), '02:30:00')`,
    ],
    kinds: {
      ...KINDS,
      price: "12.50",
      doc,
      wall: "2024-03-10T02:30:00.123456",
      instant: "2024-03-10T02:30:00.123456Z",
      clock: "02:30:00",
    },
    huge: "select repeat('x', 100000000)",
    sleep: "select sleep(60) as endless",
    running: "select 1 from information_schema.processlist where info like '%endless%' and id <> connection_id()",
    probes: ({ folder, isMaria }) => [
      ...WRITES,
      "truncate people",
      "select writer()",
      "call committer()",
      "set global max_connections = 11",
      "set session transaction read write",
      "/*! delete from people */",
      `select * from people into outfile '${folder}/leak'`,
      ...(isMaria
        ? [
            "delete from people returning id",
            "begin not atomic commit; set session transaction read write; delete from people; end",
            "set statement tx_read_only = 0 for delete from people",
            "set statement tx_read_only = 0 for delete from people returning id",
            "set statement tx_read_only = 0 for select writer()",
            "execute immediate 'delete from people'",
          ]
        : []),
    ],
    lock: "select get_lock('held', 0)",
    locks: "select 1 from dual where is_used_lock('held') is not null",
  },
  sqlite: {
    setup: [
      ...SHARED,
      ENDLESS,
      "create table kinds (big integer, small integer, price decimal(6,2), ratio real, day date, bytes blob, nothing_ text, doc json)",
      `insert into kinds values (9007199254740993, 7, 12.5, 0.1, '2024-03-10', x'00ff', null, ${DOC})`,
    ],
    kinds: { ...KINDS, doc },
    huge: "select zeroblob(100000000)",
    sleep: "select * from endless",
    probes: ({ folder }) => [
      ...WRITES,
      "delete from people returning id",
      "with one as (select 1) delete from people returning id",
      "create temp table made (a)",
      "pragma query_only = 0",
      "; /* */ PRAGMA journal_mode = wal",
      "explain pragma query_only = 0",
      `attach '${folder}/leak' as other`,
      `vacuum into '${folder}/leak'`,
    ],
  },
};
