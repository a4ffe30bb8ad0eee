name: process_run
extends: terminal
description: >-
  Run a program in a sandbox and get its output. Nothing keeps running afterwards.
  By default, .git is read-only, and .env files read as blank unless they are tracked and unchanged.
tests:
  - name: runs a program with its arguments
    args: { command: git, args: [log, "-1"] }
    request: { argv: [git, log, "-1"] }
    response: { stdout: "First\n" }
    expect: { exit_code: 0, stdout: "First\n", stderr: "" }
