/** `$base64text()`: JSONata's own `$base64decode` reads Latin-1, which garbles most real text. */
export function base64Text(encoded: string | undefined): string | undefined {
  return encoded === undefined ? undefined : Buffer.from(encoded, "base64").toString("utf8");
}
