# GitHub's REST API. Set GITHUB_TOKEN; for Enterprise Server, also GITHUB_API_URL=https://HOST/api/v3.
base_url: ${GITHUB_API_URL:-https://api.github.com}
toolset: github
auth: { type: bearer, token: "${GITHUB_TOKEN}" }
headers:
  Accept: application/vnd.github+json
  X-GitHub-Api-Version: "2022-11-28"
# GitHub throttles with a 403 as well as a 429, and its GraphQL API also with a 200. Any other 403 is about permissions.
retry:
  when: |
    $status = 403
      ? $exists($headers.`retry-after`) or $contains($lowercase(message & ""), "rate limit")
      : $exists(errors[type in ["RATE_LIMITED", "RATE_LIMIT"]]) and $not($exists(data.*[$ != null]))
  # As GitHub asks: Retry-After if it is there, else until a used-up limit is reset, else a minute.
  after: |
    $exists($headers.`retry-after`) or $status = 503 ? $headers.`retry-after`
      : $headers.`x-ratelimit-remaining` = "0" ? $headers.`x-ratelimit-reset`
      : 60
# Only for tools that state `pagination`. They follow the Link header until they have `limit` items.
pagination:
  type: link
  size: 50
  size_param: per_page
  max_items: "{{limit}}"
output:
  format: json # So that a sign-in page from a proxy is an error, not an empty result.
  # A search that times out gives a 200 with what it had found. If that is something, the search tools mark each item.
  error_when: incomplete_results = true and $count(items) = 0
  error_message: '"The search timed out, so there may be matches that it did not find. Narrow it, or try again."'
