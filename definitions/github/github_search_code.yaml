# A tool's own settings win over the service's: this one asks for another media type, and has its own rate limit.
name: github_search_code
description: Search the code in GitHub repositories, on their default branches.
parameters:
  query: { type: string, required: true, description: "Words and qualifiers, such as: openMenu repo:OWNER/NAME" }
  limit: { type: integer, default: 10, minimum: 1, maximum: 100, description: The most to return }
execution:
  url: /search/code
  params: { q: "{{query}}" }
  headers: { Accept: application/vnd.github.text-match+json }
  rate_limit: { per_minute: 10 }
  pagination:
    items: '$map(items, function($item) { $merge([$item, { "incomplete_results": incomplete_results }]) })'
    total: total_count
output:
  transform: |
    {
      "repository": repository.full_name, "path": path, "matches": [text_matches.fragment],
      "incomplete_results": incomplete_results ? true
    }
tests:
  - name: shows the matching text
    args: { query: "openMenu repo:org-1/app" }
    request:
      url: /search/code
      params: { q: "openMenu repo:org-1/app" }
      headers: { Accept: application/vnd.github.text-match+json }
    response:
      body:
        total_count: 1
        items: [{ path: src/menu.js, repository: { full_name: org-1/app }, text_matches: [{ fragment: openMenu() }] }]
    expect:
      items: [{ repository: org-1/app, path: src/menu.js, matches: [openMenu()] }]
      total: 1
  - name: what it found before timing out is marked
    args: { query: openMenu }
    response: { body: { total_count: 1, incomplete_results: true, items: [{ path: a.js }] } }
    expect: { items: [{ path: a.js, matches: [], incomplete_results: true }], total: 1 }
