name: vision_analyze
description: Ask a question about a picture in a PNG, JPEG, GIF or WebP file.
parameters:
  path: { type: string, required: true, description: "The picture, relative to the working directory" }
  question: { type: string, default: Describe this picture. }
execution:
  type: steps
  steps:
    - { id: picture, tool: vision_read_picture, args: { path: "{{path}}" } }
    - { id: answer, tool: vision_ask, args: { question: "{{question}}", picture: "{{steps.picture}}" } }
tests:
  - name: sends the picture with its type
    files: { a.gif: GIF89a }
    args: { path: a.gif, question: What is it? }
    request:
      url: https://api.openai.com/v1/chat/completions
      body:
        messages:
          - role: user
            content:
              - { type: text, text: What is it? }
              - { type: image_url, image_url: { url: "data:image/gif;base64,R0lGODlh" } }
    response: { body: { choices: [{ message: { content: A dot. }, finish_reason: stop }] } }
    expect: { answer: A dot. }
  - name: sends no other file
    files: { a.png: notes }
    args: { path: a.png }
    error: api_error
  - name: a refusal is no answer
    files: { a.gif: GIF89a }
    args: { path: a.gif }
    response: { body: { choices: [{ message: { content: null, refusal: Not this one. } }] } }
    error: api_error
