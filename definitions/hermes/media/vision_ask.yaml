name: vision_ask
description: Ask a model about a picture that is given as a data URL.
internal: true
read_only: true
parameters:
  question: { type: string, required: true }
  picture: { type: string, required: true }
execution:
  method: POST
  url: /chat/completions
  body:
    model: ${OPENAI_VISION_MODEL:-gpt-5.4-mini}
    messages:
      - role: user
        content:
          - { type: text, text: "{{question}}" }
          - { type: image_url, image_url: { url: "{{picture}}" } }
output:
  format: json
  error_when: $not($exists(choices[0].message.content)) or $not(choices[0].message.content)
  error_message: 'choices[0].message.refusal ?: error.message ?: "The model gave no answer. " & choices[0].finish_reason'
  transform: '{ "answer": choices[0].message.content, "truncated": choices[0].finish_reason in ["length", "content_filter"] ? true }'
