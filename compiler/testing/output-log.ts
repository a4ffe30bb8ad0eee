import type { Arguments } from "../../runtime/core/api.js";
import { compact } from "../../runtime/core/json/value.js";
import { shownOf } from "../../runtime/jsonata/masked.js";
import type { OutputWatcher, Secrets } from "../../runtime/tooling/index.js";
import { type EmptyMatch, emptyMatch } from "./empty-match.js";

/** What `output` starts from: a decoded reply or page, a stream's items, rows, or the results of steps by their ids. */
export interface RawReply {
  tool: string;
  status?: number;
  body: unknown;
}

type Context = Parameters<OutputWatcher["read"]>[0];

/** What the tools of one call read, and what their transforms made of it. A login's are left out. */
export class OutputLog implements OutputWatcher {
  /** Not redacted. */
  readonly replies: RawReply[] = [];
  /** As the called tool's schema repaired them. */
  args: Arguments | undefined;
  /** The call's own, which know what it met on its way. */
  secrets: Secrets | undefined;
  readonly #streams = new Map<Context, unknown[]>();
  readonly #transforms = new Map<string, { source: string; inputs: unknown[]; values: unknown[] }>();

  constructor(readonly tool: string) {}

  read(context: Context, { body, status }: { body: unknown; status?: number }, isItems = false): void {
    if (context.notes.onLoginReply) return;
    const tool = context.tool.name;
    this.secrets = context.secrets;
    if (tool === this.tool) {
      // Steps with `list` and no transform shape their last result too.
      if (this.args === context.args && status === undefined) return;
      this.args = context.args;
    }
    const items = this.#streams.get(context);
    if (items) for (const item of body as unknown[]) items.push(item);
    else this.replies.push({ ...compact({ tool, status }), body: shownOf(body) } as RawReply);
    if (isItems && !items) this.#streams.set(context, body as unknown[]);
  }

  transformed(context: Context, { jsonata: source }: { jsonata: string }, inputs: unknown[], values: unknown[]): void {
    if (context.notes.onLoginReply) return;
    const seen = this.#transforms.get(context.tool.name) ?? { source, inputs: [], values: [] };
    this.#transforms.set(context.tool.name, seen);
    for (const [index, input] of inputs.entries()) {
      seen.inputs.push(input);
      seen.values.push(values[index]);
    }
  }

  /** One for each tool whose transform found nothing in any page or item. */
  emptyMatches(): EmptyMatch[] {
    return [...this.#transforms].flatMap(([tool, { source, inputs, values }]) => {
      const found = emptyMatch(tool, source, inputs, values);
      return found ? { ...found, message: this.secrets?.redactText(found.message) ?? found.message } : [];
    });
  }
}
