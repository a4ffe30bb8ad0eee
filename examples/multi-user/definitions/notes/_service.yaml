base_url: ${NOTES_URL}
auth:
  type: oauth2
  authorization_url: ${ISSUER_URL}/auth
  token_url: ${ISSUER_URL}/token
  client_id: notes-app
  scopes: [openid]
  user: "{{@context.visitor}}"
