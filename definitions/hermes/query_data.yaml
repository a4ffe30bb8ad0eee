# What csv_process and json_parse share. Arguments are only looked up and compared, never evaluated.
name: query_data
description: Pick, filter, group and sum the rows of a file or a text.
internal: true
parameters:
  path: { type: string, description: "The file, relative to the working directory" }
  text: { type: string, description: "The data itself, in place of path" }
  at: { type: string, description: "The part to work on, as keys and indexes between dots, such as data.orders.0" }
  where:
    type: array
    description: Conditions that a row must all meet, in this order
    items:
      type: object
      properties:
        column: { type: string, required: true }
        op: { type: string, enum: [eq, ne, gt, gte, lt, lte, contains, empty, not_empty], default: eq }
        value:
          type: [string, number, boolean]
          description: For gt, gte, lt and lte, a number or an ISO date. Empty cells do not meet those
  columns: { type: array, items: { type: string }, description: The columns to keep. By default all }
  group_by: { type: array, items: { type: string }, description: "Give a row for each group, with its count" }
  sum: { type: array, items: { type: string }, description: "Columns to add up, in each group or over all rows" }
  offset: { type: integer, default: 0, minimum: 0, description: The next_offset of the previous part }
  limit: { type: integer, default: 100, minimum: 1, maximum: 10000, description: The most rows to return }
execution:
  type: file
  op: parse
  path: "{{path}}"
  content: "{{text}}"
