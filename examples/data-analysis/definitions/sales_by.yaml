name: sales_by
description: Sum the sales by region or by product, largest first.
parameters:
  group: { type: string, enum: [region, product], required: true }
  since: { type: string, format: date, description: The first day to count }
execution:
  type: sql
  query: |
    select {{identifier group}} as name, sum(amount) as total from sales
    {{#if since}} where day >= {{since}} {{/if}}
    group by 1 order by total desc
tests:
  - args: { group: region }
    request: { query: 'select "region" as name, sum(amount) as total from sales group by 1 order by total desc' }
    response: { rows: [{ name: North, total: 5 }] }
    expect: { rows: [{ name: North, total: 5 }] }
