// `check --live` for tools of other MCP servers: what each server lists today, against the YAML and the import's record.
import { posix } from "node:path";
import { suggest } from "../../runtime/core/names.js";
import { counted } from "../../runtime/core/quantities.js";
import { signInOf } from "../../runtime/plan/http.js";
import type { McpPlan } from "../../runtime/plan/mcp.js";
import { REDACTED } from "../../runtime/result/redaction.js";
import type { OpenRegistry } from "../../runtime/tooling/index.js";
import type { Remark } from "../diagnostics/diagnostic.js";
import { noteAt, type Report } from "../diagnostics/reporter.js";
import type { Place } from "../diagnostics/source-file.js";
import { Unsupported } from "../importing/errors.js";
import { oneLine, shortened, UNSEEN } from "../importing/prose.js";
import type { ImportRecord, Listed } from "../importing/record.js";
import { asText } from "../importing/values.js";
import { placeInParameters } from "../link/targets/places.js";
import type { Settings } from "../lower/context/tool-context.js";
import type { LoweredTool } from "../lower/tool.js";
import { alternativesOf } from "../lower/tool-source.js";
import { entryOf, field } from "../source/nodes.js";
import { importedNames } from "../upstream/definitions.js";
import { hintsOf, isTaskOnly, type ListedTool, readListing, rulesOf, wordingOf } from "../upstream/listed-tool.js";
import { type Comparison, compareArguments } from "./mcp-arguments.js";
import { resultMismatches } from "./mcp-result.js";

const SERVERS_AT_ONCE = 4;

interface Use {
  tool: LoweredTool;
  plan: McpPlan;
  settings: Settings;
}

/** What the import into this folder has on record. */
export type RecordReader = (folder: string) => ImportRecord;

/** A reviewer must be shown that a text hides something. */
const quoted = (text: string, limit = 1_000) =>
  `"${shortened(oneLine(text.slice(0, 4 * limit).replace(UNSEEN, "\ufffd")), limit)}"`;
const serverPlace = ({ settings }: Use): Place => entryOf(settings, "mcp")?.key ?? settings.key;

function mayStandFor(redacted: string, name: string): boolean {
  const pieces = redacted.split(REDACTED);
  return pieces.length > 1 && name.startsWith(pieces[0] as string) && name.endsWith(pieces.at(-1) as string);
}

class ServerCheck {
  readonly #record: ReadonlyMap<string, Listed>;
  readonly #folderName: string;
  readonly #names: ReadonlyMap<string, string>;

  constructor(
    readonly uses: [Use, ...Use[]],
    readonly listing: ReadonlyMap<string, ListedTool>,
    readRecord: RecordReader,
    readonly report: Report,
    readonly notes: Remark[],
  ) {
    const folder = posix.dirname(serverPlace(uses[0]).file.path);
    const { listed, operations } = readRecord(folder);
    this.#record = listed;
    this.#folderName = posix.basename(folder);
    this.#names = importedNames(listing, this.#folderName, operations);
  }

