# A map under `pagination` changes the service's paging: search wraps its items, and counts them.
name: github_search_repositories
description: Search GitHub for repositories.
parameters:
  query: { type: string, required: true, description: "Words and qualifiers, such as: yaml parser language:go" }
  sort: { type: string, enum: [stars, forks, updated], description: Leave it out for the best match first }
  limit: { type: integer, default: 10, minimum: 1, maximum: 100, description: The most to return }
execution:
  url: /search/repositories
  params: { q: "{{query}}", sort: "{{sort}}" }
  pagination:
    items: '$map(items, function($item) { $merge([$item, { "incomplete_results": incomplete_results }]) })'
    total: total_count
output:
  transform: |
    {
      "repository": full_name, "description": description, "language": language, "stars": stargazers_count,
      "incomplete_results": incomplete_results ? true
    }
tests:
  - name: finds repositories
    args: { query: "yaml language:go", sort: stars }
    request: { url: /search/repositories, params: { q: "yaml language:go", sort: stars } }
    response:
      body:
        { total_count: 1, items: [{ full_name: org-1/yaml, description: null, language: Go, stargazers_count: 12 }] }
    expect:
      items: [{ repository: org-1/yaml, description: null, language: Go, stars: 12 }]
      total: 1
  - name: what it found before timing out is marked
    args: { query: yaml }
    response: { body: { total_count: 1, incomplete_results: true, items: [{ full_name: org-1/yaml }] } }
    expect: { items: [{ repository: org-1/yaml, incomplete_results: true }], total: 1 }
