# As in `terminal`, one command of plain or quoted words runs as it is, and only other code goes to Bash.
# So `code_shell.allowed_commands` is held against the program itself, and without bash in it there is no shell.
name: code_shell
extends: execute_code
description: Run a shell command or a Bash script in a sandbox, and get what it prints.
args: { language: bash }
parameters:
  code: { minLength: 1, maxLength: 30000, description: One command or a whole script }
execution:
  tools: null
  stdin: null
  argv:
    - $expr: |
        (
          $line := $replace(code, /^\s+|(?<!\s)\s+$/, "");
          $word := /(?:[\w.,:@%+=^\/\u0080-\uffff-]+|(?<=\w)~|'[^']*'|"[^"$`\x5c]*")+/;
          $words := [$match($line, $word).$replace(match, /'([^']*)'|"([^"]*)"/, "$1$2")];
          $builtIns := $split(". : alias cd command compgen declare eval exec exit export hash help history let read set shopt source time trap type ulimit umask unset wait", " ");
          $needsShell := $contains($replace($line, $word, ""), /[^ ]/) or $contains($words[0], "=") or $words[0] in $builtIns;
          $needsShell ? [language, "-c", "--", code] : $words
        )
tests:
  - name: runs one command directly
    args: { code: "git commit -m 'a b'\n" }
    request: { argv: [git, commit, -m, a b] }
    response: { stdout: "done\n" }
    expect: { exit_code: 0, stdout: "done\n", stderr: "" }
  - name: gives a script to Bash
    args: { code: "git status\nls" }
    request: { argv: [bash, -c, --, "git status\nls"] }
