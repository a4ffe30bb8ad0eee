name: git_status
description: >-
  Show the current Git branch and the changed files, by their paths from the top of the repository.
  Each says what is staged and what is unstaged, or that it is untracked or in conflict.
  hidden_changes are changed files, such as .env, that can be neither read nor committed here.
read_only: true
execution:
  type: command
  sandbox: true
  # With -z, Git quotes no path. It ends each with a NUL, and gives a renamed file's old path after its new one.
  argv:
    - sh
    - -c
    # The sandbox names the changed files that it hides from Git. They are added with a status that Git does not give.
    - |
      git --no-optional-locks status --porcelain -z --branch --untracked-files=normal -- . || exit
      printf %s "$HERMES_HIDDEN_CHANGES" | while IFS= read -r path || [ -n "$path" ]; do printf '!! %s\0' "$path"; done
output:
  # With a format, the transform sees stdout, and a non-zero exit is an error.
  format: text
  transform: |
    (
      $head := $match($substringBefore($, "\u0000"), /^## (?:No commits yet on )?(.*?)(?:\.\.\.(\S+)(?: \[(?:ahead (\d+))?(?:, )?(?:behind (\d+))?(gone)?\])?)?$/).groups;
      $words := { "M": "modified", "T": "type changed", "A": "added", "D": "deleted", "R": "renamed", "C": "copied" };
      $conflicts := {
        "UU": "both modified", "AA": "both added", "DD": "both deleted",
        "AU": "added by us", "UA": "added by them", "DU": "deleted by us", "UD": "deleted by them"
      };
      $entries := $match($, /\0(?:(?:[RC].|.[RC]) [^\0]+\0)?[^\0]+/).$substring(match, 1);
      $hidden := [$entries[$substring($, 0, 2) = "!!"].$substring($, 3)];
      {
        "branch": $head[0],
        "upstream": $head[1] ? $head[1],
        "upstream_gone": $head[4] ? true,
        "ahead": $head[2] ? $number($head[2]),
        "behind": $head[3] ? $number($head[3]),
        "hidden_changes": $hidden ? $hidden,
        "changes": [$entries[$substring($, 0, 2) != "!!"].(
          $letters := $substring($, 0, 2);
          $paths := $split($substring($, 3), "\u0000");
          $conflict := $lookup($conflicts, $letters);
          {
            "status": $trim($letters),
            "path": $paths[0],
            "from": $paths[1],
            "staged": $exists($conflict) = false ? $lookup($words, $substring($letters, 0, 1)),
            "unstaged": $exists($conflict) = false ? $lookup($words, $substring($letters, 1)),
            "untracked": $letters = "??" ? true,
            "conflict": $conflict
          }
        )]
      }
    )
tests:
  - name: tells staged from unstaged, and a new path from the old
    response: { stdout: "## main...origin/main [ahead 2]\0 M a.ts\0RM new name\0old\0UU b.ts\0?? notes.md\0" }
    expect:
      branch: main
      upstream: origin/main
      ahead: 2
      changes:
        - { status: M, path: a.ts, unstaged: modified }
        - { status: RM, path: new name, from: old, staged: renamed, unstaged: modified }
        - { status: UU, path: b.ts, conflict: both modified }
        - { status: "??", path: notes.md, untracked: true }
  - name: fails outside a repository
    response: { exit_code: 128, stderr: "fatal: not a git repository" }
    error: command_error
