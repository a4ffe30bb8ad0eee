# A read that is sent as a POST. `read_only` says so, which also lets it be retried. Its paging goes in the body.
name: jira_search_jql
description: Find Jira issues with a JQL query, for filters beyond words, project and status.
read_only: true
parameters:
  jql:
    type: string
    required: true
    description: "It needs at least one condition, such as: assignee = currentUser() ORDER BY created DESC"
  limit: { type: integer, default: 20, minimum: 1, maximum: 100, description: The most to return }
execution:
  # Cloud
  - method: POST
    url: /rest/api/3/search/jql
    body: &body { jql: "{{jql}}", fields: [summary, status, assignee], maxResults: 50 }
    pagination:
      { type: cursor, in: body, items: issues, next: nextPageToken, param: nextPageToken, max_items: "{{limit}}" }
  # Self-hosted
  - method: POST
    url: /rest/api/2/search
    auth: { type: bearer, token: "${JIRA_TOKEN}" }
    body: *body
    pagination: { type: offset, in: body, items: issues, total: total, param: startAt, max_items: "{{limit}}" }
output:
  transform: |
    { "key": key, "summary": fields.summary, "status": fields.status.name, "assignee": fields.assignee.displayName }
tests:
  - name: Cloud takes the token in the body
    args: { jql: labels = urgent }
    request:
      - { method: POST, url: /rest/api/3/search/jql, body: { jql: labels = urgent, nextPageToken: null } }
      - { body: { jql: labels = urgent, nextPageToken: page-2 } }
    response:
      - body: { issues: [{ key: OPS-2, fields: { summary: Login is slow } }], nextPageToken: page-2 }
      - body: { issues: [], isLast: true }
    expect: { items: [{ key: OPS-2, summary: Login is slow }] }
  - name: self-hosted is tried again after a 503
    env: { JIRA_TOKEN: test-token }
    args: { jql: labels = urgent }
    request: { method: POST, url: /rest/api/2/search, body: { jql: labels = urgent, startAt: 0 } }
    response:
      - status: 503
      - body: { total: 1, issues: [{ key: OPS-2 }] }
    expect: { items: [{ key: OPS-2 }], total: 1 }
  - name: a locked account is not an empty result
    args: { jql: labels = urgent }
    response: { headers: { X-Seraph-LoginReason: AUTHENTICATION_DENIED }, body: { issues: [], isLast: true } }
    error: api_error
