# A JSON body. A value that is exactly one placeholder keeps its type, and is left out when the argument is absent.
name: github_create_issue
description: Open a new issue in a GitHub repository.
parameters:
  owner: { type: string, required: true, description: The user or organization }
  repo: { type: string, required: true, description: "The repository's name, without its owner" }
  title: { type: string, required: true }
  body: { type: string, description: "The text, in Markdown" }
  labels: { type: array, items: { type: string } }
  assignees: { type: array, items: { type: string }, maxItems: 10, description: Logins }
execution:
  method: POST
  url: /repos/{{owner}}/{{repo}}/issues
  body: { title: "{{title}}", body: "{{body}}", labels: "{{labels}}", assignees: "{{assignees}}" }
output:
  # Without push access GitHub drops labels and assignees and still succeeds, so the result says which were set.
  transform: |
    {
      "number": number, "url": html_url,
      "labels": $args.labels ? [labels.name], "assignees": $args.assignees ? [assignees.login]
    }
tests:
  - name: sends only what was given
    args: { owner: org-1, repo: app, title: 'Crash on "Save"', labels: [bug] }
    request:
      method: POST
      url: /repos/org-1/app/issues
      body: { title: 'Crash on "Save"', labels: [bug], body: null } # null: not sent
    response:
      status: 201
      body: { number: 8, html_url: "https://github.com/org-1/app/issues/8", labels: [{ name: bug }] }
    expect: { number: 8, url: "https://github.com/org-1/app/issues/8", labels: [bug] }
  - name: shows that an assignee was dropped
    args: { owner: org-1, repo: app, title: Crash, assignees: [user-1] }
    response: { status: 201, body: { number: 9, labels: [], assignees: [] } }
    expect: { number: 9, assignees: [] }
  - name: needs a title
    args: { owner: org-1, repo: app }
    error: invalid_arguments
