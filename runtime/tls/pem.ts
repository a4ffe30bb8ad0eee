// PEM as it arrives from files, .env files and YAML: with any line ends, with `\n` spelled out, or folded to one line.

export interface PemBlock {
  label: string;
  /** Base64, with no line breaks. */
  body: string;
  isEncrypted: boolean;
}

export const isPem = (text: string) => text.includes("-----BEGIN ");

/** Undefined if a block has no end, since a bundle that was cut short must not pass for a whole one. */
export function blocksIn(text: string): PemBlock[] | undefined {
  const blocks: PemBlock[] = [];
  for (const piece of text
    .replace(/\\+[rn]/g, "\n")
    .split("-----BEGIN ")
    .slice(1)) {
    const [label = "", content = "", end] = piece.split("-----");
    if (end !== `END ${label}`) return undefined;
    const isEncrypted = label.startsWith("ENCRYPTED") || content.includes("Proc-Type:");
    blocks.push({ label, body: content.replace(/\s/g, ""), isEncrypted });
  }
  return blocks;
}

export const linesOf = ({ body }: PemBlock): string[] => body.match(/.{1,64}/g) ?? [];

export const pemOf = (block: PemBlock) =>
  `-----BEGIN ${block.label}-----\n${linesOf(block).join("\n")}\n-----END ${block.label}-----\n`;
