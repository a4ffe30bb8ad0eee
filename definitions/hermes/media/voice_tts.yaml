name: voice_tts
description: Speak a text, and save the sound to a file.
parameters:
  text: { type: string, required: true, minLength: 1, maxLength: 4096 }
  path:
    type: string
    required: true
    pattern: \.(mp3|opus|aac|flac|wav)$
    description: The file to write, ending in .mp3, .opus, .aac, .flac or .wav
  voice: { type: string, default: alloy, description: "Such as alloy, coral, nova or onyx" }
  speed: { type: number, minimum: 0.25, maximum: 4, description: 1 is normal }
execution:
  method: POST
  url: /audio/speech
  body:
    model: ${OPENAI_TTS_MODEL:-gpt-4o-mini-tts}
    input: "{{text}}"
    voice: "{{voice}}"
    speed: "{{speed}}"
    response_format: { $expr: '$split(path, ".")[-1]' }
output:
  save_to: "{{path}}"
  error_when: $contains($headers.`content-type` & "", /json|^text\//)
tests:
  - name: saves the sound in the format of its name
    args: { text: Hello, path: hello.wav }
    request:
      url: https://api.openai.com/v1/audio/speech
      body: { input: Hello, voice: alloy, response_format: wav, speed: null }
    response: { headers: { Content-Type: audio/wav }, body: RIFF }
    expect: { path: hello.wav, bytes: 4, mime_type: audio/wav }
  - name: saves no message as sound
    args: { text: Hello, path: hello.mp3 }
    response: { body: { error: { message: No such voice } } }
    error: api_error
