import { counted } from "../../runtime/core/quantities.js";
import type { Paint } from "../diagnostics/render.js";
import { GROUPS, type Group } from "./basis/finding.js";
import { QUOTED, quote, visible } from "./basis/wording.js";
import type { Change } from "./changes.js";

/** GitHub refuses a comment of more than 65,536 characters. */
const MARKDOWN_BYTES = 60_000;
const TITLES: Record<Group, string> = { breaking: "Breaking", authority: "Authority", other: "Other" };
const STYLES = { breaking: "error", authority: "warning", other: "strong" } as const;

const sectionsOf = (changes: readonly Change[]) =>
  GROUPS.map((group) => ({ group, items: changes.filter((change) => change.group === group) })).filter(
    ({ items }) => items.length > 0,
  );

export function summary(changes: readonly Change[], revision: string): string {
  const counts = sectionsOf(changes).map(({ group, items }) => `${items.length.toLocaleString("en-US")} ${group}`);
  return counts.length > 0
    ? `Changes since ${quote(revision)}: ${counts.join(", ")}.`
    : `No changes since ${quote(revision)}.`;
}

export function renderText(changes: readonly Change[], paint: Paint): string[] {
  return sectionsOf(changes).flatMap(({ group, items }) => [
    paint(STYLES[group], TITLES[group]),
    ...items.map(
      ({ message, file, line }) =>
        `  ${message}${file ? `\n    ${paint("faint", `at ${visible(file)}:${line}`)}` : ""}`,
    ),
    "",
  ]);
}

/** Workflow commands, which GitHub shows as annotations. */
export function renderGithub(changes: readonly Change[], failing: readonly Group[]): string[] {
  return changes.map(({ group, message, file, line }) => {
    const level = failing.includes(group) ? "error" : group === "other" ? "notice" : "warning";
    const place = file ? `file=${visible(file).replace(/[%:,]/g, encodeURIComponent)},line=${line},` : "";
    return `::${level} ${place}title=${group}::${message.replaceAll("%", "%25")}`;
  });
}

/** Only within code does GitHub make no link, mention or emoji of a text. */
function codeSpan(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, { length }) => Math.max(most, length), 0);
  const fence = "`".repeat(longest + 1);
  const padding = /^$|^[` ]|[` ]$/.test(text) ? " " : "";
  return `${fence}${padding}${text}${padding}${fence}`;
}

function markdownOf(sentence: string): string {
  return sentence
    .split(QUOTED)
    .map((part, index) =>
      index % 2 === 1
        ? codeSpan(part.slice(1, -1).replace(/\\(["\\])/g, "$1"))
        : part.replace(/[\\`*_[\]<>&~|@#$]/g, "\\$&"),
    )
    .join("");
}

export function renderMarkdown(changes: readonly Change[], revision: string): string[] {
  const sections = sectionsOf(changes).map(({ group, items }) => {
    const lines = items.map(
      ({ message, file, line }) =>
        `- ${markdownOf(message)}${file ? ` (${codeSpan(`${visible(file)}:${line}`)})` : ""}`,
    );
    return { group, lines, bytes: Buffer.byteLength(lines.join("\n")) };
  });
  // Each group has an equal share of what the smaller ones leave, so that none can push another out.
  let left = MARKDOWN_BYTES;
  for (const [index, section] of sections.toSorted((a, b) => a.bytes - b.bytes).entries()) {
    const share = left / (sections.length - index);
    let used = 0;
    const kept = section.lines.filter((line) => {
      const size = Buffer.byteLength(line) + 1;
      if (used + size > share) return false;
      used += size;
      return true;
    });
    const cut = section.lines.length - kept.length;
    section.lines =
      cut === 0
        ? kept
        : [...kept, `- **${counted(cut, "more change")} did not fit.** \`hermes-compile diff\` prints them all.`];
    left -= used;
  }
  return [
    markdownOf(summary(changes, revision)),
    ...sections.flatMap(({ group, lines }) => ["", `### ${TITLES[group]}`, "", ...lines]),
  ];
}
