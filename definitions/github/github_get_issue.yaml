# A plain GET. The transform keeps the few fields that a model needs.
name: github_get_issue
description: Read one GitHub issue, with its text.
parameters:
  owner: { type: string, required: true, description: The user or organization }
  repo: { type: string, required: true, description: "The repository's name, without its owner" }
  number: { type: integer, required: true, minimum: 1, description: The issue's number }
execution:
  url: /repos/{{owner}}/{{repo}}/issues/{{number}}
output:
  # Brackets keep a list a list when it has one item, or none.
  transform: |
    {
      "number": number, "title": title, "state": state, "author": user.login, "body": body,
      "labels": [labels.name], "assignees": [assignees.login], "comments": comments, "url": html_url
    }
tests:
  - name: reads an issue
    args: { owner: org-1, repo: app, number: 7 }
    request: { method: GET, url: /repos/org-1/app/issues/7 }
    response:
      body: { number: 7, title: Slow start, body: It takes 9 s., user: { login: user-1 }, labels: [{ name: bug }] }
    expect: { number: 7, title: Slow start, body: It takes 9 s., author: user-1, labels: [bug], assignees: [] }
  - name: a missing issue is an error
    args: { owner: org-1, repo: app, number: 999 }
    response: { status: 404, body: { message: Not Found } }
    error: http_error
  - name: a 403 that throttles is waited out
    args: { owner: org-1, repo: app, number: 7 }
    response:
      - { status: 403, headers: { Retry-After: "0" }, body: { message: You have exceeded a secondary rate limit. } }
      - { body: { number: 7 } }
    expect: { number: 7, labels: [], assignees: [] }
