name: fs_write
extends: write_file
description: Write a text file, replacing any that is there.
tests:
  - name: writes
    args: { path: src/a.css, content: "a {}" }
    expect: { path: src/a.css, bytes: 4 }
