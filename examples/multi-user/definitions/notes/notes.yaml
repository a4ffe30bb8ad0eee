name: list_notes
description: List the user's notes.
execution:
  url: /notes
---
name: delete_note
description: Delete one of the user's notes.
confirm: true
parameters:
  id: { type: integer, required: true }
execution:
  method: DELETE
  url: /notes/{{id}}
