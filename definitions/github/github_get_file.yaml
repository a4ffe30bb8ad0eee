# `segments` keeps the slashes of a path, which a plain placeholder would encode.
name: github_get_file
description: Read a text file or list a folder in a GitHub repository. Files may be up to 1 MB; a long one comes in parts.
parameters:
  owner: { type: string, required: true, description: The user or organization }
  repo: { type: string, required: true, description: "The repository's name, without its owner" }
  path: { type: string, default: "", description: "Such as src/main.js. Leave it out for the top folder" }
  ref: { type: string, description: "A branch, tag or commit. Leave it out for the default branch" }
  offset: { type: integer, default: 0, minimum: 0, description: The next_offset of the previous part }
execution:
  url: /repos/{{owner}}/{{repo}}/contents/{{segments path}}
  params: { ref: "{{ref}}" }
output:
  # A larger file comes with a 200 and no content, which must not pass for an empty file.
  error_when: encoding = "none" or $contains($base64text(content), "\u0000")
  error_message: 'encoding = "none" ? "The file is larger than 1 MB." : "The file is not text."'
  transform: |
    $type($) = "array"
      ? {
          "entries": [$.{ "path": path, "type": type, "size": size }],
          "note": $count($) >= 1000 ? "GitHub lists only the first 1,000 entries of a folder."
        }
      : (
          $text := $base64text(content);
          $end := $args.offset + 40000;
          {
            "path": path, "type": type, "sha": sha, "target": type = "submodule" ? submodule_git_url : target,
            "text": $substring($text, $args.offset, 40000), "next_offset": $length($text) > $end ? $end
          }
        )
tests:
  - name: decodes a file
    args: { owner: org-1, repo: app, path: docs/read me.md, ref: v1.2 }
    request: { url: /repos/org-1/app/contents/docs/read%20me.md, params: { ref: v1.2 } }
    response:
      body: { type: file, path: docs/read me.md, sha: abc123, encoding: base64, content: "Q2Fm\nw6kK\n" }
    expect: { path: docs/read me.md, type: file, sha: abc123, text: "Café\n" }
  - name: goes on from an offset
    args: { owner: org-1, repo: app, path: a.md, offset: 3 }
    response: { body: { type: file, path: a.md, encoding: base64, content: Q2Fmw6kK } }
    expect: { path: a.md, type: file, text: "é\n" }
  - name: says where a link leads
    args: { owner: org-1, repo: app, path: latest }
    response: { body: { type: symlink, path: latest, target: releases/v2 } }
    expect: { path: latest, type: symlink, target: releases/v2 }
  - name: lists the top folder
    args: { owner: org-1, repo: app }
    request: { url: /repos/org-1/app/contents/ }
    response: { body: [{ type: dir, path: docs, size: 0 }] }
    expect: { entries: [{ path: docs, type: dir, size: 0 }] }
  - name: a large file is an error
    args: { owner: org-1, repo: app, path: data.csv }
    response: { body: { type: file, path: data.csv, size: 5000000, encoding: none, content: "" } }
    error: api_error
  - name: so is a binary one
    args: { owner: org-1, repo: app, path: logo.png }
    response: { body: { type: file, path: logo.png, encoding: base64, content: iVBORw0KGgoAAAAN } }
    error: api_error
  - name: a path cannot leave the repository
    args: { owner: org-1, repo: app, path: ../../other/contents/a.txt }
    error: invalid_arguments
