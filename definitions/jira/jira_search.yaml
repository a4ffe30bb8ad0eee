# Two executions with different paths and paging. The text after ~ has a syntax of its own, so the
# words are escaped twice: for that syntax, and then as a JQL string.
name: jira_search
description: Search Jira issues by words in their text, most recently updated first.
parameters:
  query: { type: string, required: true, description: Words to look for. Operators and wildcards are plain text }
  project: { type: string, description: A project key such as OPS }
  status: { type: string, description: A status name such as In Progress }
  limit: { type: integer, default: 20, minimum: 1, maximum: 100, description: The most to return }
execution:
  # Cloud
  - url: /rest/api/3/search/jql
    params: &params
      jql:
        $expr: |
          (
            $quote := function($text) { '"' & $replace($text, /[\\"]/, "\\$0") & '"' };
            $words := $replace($trim(query), /[-+&|!(){}\[\]^\\"~*?:\/]/, "\\$0");
            $words := $replace($words, /\b(AND|OR|NOT)\b/, function($operator) { $lowercase($operator.match) });
            "text ~ " & $quote($words)
              & (project ? " AND project = " & $quote(project))
              & (status ? " AND status = " & $quote(status))
              & " ORDER BY updated DESC"
          )
      fields: summary,status,assignee # Without this, Cloud gives only ids.
      maxResults: 50
    pagination: { type: cursor, items: issues, next: nextPageToken, param: nextPageToken, max_items: "{{limit}}" }
  # Self-hosted
  - url: /rest/api/2/search
    auth: { type: bearer, token: "${JIRA_TOKEN}" }
    params: *params
    pagination: { type: offset, items: issues, total: total, param: startAt, max_items: "{{limit}}" }
output:
  transform: |
    { "key": key, "summary": fields.summary, "status": fields.status.name, "assignee": fields.assignee.displayName }
tests:
  - name: Cloud pages by token
    args: { query: login, project: OPS, status: To Do }
    request:
      - url: ${JIRA_URL}/rest/api/3/search/jql
        params: { jql: 'text ~ "login" AND project = "OPS" AND status = "To Do" ORDER BY updated DESC' }
      - params: { nextPageToken: page-2 }
    response:
      - body:
          issues: [{ key: OPS-2, fields: { summary: Login is slow, status: { name: To Do }, assignee: null } }]
          nextPageToken: page-2
      - body:
          issues: [{ key: OPS-1, fields: { summary: Login fails, assignee: { displayName: user-1 } } }]
          isLast: true
    expect:
      items:
        - { key: OPS-2, summary: Login is slow, status: To Do }
        - { key: OPS-1, summary: Login fails, assignee: user-1 }
  - name: self-hosted pages by offset
    env: { JIRA_TOKEN: test-token }
    args: { query: login }
    request:
      - { url: /rest/api/2/search, params: { startAt: 0 }, headers: { Authorization: Bearer test-token } }
      - { params: { startAt: 1 } }
    response:
      - body: { total: 2, issues: [{ key: OPS-2 }] }
      - body: { total: 2, issues: [{ key: OPS-1 }] }
    expect: { items: [{ key: OPS-2 }, { key: OPS-1 }], total: 2 }
  - name: a quote stays inside the search text
    args: { query: 'a" OR project = "HR' }
    request:
      params: { jql: 'text ~ "a\\\" or project = \\\"HR" ORDER BY updated DESC' }
    response: { body: { issues: [], isLast: true } }
    expect: { items: [] }
  - name: brackets, minus signs and backslashes are words too
    args: { query: "[ui] -1 C:\\tmp\nNOT found?", status: 'On "Hold"' }
    request:
      params:
        jql: 'text ~ "\\[ui\\] \\-1 C\\:\\\\tmp not found\\?" AND status = "On \"Hold\"" ORDER BY updated DESC'
    response: { headers: { X-Seraph-LoginReason: OK }, body: { issues: [], isLast: true } }
    expect: { items: [] }
  - name: an expired token is not an empty result
    args: { query: login }
    response: { headers: { X-Seraph-LoginReason: AUTHENTICATED_FAILED }, body: { issues: [], isLast: true } }
    error: api_error
