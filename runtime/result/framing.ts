// Defuses text that a model could take for the frame of its conversation, and leaves other angle brackets alone.

const MARKERS = new RegExp(
  [
    "<[|｜][^<>]{0,64}[|｜]>",
    "</?(?:bos|eos|start_of_turn|end_of_turn)>",
    "<</?SYS>>",
    String.raw`\[/?(?:INST|SYSTEM_PROMPT|AVAILABLE_TOOLS|TOOL_CALLS|TOOL_RESULTS)\]`,
    "`{3,}|~{3,}",
    // Invisible characters can split a tag for us and not for the model; control characters can steer a terminal.
    String.raw`[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff]|\udb40[\udc00-\udc7f]`,
  ].join("|"),
  "gi",
);
/** A `]]>` that ends no section is most likely code. */
const CDATA_SECTION = /<!\[CDATA\[([\s\S]*?)(?:\]\]>|$)/gi;
const TAG = /<\s*(?:(\/)\s*)?(?:\w{1,20}:)?([a-z][\w-]{0,30})((?:[\s=][^<>]*)?\/?)>/gi;

/** Names that little else than a conversation uses. */
const FRAME_NAME =
  /^(?:system(?:[_-]\w+)?|assistant|s|(?:tool|function)s?[_-]?(?:call|response|result|use|output)s?)$/i;
/** Names that start a turn, and are also everyday words. */
const SPEAKER_NAME = /^(?:user|human|developer|model|think|thinking)$/i;
/** Names that a tool's result or call may stand in, and that any XML may have. */
const WRAPPER_NAME = /^(?:result|response|output|input|invoke|parameter|tools?|functions?)$/i;
const CALL = /^(?:invoke\s+name\s*=|(?:function|parameter|tool)=)/i;

interface Tag {
  written: string;
  name: string;
  attributes: string;
  before: string;
  after: string;
  /** The text has a closing tag of this name. */
  isClosed: boolean;
}

/** Keeps the words, in brackets that mean nothing to a model. */
const softened = ({ written }: Tag) => `‹${written.slice(1, -1)}›`;

/** As in `List<System>` and `Promise<ToolResult>`. */
function isTypeArgument({ written, before, after, isClosed }: Tag): boolean {
  return !isClosed && /\w$/.test(before) && /^<[A-Z](?:[a-z][A-Za-z]*)?>$/.test(written) && !/^\w/.test(after);
}

/** As in `/users/<user>/keys` and `ssh <user>@host`: it stands within a line, and nothing is said in its name. */
function isPlaceholder({ before, after, isClosed }: Tag): boolean {
  const startsLine = /(?:^|\n|\\n)[ \t]*$/.test(before);
  const startsSentence = /[.:!?>] +$/.test(before) && /^\s+\p{L}/u.test(after);
  return !isClosed && !startsLine && !startsSentence && !/^[\p{L}\p{N}]/u.test(after);
}

/** As in `<system>ERP</system>` and `<system id="7"/>`, where the name says what the value is. */
function labelsValue({ attributes, after, isClosed }: Tag): boolean {
  const hasAttribute = attributes.includes("=");
  return isClosed ? hasAttribute || !after.startsWith("</") : hasAttribute && attributes.endsWith("/");
}

function openingTag(tag: Tag): string {
  const { written, name, attributes, before, after } = tag;
  if (isTypeArgument(tag)) return written;
  if (FRAME_NAME.test(name))
    return labelsValue(tag) || (isPlaceholder(tag) && !attributes && /[\s/='"`([]$/.test(before)) ? softened(tag) : "";
  const splitsTag = SPEAKER_NAME.test(name) && /<[\w/]*$/.test(before) && /^\w/.test(after);
  if (splitsTag || CALL.test(name + attributes)) return "";
  return SPEAKER_NAME.test(name) && !attributes.endsWith("/") && !isPlaceholder(tag) ? softened(tag) : written;
}

function withTagsDefused(text: string): string {
  const closed = new Set([...text.matchAll(TAG)].map(([, slash, name]) => slash && name?.toLowerCase()));
  const open = new Map<string, number>();
  return text.replace(TAG, (written, slash: string | undefined, spelling: string, attributes: string, at: number) => {
    const name = spelling.toLowerCase();
    const end = at + written.length;
    const [before, after] = [text.slice(Math.max(0, at - 16), at), text.slice(end, end + 16)];
    const tag = { written, name, attributes, before, after, isClosed: closed.has(name) };
    const depth = open.get(name) ?? 0;
    if (!slash) {
      const shown = openingTag(tag);
      if (shown !== "" && !attributes.endsWith("/")) open.set(name, depth + 1);
      return shown;
    }
    if (SPEAKER_NAME.test(name)) return softened(tag);
    open.set(name, Math.max(0, depth - 1));
    if (FRAME_NAME.test(name)) return depth > 0 ? softened(tag) : "";
    // A wrapper that closes without having opened would close the one around the message.
    return WRAPPER_NAME.test(name) && depth === 0 ? "" : written;
  });
}

export function withoutFraming(text: string): string {
  // Removing one piece can join the halves of another, as in "<sys<system>tem>".
  for (let current = text; ; ) {
    const cleaned = withTagsDefused(current.replace(MARKERS, "").replace(CDATA_SECTION, "$1"));
    if (cleaned === current) return cleaned;
    current = cleaned;
  }
}
