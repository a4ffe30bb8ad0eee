# GPT Image models always answer with base64, and refuse `response_format`.
# For a server that answers with an address unless asked, set OPENAI_IMAGE_RESPONSE_FORMAT to b64_json.
name: image_generate
description: Make a picture from a description, and save it to a file.
parameters:
  prompt: { type: string, required: true, minLength: 1, maxLength: 32000, description: What the picture shows }
  path:
    type: string
    required: true
    pattern: \.(png|jpe?g|webp)$
    description: The file to write, ending in .png, .jpg or .webp
  size: { type: string, pattern: "^(auto|\\d+x\\d+)$", description: "Such as 1024x1024, 1536x1024 or 1024x1536" }
execution:
  method: POST
  url: /images/generations
  max_response_size: 64MB
  body:
    model: ${OPENAI_IMAGE_MODEL:-gpt-image-2.6-flare}
    prompt: "{{prompt}}"
    size: "{{size}}"
    # PNG is the default.
    output_format: { $expr: '$contains(path, /\.webp$/) ? "webp" : $contains(path, /\.jpe?g$/) ? "jpeg"' }
    response_format: ${OPENAI_IMAGE_RESPONSE_FORMAT:-}
output:
  format: json
  save_to: "{{path}}"
  save_base64: data[0].b64_json
tests:
  - name: saves the picture in the format of its name
    args: { prompt: A red dot, path: art/dot.jpg }
    request:
      url: https://api.openai.com/v1/images/generations
      body: { prompt: A red dot, output_format: jpeg, size: null, response_format: null }
    response: { body: { data: [{ b64_json: /9j/4AAQ }] } }
    expect: { path: art/dot.jpg, bytes: 6 }
  - name: an address is no picture
    args: { prompt: A red dot, path: dot.png }
    response: { body: { data: [{ url: "https://example.com/dot.png" }] } }
    error: invalid_response
