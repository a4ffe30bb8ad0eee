# Jira Cloud:  set JIRA_URL, JIRA_EMAIL and JIRA_API_TOKEN.
# Self-hosted: set JIRA_URL and JIRA_TOKEN, a personal access token.
#
# Each tool lists two executions, and the first whose variables are set is used. The first inherits Cloud's
# credentials from here; the second replaces them. Version 2 of the API is on both, and takes text as a plain string.
base_url: ${JIRA_URL}
toolset: jira
auth: { type: basic, username: "${JIRA_EMAIL}", password: "${JIRA_API_TOKEN}" }
headers:
  Accept: application/json
output:
  format: json # So that a sign-in page from a proxy is an error, not an empty result.
  # With an expired token Jira answers as to an anonymous user: a 200 with no issues. Only this header tells.
  # A write that went through has another status, and stays a success.
  error_when: $status = 200 and $contains($headers.`x-seraph-loginreason`, /AUTHENTICATED_FAILED|AUTHENTICATION_DENIED/)
  error_message: '"Jira refused the credentials (" & $headers.`x-seraph-loginreason` & "). The token may have expired."'
