# Slack's Web API. Set SLACK_BOT_TOKEN; each tool's file names the scopes that the token needs.
base_url: ${SLACK_API_URL:-https://slack.com/api}
toolset: slack
auth: { type: bearer, token: "${SLACK_BOT_TOKEN}" }
# Slack reports a failure with a 200 and "ok": false. This makes that an error for every tool, on every page.
output:
  format: json
  error_when: ok = false
  error_message: |
    error
      & (needed ? " (the token needs " & needed & ")")
      & (response_metadata.messages ? ": " & $join(response_metadata.messages, "; "))
      & (error in ["internal_error", "fatal_error"] ? ". It may have been done all the same; look before repeating it.")
pagination:
  type: cursor
  next: response_metadata.next_cursor
  param: cursor
  size: 100
  size_param: limit
  max_items: "{{limit}}"
