name: fs_search
extends: search_files
description: Search text files for a regular expression. What Git ignores is left out, unless path names it.
tests:
  - name: finds a line
    files: { a.txt: "one\ntwo\n" }
    args: { pattern: ^t }
    expect: { matches: [{ path: a.txt, line: 2, text: two }] }