output:
  format: json
  transform: |
    (
      $quoted := function($value) { '"' & $substring($string($value), 0, 80) & '"' };
      $names := function($value) { $join($filter($keys($value), function($key, $i) { $i < 50 }), ", ") };
      $child := function($value, $key) {
        $type($value) = "object" ? $lookup($value, $key)
          : $type($value) = "array" and $contains($key, /^\d+$/) ? ($index := $number($key); $value[$index])
      };
      $get := function($value, $name) {
        $exists($child($value, $name)) ? $child($value, $name) : $reduce($split($name, "."), $child, $value)
      };
      $reader := function($name) {
        $contains($name, ".") ? function($row) { $get($row, $name) } : function($row) { $lookup($row, $name) }
      };
      $pick := function($row, $columns) { $merge([$map($columns, function($name) { { $name: $get($row, $name) ?? null } })]) };

      $data := $args.at ? $get($, $args.at) : $;
      $exists($data) ? true : $error("There is nothing at " & $quoted($args.at) & ". "
        & ($type($) = "array" ? "The data is a list of " & $count($) & "." : "The keys at the top are: " & $names($) & "."));
      $all := $type($data) = "array" ? $data : [$data];
      $kindOf := function($values) {( $kinds := $distinct([$map($values, $type)]); $count($kinds) = 1 ? $kinds[0] )};
      $isTable := $count($all) = 0 or $kindOf($all) = "object";
      $isSummary := $count($args.group_by) + $count($args.sum) > 0;
      $named := $distinct([$args.where.column, $args.columns, $args.group_by, $args.sum]);
      $count($named) > 0 and $not($isTable) ? $error("Only objects have columns. Choose a list of objects with at.");
      $isSummary and $count($args.columns) > 0 ? $error("columns does not go with group_by or sum. Leave it out.");
      $count($all) > 0 ? $map($named, function($name) {(
        $cell := $reader($name);
        $exists($cell($all[0])) or $count($filter($all, function($row) { $exists($cell($row)) })) > 0 ? true
          : $error("There is no column " & $quoted($name) & ". The first row has: " & $names($all[0]) & ".")
      )});

      $asNumber := function($cell) {
        $type($cell) = "number" ? $cell
          : $type($cell) != "string" ? ()
          : $contains($cell, /^-?\d+(\.\d+)?$/) ? $number($cell)
          : $contains($cell, /^\s*[-+]?(\d+(\.\d+)?|\.\d+)([eE][-+]?\d\d?)?\s*$/)
            ? $number($replace($replace($trim($cell), "+", ""), /(?<!\d)\./, "0."))
      };
      $isEmpty := function($cell) { $type($cell) = "string" ? $trim($cell) = "" : ($cell ?? null) = null };
      $isDate := function($cell) { $type($cell) = "string" and $contains($cell, /^\d{4}-\d\d(-|$)/) };
      $refuse := function($row, $name, $fault) {
        $error("Column " & $quoted($name) & " " & ($isEmpty($get($row, $name)) ? "is empty" : "has " & $quoted($get($row, $name)))
          & " in row " & $map($all, function($other, $i) { $other = $row ? $i + 1 })[0] & ", which is " & $fault
          & ". Correct it, or leave such rows out with where.")
      };

      $test := function($condition) {(
        $cell := $reader($condition.column);
        $op := $condition.op;
        $value := $condition.value;
        $bound := $asNumber($value);
        $equals := $type($value) = "number"
          ? function($row) { $asNumber($cell($row)) = $value }
          : function($row) { $string($cell($row)) = $string($value) };
        $ordered := function($a, $b) { $op = "gt" ? $a > $b : $op = "gte" ? $a >= $b : $op = "lt" ? $a < $b : $a <= $b };
        $op = "empty" ? function($row) { $isEmpty($cell($row)) }
          : $op = "not_empty" ? function($row) { $not($isEmpty($cell($row))) }
          : $not($exists($value)) ? $error("The condition on " & $quoted($condition.column) & " needs a value.")
          : $op = "eq" ? $equals
          : $op = "ne" ? function($row) { $not($equals($row)) }
          : $op = "contains" ? function($row) { $cell($row) != null and $contains($string($cell($row)), $string($value)) }
          : $exists($bound) ? function($row) {(
              $found := $asNumber($cell($row));
              $exists($found) ? $ordered($found, $bound) : $isEmpty($cell($row)) ? false : $refuse($row, $condition.column, "no number")
            )}
          : $isDate($value) ? function($row) {
              $isDate($cell($row)) ? $ordered($substring($replace($cell($row), " ", "T"), 0, $length($value)), $replace($value, " ", "T"))
                : $isEmpty($cell($row)) ? false : $refuse($row, $condition.column, "no ISO date")
            }
          : $error($op & " needs a number or an ISO date, and " & $quoted($value) & " is neither.")
      )};
      $kept := $reduce([$args.where], function($rows, $condition) { [$filter($rows, $test($condition))] }, $all);

      /* Decimals are added as whole numbers of their last place, so 0.1 and 0.2 give 0.3. */
      $total := function($rows, $name) {(
        $cell := $reader($name);
        /* A column of one plain kind is checked and converted at once, which is several times cheaper. */
        $cells := [$map($rows, $cell)];
        $kind := $count($cells) = $count($rows) ? $kindOf($cells);
        $numbers := $kind = "number" ? $cells
          : $kind = "string" and $count($distinct($cells)[$not($contains($, /^-?\d+(\.\d+)?$/))]) = 0 ? [$map($cells, $number)]
          : [$map($rows, function($row) {( $found := $asNumber($cell($row)); $exists($found) ? $found : $refuse($row, $name, "no number") )})];
        $size := $sum([$map($numbers, $abs)]);
        $size > 9007199254740991 ? $error("The numbers in column " & $quoted($name) & " are too large to add exactly.");
        $add := function($scale) {
          $size * $scale > 9007199254740991 or $scale > 1e12 ? $sum($numbers) : (
            $whole := [$numbers.$floor($ * $scale + 0.5)];
            [$whole.($ / $scale)] = $numbers ? $sum($whole) / $scale : $add($scale * 100)
          )
        };
        [$map($numbers, $floor)] = $numbers ? $sum($numbers) : $add(100)
      )};
      $summary := function($rows) {{
        "group": $count($args.group_by) > 0 ? $pick($rows[0], $args.group_by),
        "count": $count($rows),
        "sum": $count($args.sum) > 0 ? $merge([$map($args.sum, function($name) { { $name: $total($rows, $name) } })])
      }};
      $groupCells := [$map($args.group_by, $reader)];
      $keyOf := $count($groupCells) = 1 and ($cells := [$map($kept, $groupCells[0])]; $count($cells) = $count($kept) and $kindOf($cells) = "string")
        ? ($cell := $groupCells[0]; function($row) { "=" & $cell($row) })
        : function($row) { $string($map($groupCells, function($cell) { { "is": $cell($row) ?? null } })) };
      /* A group is summed only if it is on this page. */
      $result := $not($isSummary) ? $kept
        : $count($args.group_by) = 0 ? [function() { $summary($kept) }]
        : $count($kept) = 0 ? []
        : [$each($kept{ $keyOf($): [$] }, function($rows) { function() { $summary($rows) } })];

      $end := $args.offset + $args.limit;
      $page := [$filter($result, function($row, $i) { $i >= $args.offset and $i < $end })];
      $count($named) = 0 and ($not($isTable) or $type($data) != "array") ? { "value": $data } : {
        "total_rows": $count($result),
        "next_offset": $count($result) > $end ? $end,
        "note": $count($all) = 0 and $count($named) > 0 ? "The data has no rows, so the columns' names were not checked.",
        "rows": $isSummary ? [$map($page, function($group) { $group() })]
          : $count($args.columns) > 0 ? [$map($page, function($row) { $pick($row, $args.columns) })] : $page
      }
    )
