# One tool, two providers: the first whose variable is set is used, and each shapes its reply the same way.
name: web_search
description: Search the web for pages, with a title, address and snippet for each.
parameters:
  query: { type: string, required: true, description: What to look for }
  recency: { type: string, enum: [day, month, year], description: Only pages from the last such period }
  limit: { type: integer, default: 5, minimum: 1, maximum: 20, description: The most to return }
execution:
  # SearXNG. It answers 403 unless search.formats in its settings.yml lists json.
  - url: ${SEARXNG_URL}/search
    params: { q: "{{query}}", format: json, time_range: "{{recency}}" }
    # Its limiter refuses a request that does not accept HTML, or that has no Accept-Language.
    headers: { Accept: "application/json, text/html;q=0.1", Accept-Language: "*" }
    output:
      # Engines that were blocked or timed out leave a 200 with no results.
      error_when: $count(results) = 0 and $count(unresponsive_engines) > 0
      error_message: |
        "No results, and these engines did not answer: "
          & $join($map(unresponsive_engines, function($engine) { $join($engine, ": ") }), "; ")
      # It takes no count, so the transform cuts the list.
      transform: 'results[[0..$args.limit - 1]].{ "title": title, "url": url, "snippet": content }'
  # Brave
  - url: https://api.search.brave.com/res/v1/web/search
    auth: { type: api_key, name: X-Subscription-Token, value: "${BRAVE_SEARCH_API_KEY}" }
    headers: { Accept: application/json }
    params:
      q: "{{query}}"
      count: "{{limit}}"
      freshness: { $expr: 'recency ? $lookup({ "day": "pd", "month": "pm", "year": "py" }, recency)' }
      text_decorations: false
    output:
      transform: 'web.results.{ "title": title, "url": url, "snippet": description }'
output:
  format: json
  list: true
tests:
  - name: SearXNG
    args: { query: yaml anchors, limit: 1 }
    request:
      url: ${SEARXNG_URL}/search
      params: { q: yaml anchors, format: json }
      headers: { Accept: "application/json, text/html;q=0.1", Accept-Language: "*" }
    response:
      body:
        unresponsive_engines: [[engine-1, timeout]]
        results:
          - { title: Anchors, url: "https://example.com/anchors", content: Reuse a node. }
          - { title: Aliases, url: "https://example.com/aliases", content: Point to one. }
    expect: [{ title: Anchors, url: "https://example.com/anchors", snippet: Reuse a node. }]
  - name: SearXNG finds nothing
    args: { query: qzxv }
    response: { body: { results: [], unresponsive_engines: [] } }
    expect: []
  - name: SearXNG could not search
    args: { query: yaml anchors }
    response: { body: { results: [], unresponsive_engines: [[engine-1, CAPTCHA]] } }
    error: api_error
  - name: Brave
    env: { BRAVE_SEARCH_API_KEY: test-key }
    args: { query: yaml anchors, recency: month }
    request:
      url: https://api.search.brave.com/res/v1/web/search
      params: { q: yaml anchors, count: 5, freshness: pm }
      headers: { X-Subscription-Token: test-key }
    response:
      body: { web: { results: [{ title: Anchors, url: "https://example.com/anchors", description: Reuse a node. }] } }
    expect: [{ title: Anchors, url: "https://example.com/anchors", snippet: Reuse a node. }]
  - name: Brave finds nothing
    env: { BRAVE_SEARCH_API_KEY: test-key }
    args: { query: qzxv }
    request: { params: { freshness: null } }
    response: { body: { type: search } }
    expect: []
