# `format: text` keeps the reply as it is, whatever its content type says.
name: gitea_get_file
description: Read a text file from a Gitea repository. A long one comes in parts.
parameters:
  owner: { type: string, required: true, description: The user or organization }
  repo: { type: string, required: true, description: "The repository's name, without its owner" }
  path: { type: string, required: true, description: Such as docs/setup.md }
  ref: { type: string, description: "A branch, tag or commit. Leave it out for the default branch" }
  offset: { type: integer, default: 0, minimum: 0, description: The next_offset of the previous part }
execution:
  url: /repos/{{owner}}/{{repo}}/raw/{{segments path}}
  params: { ref: "{{ref}}" }
  max_response_size: 1MB
output:
  format: text
  error_when: $ and $contains($, "\u0000")
  error_message: '"The file is not text."'
  transform: |
    (
      $text := $ ? $ : "";
      $end := $args.offset + 40000;
      { "path": $args.path, "text": $substring($text, $args.offset, 40000), "next_offset": $length($text) > $end ? $end }
    )
tests:
  - name: a JSON file stays text
    args: { owner: user-1, repo: app, path: config/app.json, ref: main }
    request: { url: /repos/user-1/app/raw/config/app.json, params: { ref: main } }
    response: { headers: { Content-Type: application/json }, body: '{ "debug": true }' }
    expect: { path: config/app.json, text: '{ "debug": true }' }
  - name: goes on from an offset
    args: { owner: user-1, repo: app, path: a.md, offset: 5 }
    response: { body: Café open }
    expect: { path: a.md, text: open }
  - name: an empty file is empty text
    args: { owner: user-1, repo: app, path: .keep }
    response: { body: "" }
    expect: { path: .keep, text: "" }
  - name: a binary file is an error
    args: { owner: user-1, repo: app, path: logo.png }
    response: { headers: { Content-Type: image/png }, base64: iVBORw0KGgoAAAAN }
    error: api_error
