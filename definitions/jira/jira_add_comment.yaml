# Each test chooses an execution by the variables that it sets. With none, it gets the first.
name: jira_add_comment
description: Comment on a Jira issue.
parameters:
  key: { type: string, required: true, description: An issue key such as OPS-12 }
  body: { type: string, required: true, description: "The comment, in Jira's wiki markup" }
execution:
  - &request
    method: POST
    url: /rest/api/2/issue/{{key}}/comment
    body: { body: "{{body}}" }
  - <<: *request
    auth: { type: bearer, token: "${JIRA_TOKEN}" }
output:
  transform: '{ "id": id }'
tests:
  - &comment
    name: Cloud
    args: { key: OPS-1, body: Fixed in 1.2. }
    request: { method: POST, url: /rest/api/2/issue/OPS-1/comment, body: { body: Fixed in 1.2. } }
    response: { status: 201, body: { id: "10100", body: Fixed in 1.2. } }
    expect: { id: "10100" }
  - <<: *comment
    name: self-hosted
    env: { JIRA_TOKEN: test-token }
  - <<: *comment
    name: a comment that was posted anonymously is still posted
    response: { status: 201, headers: { X-Seraph-LoginReason: AUTHENTICATED_FAILED }, body: { id: "10100" } }
