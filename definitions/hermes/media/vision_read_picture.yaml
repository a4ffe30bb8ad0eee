name: vision_read_picture
description: Read a picture as a data URL.
internal: true
parameters:
  path: { type: string, required: true }
execution: { type: file, op: parse, path: "{{path}}" }
output:
  format: binary
  # The first bytes tell the type, whatever the file is called.
  error_when: $not($contains($substring(base64 & "", 0, 16), /^(iVBORw0KGg|\/9j\/|R0lGOD|UklGR.{6}XRUJQ)/))
  error_message: $args.path & " is not a PNG, JPEG, GIF or WebP picture."
  transform: |
    "data:image/" & $lookup({ "i": "png", "/": "jpeg", "R": "gif", "U": "webp" }, $substring(base64, 0, 1)) & ";base64," & base64
