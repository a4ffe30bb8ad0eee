name: search_files
description: Find lines in text files by a regular expression. What Git ignores is left out, unless path names it.
parameters:
  pattern:
    { type: string, required: true, description: A JavaScript regular expression. Start it with (?i) to ignore case }
  path: { type: string, description: The folder or file to search. By default the working directory }
  glob: { type: string, description: "Only files that match, such as *.ts or src/**/*.py" }
execution:
  type: file
  op: search
  pattern: "{{pattern}}"
  path: "{{path}}"
  glob: "{{glob}}"
tests:
  - name: skips other files, and those that are denied
    files: { src/a.ts: "// TODO: name it\n", b.md: TODO, .env.ts: TODO }
    args: { pattern: TODO, glob: "*.ts" }
    expect: { matches: [{ path: src/a.ts, line: 1, text: "// TODO: name it" }] }
