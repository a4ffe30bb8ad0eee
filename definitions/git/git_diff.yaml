name: git_diff
description: Show uncommitted Git changes, staged or not, or those since a revision. Untracked files are left out.
read_only: true
parameters:
  # No ":", with which a revision could name a denied file's content.
  revision: { type: string, pattern: "^[^:]+$", description: A commit or a range to compare with. By default HEAD }
  staged: { type: boolean, description: Show only what is staged }
  unstaged: { type: boolean, description: Show only what is not staged }
  path: { type: string, default: ., description: Only this path }
execution:
  type: command
  sandbox: true
  argv:
    - sh
    - -c
    # Arguments reach this script only as "$@". Before the first commit there is no HEAD, and all is new.
    - |
      git rev-parse --git-dir >/dev/null || exit
      [ "$1" != HEAD ] || git rev-parse --quiet --verify HEAD >/dev/null || {
        shift
        set -- "$(git hash-object -t tree /dev/null)" "$@"
      }
      diff() { git --no-optional-locks -c core.quotePath=false diff --no-ext-diff --no-color "$@"; }
      {
        diff --name-only --no-renames "$@" 2>/dev/null | grep -iE '(^"?|/)[.]env'
        case "$1 $2" in *--staged | *..*" --") ;; *) printf '%s\n' "$HERMES_HIDDEN_CHANGES" ;; esac
      } | sort -u | sed -n 's/^./Changed, but protected and so not shown: &/p'
      diff "$@" ':(exclude,glob,icase)**/.env*' ':(exclude,glob,icase)**/.env*/**'
    - git
    - "{{#if revision}}{{revision}}{{else if staged}}HEAD{{else}}{{#unless unstaged}}HEAD{{/unless}}{{/if}}"
    - "{{#if staged}}{{#unless unstaged}}--staged{{/unless}}{{/if}}"
    - --
    - "{{path}}"
output: { format: text }
tests:
  - name: gives the diff as text
    response: { stdout: "+new\n" }
    expect: "+new\n"
  - name: does not let a revision become an option
    args: { revision: --output=x }
    error: invalid_arguments
