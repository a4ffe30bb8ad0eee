# Some tokens get a 422 unless the query says which kind it wants, and one that says both finds nothing.
# So the tool adds a kind only if the query has none, and never "issue" beside a qualifier for pull requests.
name: github_search_issues
description: Search issues or pull requests across GitHub.
parameters:
  query: { type: string, required: true, description: "Words and qualifiers, such as: crash repo:OWNER/NAME is:open" }
  kind: { type: string, enum: [issue, pull-request], default: issue, description: Unless the query says which }
  sort: { type: string, enum: [created, updated, comments], description: Leave it out for the best match first }
  limit: { type: integer, default: 10, minimum: 1, maximum: 100, description: The most to return }
execution:
  url: /search/issues
  params:
    q:
      $expr: |
        (
          $qualifiers := $replace(query, /"[^"]*"/, "");
          $hasKind := $contains($qualifiers, /(^|\s|\()(is|type):(issue|pr|pull-request)\b/i);
          $isForPulls := $contains($qualifiers, /(^|\s|\()(-(is|type):issue\b|is:(merged|unmerged|draft|queued)\b)/i)
            or $contains($qualifiers, /(^|\s|\()(base|head|draft|merged|reviewed-by|review|(user-|team-)?review-requested):\S/i);
          $hasKind ? query : "is:" & ($isForPulls ? "pull-request" : kind) & " " & query
        )
    sort: "{{sort}}"
  pagination:
    items: '$map(items, function($item) { $merge([$item, { "incomplete_results": incomplete_results }]) })'
    total: total_count
output:
  transform: |
    {
      "repository": $substringAfter(repository_url, "/repos/"), "number": number, "title": title, "state": state,
      "incomplete_results": incomplete_results ? true
    }
tests:
  - name: finds issues
    args: { query: "crash org:org-1" }
    request: { url: /search/issues, params: { q: "is:issue crash org:org-1" } }
    response:
      body:
        total_count: 1
        incomplete_results: false
        items: [{ number: 8, title: Crash, state: open, repository_url: "https://api.github.com/repos/org-1/app" }]
    expect:
      items: [{ repository: org-1/app, number: 8, title: Crash, state: open }]
      total: 1
  - name: keeps the kind that the query states
    args: { query: "is:pr is:open crash" }
    request: { params: { q: "is:pr is:open crash" } }
    response: &nothing { body: { total_count: 0, incomplete_results: false, items: [] } }
    expect: { items: [], total: 0 }
  - name: only pull requests are merged
    args: { query: "crash is:merged" }
    request: { params: { q: "is:pull-request crash is:merged" } }
    response: *nothing
  - name: only pull requests are reviewed
    args: { query: "review-requested:user-1" }
    request: { params: { q: "is:pull-request review-requested:user-1" } }
    response: *nothing
  - name: a phrase or a longer word is no kind
    args: { query: '"why is:pr fails" is:private' }
    request: { params: { q: 'is:issue "why is:pr fails" is:private' } }
    response: *nothing
  - name: a search that timed out is not an empty one
    args: { query: crash }
    response: { body: { total_count: 0, incomplete_results: true, items: [] } }
    error: api_error
  - name: what it found before timing out is marked
    args: { query: crash }
    response: { body: { total_count: 1, incomplete_results: true, items: [{ number: 8 }] } }
    expect: { items: [{ number: 8, incomplete_results: true }], total: 1 }
