# Words, plain or quoted, run as they are, and anything with other shell syntax goes to Bash. So with
# `config: { terminal.allowed_commands: [git, ls] }`, which does not hold bash, there is no shell.
name: terminal
description: >-
  Run a command in a sandbox and get its output. Nothing keeps running afterwards.
  By default, .git is read-only, and .env files read as blank unless they are tracked and unchanged.
toolset: terminal
parameters:
  command: { type: string, required: true, minLength: 1, description: "A command line or, with args, a program's name" }
  args: { type: array, items: { type: string }, description: "The program's arguments, which need no quoting" }
  cwd: { type: string, description: The folder to run in. By default the working directory }
execution:
  type: command
  sandbox: true
  cwd: "{{cwd}}"
  max_response_size: 1MB
  argv:
    - $expr: |
        (
          $word := /(?:[\w.,:@%+=^\/\u0080-\uffff-]+|(?<=\w)~|'[^']*'|"[^"$`\x5c]*")+/;
          $words := [$match(command, $word).$replace(match, /'([^']*)'|"([^"]*)"/, "$1$2")];
          $builtIns := ["cd", "exit", "export", "unset", "set", "source", ".", "type", "command", "exec", "eval", "ulimit", "umask", "time", "read", "history"];
          $needsShell := $contains($replace(command, $word, ""), /[^ ]/) or $contains($words[0], "=") or $words[0] in $builtIns;
          $count(args) > 0 ? $append([command], args) : $needsShell ? ["bash", "-c", "--", command] : $words
        )
tests:
  - name: runs plain words directly
    args: { command: ls -l src }
    request: { argv: [ls, -l, src] }
    response: { stdout: "total 0\n" }
    expect: { exit_code: 0, stdout: "total 0\n", stderr: "" }
  - name: takes quotes as a shell would
    args: { command: 'git commit -m "it''s done" --author=''a  $b'' '''' HEAD~1' }
    request: { argv: [git, commit, -m, it's done, --author=a  $b, "", HEAD~1] }
  - name: gives shell syntax to Bash
    args: { command: "ls | wc -l" }
    request: { argv: [bash, -c, --, "ls | wc -l"] }
    response: { exit_code: 2, stderr: no }
    expect: { exit_code: 2, stdout: "", stderr: "no" }
