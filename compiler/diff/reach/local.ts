import { describeBytes } from "../../../runtime/core/quantities.js";
import type { CommandPlan, FileExecutionPlan, FileOperation } from "../../../runtime/plan/local.js";
import type { EntryPlan, ExpressionPlan, ValuePlan } from "../../../runtime/plan/project.js";
import { canonicalPlan } from "../basis/canonical.js";
import { quote } from "../basis/wording.js";
import { programOf, valueText } from "./addresses.js";
import { type Destination, type Grant, type KindRules, type Slot, type Surroundings, secretGrants } from "./grant.js";
import { namedSlots } from "./slots.js";

interface Launch {
  argv: ValuePlan[];
  stdin?: ValuePlan;
  cwd?: ValuePlan;
  variables?: EntryPlan[];
  expressions?: ExpressionPlan[];
}

/** What a program does cannot be known, so any change in how it is started counts. `keys` state that. */
export function launchGrants(
  { argv, stdin, cwd, variables, expressions }: Launch,
  to: Destination,
  keys: readonly string[],
  surroundings: Surroundings,
): Grant[] {
  const launch = { argv, stdin, cwd, variables };
  const detail = {
    id: canonicalPlan(launch, "", expressions),
    text: "with other arguments, input, variables or folder",
  };
  return [
    { action: "run", to, keys, detail, isOpaque: true, tellsLack: true },
    ...secretGrants(launch, [to], keys, surroundings),
  ];
}

export const command: KindRules<CommandPlan> = {
  reach(plan, surroundings) {
    const { tool, sandboxesAll } = surroundings;
    const to = programOf(plan.argv[0], plan.sandbox === true || sandboxesAll);
    const keys = ["sandbox", "argv", "stdin", "env", "cwd"];
    const grants = [
      ...launchGrants(plan, to, keys, surroundings),
      ...(tool.readOnly
        ? []
        : [
            {
              action: "make changes with",
              to: { ...to, lacking: undefined },
              keys: ["read_only", ...keys],
              writes: true,
            },
          ]),
      ...(plan.tools ?? []).map((name) => ({
        action: `let its script call ${quote(name)}`,
        keys: ["tools"],
        isMinor: true,
      })),
    ];
    return { grants, steering: [plan.argv, plan.stdin, plan.cwd] };
  },
  settings: {
    argv: "argv",
    stdin: "stdin",
    cwd: "cwd",
    variables: "env",
    maxOutputBytes: { keys: ["max_response_size"], show: describeBytes },
    parsesStdout: "output.format",
    sandbox: "sandbox",
    tools: "tools",
  },
};

const FILE_WRITES: Record<FileOperation, string | undefined> = {
  read: undefined,
  parse: undefined,
  search: undefined,
  list: undefined,
  write: "write",
  patch: "edit",
  delete: "delete",
};

export const file: KindRules<FileExecutionPlan> = {
  reach({ op, fields, expressions }, surroundings) {
    const path = fields.find(([name]) => name === "path")?.[1];
    if (op === "parse" && !path) return { grants: [] };
    const to = { id: "files", text: "local files" };
    const detail = { id: canonicalPlan(path, "", expressions), text: "at another path" };
    const write = FILE_WRITES[op];
    const keys = ["op", "path"];
    const grants: Grant[] = write
      ? [
          { action: write, to, keys, detail, writes: true },
          ...secretGrants(fields, [to], ["content", "new"], surroundings),
        ]
      : [
          { action: "read", to, keys },
          { action: "read", to, keys, detail, isMinor: true },
        ];
    const slots = () =>
      fields.flatMap((entry) =>
        namedSlots("setting", [entry], [entry[0]]).map(
          (slot): Slot => ({ ...slot, counts: entry[0] === "path" ? undefined : "in a write" }),
        ),
      );
    const isOpen = !write && path !== undefined && /^(?:\.?\/)?\{\{[^}]*\}\}$/.test(valueText(path));
    return {
      grants,
      steering: path,
      slots,
      openReads: isOpen ? [{ text: "any file that the policy allows", value: path, keys }] : [],
    };
  },
  settings: {
    op: { keys: ["op"], show: String },
    fields: { keys: ["path", "content", "old", "new", "pattern", "glob", "offset", "limit"] },
  },
};
