# Resend's API. EMAIL_FROM must be at a domain that is verified there.
name: email_send
description: Send an email in plain text.
confirm: true
parameters:
  to: { type: array, items: { type: string, format: email }, minItems: 1, maxItems: 50, required: true }
  cc: { type: array, items: { type: string, format: email } }
  bcc: { type: array, items: { type: string, format: email } }
  subject: { type: string, required: true, pattern: "^[^\\r\\n]+$", description: One line }
  body: { type: string, required: true, minLength: 1 }
execution:
  method: POST
  url: ${RESEND_BASE_URL:-https://api.resend.com}/emails
  auth: { type: bearer, token: "${RESEND_API_KEY}" }
  body:
    from: ${EMAIL_FROM}
    to: "{{to}}"
    cc: "{{cc}}"
    bcc: "{{bcc}}"
    subject: "{{subject}}"
    text: "{{body}}"
output:
  format: json
  transform: '{ "id": id }'
tests:
  - name: sends to one address
    env: { EMAIL_FROM: agent@example.com }
    args: { to: team@example.com, subject: Report, body: All is well. }
    request:
      method: POST
      url: https://api.resend.com/emails
      headers: { Authorization: Bearer test-resend-api-key }
      body: { from: agent@example.com, to: [team@example.com], cc: null, subject: Report, text: All is well. }
    response: { body: { id: e1 } }
    expect: { id: e1 }
  - { name: needs an address, args: { to: team, subject: A, body: B }, error: invalid_arguments }
