name: fs_read
extends: read_file
description: Read a text file, whole or by its lines.
tests:
  - name: reads a range
    files: { notes.txt: "one\ntwo\n" }
    args: { path: notes.txt, limit: 1 }
    expect: { content: "one\n", total_lines: 2, next_offset: 2 }
