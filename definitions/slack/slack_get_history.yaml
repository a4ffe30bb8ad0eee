# A timestamp is also a message's id, so it stays text. Scopes: channels:history, groups:history for private channels.
name: slack_get_history
description: Read the messages of a Slack channel, newest first. Replies in threads are counted, not shown.
parameters:
  channel: { type: string, required: true, description: "A channel's id, such as C0123456789; not its name" }
  oldest: { type: string, description: "Only messages after this Unix time, such as 1700000000" }
  latest: { type: string, description: Only messages before this Unix time }
  limit: { type: integer, default: 15, minimum: 1, maximum: 100, description: The most to return }
execution:
  url: /conversations.history
  params: { channel: "{{channel}}", oldest: "{{oldest}}", latest: "{{latest}}" }
  pagination: { items: messages }
output:
  # A message may say all it has in blocks, attachments or files. Its rich_text blocks only repeat its text.
  transform: |
    (
      $lines := function($parts) { ($texts := $parts[$type($) = "string" and $ != ""]; $texts ? $join($texts, "\n")) };
      {
        "ts": ts, "user": user ? user : bot_id, "text": text, "replies": reply_count,
        "blocks": $lines((text ? blocks[type != "rich_text"] : blocks).**.text),
        "attachments": attachments ? [attachments.(
          $said := $lines([pretext, title, text, fields.(title & ": " & value), blocks.**.text]);
          $said ? $said : $lines([fallback, image_url])
        )],
        "files": files ? [files.{ "id": id, "name": name, "type": mimetype, "url": permalink }]
      }
    )
tests:
  - name: reads messages of people and bots
    args: { channel: C001, oldest: "1700000000.000100" }
    request: { url: /conversations.history, params: { channel: C001, oldest: "1700000000.000100" } }
    response:
      body:
        ok: true
        messages:
          - { ts: "1700000002.000200", user: U001, text: Is it out?, reply_count: 2 }
          - { ts: "1700000001.000100", bot_id: B001, text: Build passed }
    expect:
      items:
        - { ts: "1700000002.000200", user: U001, text: Is it out?, replies: 2 }
        - { ts: "1700000001.000100", user: B001, text: Build passed }
  - name: reads messages that have no text of their own
    args: { channel: C001 }
    response:
      body:
        ok: true
        messages:
          - ts: "4"
            text: ""
            attachments:
              - { title: Disk full, text: On db-1, fields: [{ title: Used, value: 98% }], fallback: Alert }
              - { fallback: A graph }
          - { ts: "3", text: "", files: [{ id: F001, name: plan.pdf, mimetype: application/pdf }] }
          - ts: "2"
            text: Deploy
            blocks:
              - { type: section, text: { type: mrkdwn, text: v2 is live }, fields: [{ type: mrkdwn, text: In 4 min }] }
          - { ts: "1", text: Hi, blocks: [{ type: rich_text, elements: [{ elements: [{ type: text, text: Hi }] }] }] }
    expect:
      items:
        - { ts: "4", text: "", attachments: ["Disk full\nOn db-1\nUsed: 98%", A graph] }
        - { ts: "3", text: "", files: [{ id: F001, name: plan.pdf, type: application/pdf }] }
        - { ts: "2", text: Deploy, blocks: "v2 is live\nIn 4 min" }
        - { ts: "1", text: Hi }