  /** With no filter, it would add the tools that were left out. The server's own name may not be fit for a shell. */
  #again(key: string): string {
    return `"hermes-compile import --mcp --name ${this.#folderName} --operation ${this.#names.get(key)}"`;
  }

  #changed({ name }: ListedTool, place: Place, message: string): void {
    this.notes.push(
      noteAt(
        "upstream_changed",
        place,
        message,
        `The model still sees the YAML. To take the change, run ${this.#again(name)}.`,
      ),
    );
  }

  #checkHints({ tool: { plan, source, place } }: Use, listed: ListedTool, earlier: string): void {
    const { readOnly, destructive, told } = hintsOf(listed);
    if (told === earlier) return;
    const message = `The server's hints for ${quoted(listed.name)} were: ${oneLine(earlier)}. They are now: ${told}.`;
    const stale =
      plan.readOnly && !readOnly ? "read_only" : destructive && !plan.destructive ? "destructive" : undefined;
    const at = entryOf(source.node, stale ?? "read_only")?.key ?? place;
    if (!stale) this.#changed(listed, at, message);
    else
      this.report(
        "stale_hint",
        at,
        message,
        `The YAML calls the tool safer than its server does. Correct "${stale}", or run ${this.#again(listed.name)}.`,
      );
  }

  #showWording(
    { tool: { source, place }, settings }: Use,
    listed: ListedTool,
    earlier: Listed,
    { mismatches, uncompared }: Comparison,
  ): void {
    const { texts, schemas } = wordingOf(listed);
    for (const { path, text } of texts.filter(({ digest }) => !earlier.texts?.includes(digest))) {
      const subject = path.length === 0 ? quoted(listed.name) : `${quoted(path.join("."))} of ${quoted(listed.name)}`;
      const at =
        path.length === 0
          ? (entryOf(source.node, "description")?.key ?? place)
          : placeInParameters(
              source.node,
              [],
              path.flatMap((name) => ["properties", name]),
            );
      this.#changed(listed, at, `The server now describes ${subject} as: ${quoted(text)}`);
    }
    if (mismatches.length > 0 || schemas === earlier.schemas) return;
    const verdict =
      uncompared.length === 0
        ? ", and this tool still fits it"
        : `. Try a call, since this was not compared: ${shortened(oneLine(uncompared.join(", ")), 400)}`;
    this.#changed(
      listed,
      field(settings, "tool") ?? place,
      `The server's schema for ${quoted(listed.name)} has changed${verdict}.`,
    );
  }

  /** Gives whether the tool could be compared. */
  checkUse(use: Use): boolean {
    const { tool, plan, settings } = use;
    const [listed, earlier] = [this.listing.get(plan.tool), this.#record.get(plan.tool)];
    const place = field(settings, "tool") ?? settings.key;
    if (!listed && [...this.listing.keys()].some((name) => mayStandFor(name, plan.tool))) {
      const message =
        "The server's name for this tool seems to hold the value of a credential, so it was not compared.";
      this.report("not_checked_live", place, message, "Use another credential.");
      return false;
    }
    if (!listed) {
      // What another file maps, or was there beside it at the import, is not this tool under a new name.
      const isOther = (name: string) =>
        this.uses.some((other) => other.plan.tool === name) || (earlier !== undefined && this.#record.has(name));
      const candidates = [...this.listing.keys()].filter((name) => !isOther(name));
      const others =
        candidates.length > 0 ? `${oneLine(suggest(plan.tool, candidates, "tools that no file maps"))} ` : "";
      this.report(
        "upstream_tool_gone",
        place,
        `The server has no tool ${quoted(plan.tool)}.`,
        `${others}Correct the name, or delete this tool.`,
      );
      return true;
    }
    try {
      // No parameter can say such a rule, so one that the import knew of is left to the server.
      const hasChanged = earlier?.schemas !== undefined && earlier.schemas !== wordingOf(listed).schemas;
      const rules = hasChanged ? rulesOf(listed).filter(({ digest }) => !earlier.rules?.includes(digest)) : [];
      const compared = compareArguments(tool, use, listed, earlier?.arguments ?? [], rules);
      const mismatches = [...compared.mismatches, ...resultMismatches(settings, listed, earlier?.fields ?? [])];
      if (isTaskOnly(listed) && !earlier?.taskOnly)
        this.report(
          "upstream_mismatch",
          place,
          `The server runs ${quoted(plan.tool)} only as a task, which a call cannot ask for, so every call will fail.`,
          "Delete this tool, or use a version of the server that takes a plain call.",
        );
      const fix = earlier?.hints ? `Correct the YAML, or run ${this.#again(plan.tool)}.` : "Correct the YAML.";
      for (const { place: at, clause, hint = "" } of mismatches)
        this.report(
          "upstream_mismatch",
          at,
          `${shortened(oneLine(`The server's ${quoted(plan.tool)} ${clause}`), 600)}.`,
          oneLine(`${hint} ${fix}`),
        );
      if (earlier?.hints) this.#checkHints(use, listed, earlier.hints);
      if (earlier?.hints && !tool.source.face) this.#showWording(use, listed, earlier, { ...compared, mismatches });
      return true;
    } catch (thrown) {
      if (!(thrown instanceof Unsupported || thrown instanceof RangeError)) throw thrown;
      const message = `The server's schema for ${quoted(plan.tool)} cannot be read: ${oneLine(thrown.message)}.`;
      this.report("not_checked_live", place, message, "Tell the server's authors, and try the tool with a call.");
      return false;
    }
  }

  /** Without a record, a tool that the YAML lacks may just as well be unwanted. */
  showAdded(): void {
    const used = new Set(this.uses.map(({ plan }) => plan.tool));
    for (const [name, { fields }] of this.#record.size > 0 ? this.listing : []) {
      if (this.#record.has(name) || used.has(name)) continue;
      const message = `The server has a new tool, ${quoted(name)}: ${quoted(asText(fields.description), 200)}`;
      const hint = `No model is offered it. To add it, run ${this.#again(name)}.`;
      this.notes.push(noteAt("upstream_tool_added", serverPlace(this.uses[0]), message, hint));
    }
  }
}

function usesByServer(tools: Iterable<LoweredTool>): [Use, ...Use[]][] {
  const groups = new Map<string, [Use, ...Use[]]>();
  for (const tool of tools)
    for (const [index, plan] of tool.plan.executions.entries()) {
      if (plan.type !== "mcp") continue;
      const use = { tool, plan, settings: alternativesOf(tool.source)[index] as Settings };
      const { argv, cwd, variables, sandbox, protocol, request } = plan;
      const folder = posix.dirname(serverPlace(use).file.path);
      const key = JSON.stringify([folder, argv, cwd, variables, sandbox, protocol, request]);
      if (!groups.get(key)?.push(use)) groups.set(key, [use]);
    }
  return [...groups.values()];
}

/** The sign-in may be that of the server's login, which its message names. */
const loginHint = ({ request }: McpPlan, opened: OpenRegistry) =>
  request && signInOf(request)
    ? `Run "${oneLine(opened.loginCommand(request))}".`
    : 'Run "hermes-compile login" for that service.';

/** Lists each server once, and calls nothing. */
export async function checkMcpTools(
  tools: Iterable<LoweredTool>,
  opened: OpenRegistry,
  report: Report,
  readRecord: RecordReader,
): Promise<{ checked: Set<LoweredTool>; notes: Remark[] }> {
  const [checked, notes] = [new Set<LoweredTool>(), [] as Remark[]];
  const servers = usesByServer(tools).values();
  async function work(): Promise<void> {
    for (const uses of servers) {
      const [first] = uses;
      const found = await opened.inspectMcp(first.tool.plan.name, first.plan);
      if (found.ok) {
        const check = new ServerCheck(uses, await readListing(found.data.tools), readRecord, report, notes);
        for (const use of uses) if (check.checkUse(use)) checked.add(use.tool);
        check.showAdded();
        continue;
      }
      const [place, cause] = [serverPlace(first), oneLine(found.error.message)];
      const skipped = `The server was not asked about its ${counted(uses.length, "tool")}. ${cause}`;
      if (found.error.code === "sign_in_required")
        report("not_checked_live", place, skipped, loginHint(first.plan, opened));
      else if (/ needs .* to be set\.$| needs the context /.test(cause))
        report(
          "not_checked_live",
          place,
          skipped,
          "Set variables in .env or the environment, and the context with --context.",
        );
      else
        report(
          "server_unreachable",
          place,
          `The server could not be asked. ${cause}`,
          'Check "mcp", and that the server runs.',
        );
    }
  }
  await Promise.all(Array.from({ length: SERVERS_AT_ONCE }, work));
  return { checked, notes };
}
