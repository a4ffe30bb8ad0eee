name: git_log
description: List recent Git commits, newest first.
read_only: true
parameters:
  revision: { type: string, description: "A branch, a commit or a range. By default HEAD" }
  path: { type: string, description: Only commits that touch this path }
  limit: { type: integer, default: 20, minimum: 1, maximum: 200, description: The most commits }
execution:
  type: command
  sandbox: true
  # Before the "--", an argument that starts with "-" is refused. An absent one is left out.
  argv: [git, log, "--max-count={{limit}}", "--format=%h%x09%as%x09%an%x09%s", "{{revision}}", --, "{{path}}"]
output:
  format: text
  list: true
  transform: |
    $split($, "\n")[$ != ""].(
      $fields := $split($, "\t");
      $subject := $replace($, /^(?:[^\t]*\t){3}/, "");
      { "commit": $fields[0], "date": $fields[1], "author": $fields[2], "subject": $subject }
    )
tests:
  - name: lists the commits of a path
    args: { path: src, limit: 1 }
    request: { argv: [git, log, --max-count=1, "--format=%h%x09%as%x09%an%x09%s", --, src] }
    response: { stdout: "abc1234\t2030-01-31\tuser-1\tFix the build\n" }
    expect: [{ commit: abc1234, date: 2030-01-31, author: user-1, subject: Fix the build }]
  - name: does not let a revision become an option
    args: { revision: --output=x }
    error: invalid_arguments
