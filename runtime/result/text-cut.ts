/** The first `length` code units, less half of a surrogate pair. */
function prefix(text: string, length: number): string {
  const last = text.charCodeAt(length - 1);
  return text.slice(0, last >= 0xd800 && last <= 0xdbff ? length - 1 : length);
}

export function cutText(text: string, length: number): string {
  return text.length <= length ? text : `${prefix(text, length - 1)}…`;
}

export const escapedLength = (text: string) => JSON.stringify(text).length - 2;

/** The last `length` code units, less half of a surrogate pair. */
function suffix(text: string, length: number): string {
  const start = text.length - length;
  const first = text.charCodeAt(start);
  return text.slice(first >= 0xdc00 && first <= 0xdfff ? start + 1 : start);
}

export function cutTextAtStart(text: string, length: number): string {
  return text.length <= length ? text : `…${suffix(text, length - 1)}`;
}

function longestFitting(part: typeof prefix, text: string, room: number, sizeOf: typeof escapedLength): string {
  let low = 0;
  let high = Math.max(0, Math.min(text.length, room));
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (sizeOf(part(text, middle)) <= room) low = middle;
    else high = middle - 1;
  }
  return part(text, low);
}

/** The longest start of `text` that takes at most `room` characters once escaped for JSON. */
export const prefixFittingJson = (text: string, room: number, sizeOf = escapedLength) =>
  longestFitting(prefix, text, room, sizeOf);

export const suffixFittingJson = (text: string, room: number, sizeOf = escapedLength) =>
  longestFitting(suffix, text, room, sizeOf);
