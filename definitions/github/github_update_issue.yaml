# A partial update: absent arguments are not sent, while "" and [] are, and clear their field.
name: github_update_issue
description: Edit, close or reopen a GitHub issue. Fields that are left out stay as they are.
parameters:
  owner: { type: string, required: true, description: The user or organization }
  repo: { type: string, required: true, description: "The repository's name, without its owner" }
  number: { type: integer, required: true, minimum: 1, description: The issue's number }
  title: { type: string }
  body: { type: string, description: "The new text, in Markdown" }
  state: { type: string, enum: [open, closed] }
  state_reason: { type: string, enum: [completed, not_planned, reopened], description: Only with a change of state }
  labels: { type: array, items: { type: string }, description: Replaces all labels }
  assignees: { type: array, items: { type: string }, maxItems: 10, description: Logins. Replaces all assignees }
execution:
  method: PATCH
  url: /repos/{{owner}}/{{repo}}/issues/{{number}}
  body:
    title: "{{title}}"
    body: "{{body}}"
    state: "{{state}}"
    state_reason: "{{state_reason}}"
    labels: "{{labels}}"
    assignees: "{{assignees}}"
output:
  transform: |
    {
      "number": number, "title": title, "state": state, "labels": [labels.name],
      "assignees": $exists($args.assignees) ? [assignees.login]
    }
tests:
  - name: closes an issue and clears its labels
    args: { owner: org-1, repo: app, number: 7, state: closed, labels: [] }
    request: { method: PATCH, url: /repos/org-1/app/issues/7, body: { state: closed, labels: [], title: null } }
    response: { body: { number: 7, title: Slow start, state: closed, labels: [] } }
    expect: { number: 7, title: Slow start, state: closed, labels: [] }
  - name: shows that an assignee was dropped
    args: { owner: org-1, repo: app, number: 7, assignees: [user-1, user-2] }
    response: { body: { number: 7, labels: [], assignees: [{ login: user-1 }] } }
    expect: { number: 7, labels: [], assignees: [user-1] }
