# OpenAI's API, or any server that has its routes. Each tool's model is a variable.
base_url: ${OPENAI_BASE_URL:-https://api.openai.com/v1}
auth: { type: bearer, token: "${OPENAI_API_KEY}" }
timeout: 3m
