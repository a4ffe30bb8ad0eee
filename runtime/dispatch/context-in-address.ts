// An argument that is a whole address, or several segments of one, is not encoded. So what the context put into it is checked.
import { ToolFailure } from "../core/failure.js";
import type { Template } from "../plan/project.js";
import { isOneName, type Piece, piecesOfPlaceholder } from "../templates/pieces.js";
import { type RenderInput, walkTemplate } from "../templates/template.js";

/** As the parser of a whole address reads it. */
const asParsed = (text: string) => text.replace(/[\t\r\n]| +$/g, "").replace(/%2e/gi, ".");

function checkPieces(pieces: readonly Piece[], isWhole: boolean): void {
  let before = "";
  for (const { text, from, name } of pieces) {
    if (isWhole && /[?#]/.test(before)) return;
    const fits = isWhole ? before === "" || (isOneName(asParsed(text)) && !/[?#]/.test(text)) : isOneName(text);
    if (from === "context" && !fits)
      throw new ToolFailure("unavailable", `The context's "${name}" must be one name, as it is part of an address.`);
    before += text;
    const path = asParsed(before).replace(/[?#].*/s, "");
    if (isWhole && from === "argument" && /[/\\]\.\.(?:[/\\]|$)/.test(path))
      throw new ToolFailure("blocked", "The address is refused: it leads out of the place that this tool keeps to.");
  }
}

export function checkContextInAddress(url: Template, input: RenderInput): void {
  walkTemplate(
    url,
    { ...input, problems: [] },
    {
      literal() {},
      variable() {},
      argument(value, part, path) {
        const isWhole = part.at === "whole";
        if (!isWhole && !("helper" in part.put && part.put.helper === "segments")) return;
        const pieces = piecesOfPlaceholder(value, part, path, input);
        if (pieces.length > 1) checkPieces(pieces, isWhole);
      },
    },
  );
}
