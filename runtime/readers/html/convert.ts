import Turndown from "turndown";

/** The little of the DOM that is used here. */
interface Element {
  nodeName: string;
  textContent: string | null;
  parentNode: Element | null;
  nextSibling: unknown;
  children: ArrayLike<Element>;
  getAttribute(name: string): string | null;
  hasAttribute(name: string): boolean;
}

const NOT_CONTENT = /^(?:SCRIPT|STYLE|NOSCRIPT|TEMPLATE|IFRAME|SVG|CANVAS|NAV|FOOTER|ASIDE|BUTTON|SELECT|DIALOG)$/i;

/** A link that still works away from the page; none for scripts and inline data. */
function absolute(reference: string | null, base: string): string | undefined {
  if (!reference || reference.startsWith("#") || !URL.canParse(reference, base)) return undefined;
  const { protocol, href } = new URL(reference, base);
  return /^(?:https?|mailto):$/.test(protocol) ? href.replaceAll("(", "%28").replaceAll(")", "%29") : undefined;
}

/** Whole runs are matched, as a search for the line break within a long one would take quadratic time. */
const onOneLine = (text: string) => text.trim().replace(/\s+/g, (run) => (run.includes("\n") ? " " : run));

function tableOf(row: Element): Element | null {
  let table = row.parentNode;
  while (table && table.nodeName !== "TABLE") table = table.parentNode;
  return table;
}

/** The number of each item of an ordered list, worked out for the whole list at once: a search for each is quadratic. */
function numberer(): (item: Element, list: Element) => number {
  const numbers = new Map<Element, number>();
  return (item, list) => {
    if (!numbers.has(item)) {
      const start = Number(list.getAttribute("start") || 1);
      for (const [at, child] of Array.from(list.children).entries()) numbers.set(child, start + at);
    }
    return numbers.get(item) as number;
  };
}

function listItem(content: string, item: Element, marker: string): string {
  const text = content.replace(/^\n+|(?<!\n)\n+$/g, "") + (content.endsWith("\n") ? "\n" : "");
  return marker + text.replaceAll("\n", `\n${" ".repeat(marker.length)}`) + (item.nextSibling ? "\n" : "");
}

/** A page's content as Markdown, without its scripts, styles and navigation. */
export function htmlToMarkdown(html: string, address: string): string {
  const converter = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced", bulletListMarker: "-" });
  const rule = (matches: RegExp | ((node: Element) => boolean), replace: (content: string, node: Element) => string) =>
    converter.addRule(String(matches), {
      filter: (node) =>
        matches instanceof RegExp
          ? matches.test((node as unknown as Element).nodeName)
          : matches(node as unknown as Element),
      replacement: (content, node) => replace(content, node as unknown as Element),
    });
  // The reader is a model, to which backslashes are noise; they would also hide a secret from redaction.
  converter.escape = (text) => text;
  const hasHeading = /<h1[\s>]/i.test(html);
  rule(/^TITLE$/, (title) => (hasHeading ? "" : `\n\n# ${title}\n\n`));
  rule(/^A$/, (text, link) => {
    const target = absolute(link.getAttribute("href"), address);
    return target && text.trim() ? `[${onOneLine(text)}](${target})` : text;
  });
  rule(/^IMG$/, (_, image) => {
    const [description, target] = [image.getAttribute("alt")?.trim(), absolute(image.getAttribute("src"), address)];
    return description && target ? `![${description}](${target})` : (description ?? "");
  });
  rule(/^PRE$/, (_, block) => `\n\n\`\`\`\n${block.textContent?.replace(/\n$/, "")}\n\`\`\`\n\n`);
  const numberOf = numberer();
  rule(
    (node) => node.nodeName === "LI" && node.parentNode?.nodeName === "OL",
    (content, item) => listItem(content, item, `${numberOf(item, item.parentNode as Element)}.  `),
  );
  rule(/^T[HD]$/, (cell) => ` ${onOneLine(cell).replaceAll("|", "\\|")} |`);
  const begun = new Set<Element | null>();
  rule(/^TR$/, (cells, row) => {
    const isFirst = !begun.has(tableOf(row));
    begun.add(tableOf(row));
    return `\n|${cells}${isFirst ? `\n|${" --- |".repeat(row.children.length)}` : ""}`;
  });
  rule(/^T(?:HEAD|BODY|FOOT)$/, (rows) => rows);
  rule(
    (node) => NOT_CONTENT.test(node.nodeName) || node.hasAttribute("hidden"),
    () => "",
  );
  return converter.turndown(html);
}
