// What the page and the server say to each other. The page imports these types, so nothing here may need Node.
import type { Reason } from "../../../runtime/core/api.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";

export type { Diagnostic };

export interface Selection {
  enabled: string[];
  disabled: string[];
  platform?: string;
}

export interface ListedTool {
  name: string;
  description: string;
  offered: boolean;
  tokens: number;
  reasons: Reason[];
  /** A plugin's tool has none. */
  file?: string;
}

export interface ListedToolset {
  name: string;
  description?: string;
  state: "enabled" | "not enabled" | "disabled";
  includes: string[];
  tools: number;
  offered: number;
  tokens: number;
}

export interface ListedFile {
  path: string;
  /** Absent if it cannot be opened. */
  version?: string;
  tools: string[];
  problems: Diagnostic[];
}

export interface Overview {
  revision: number;
  /** `id` tells this project's unsaved edits from another's. */
  project: { id: string; name: string };
  files: ListedFile[];
  tools: ListedTool[];
  toolsets: ListedToolset[];
  platforms: string[];
  /** The variables whose values came from a curl command, and end with this run. */
  held: string[];
  /** Why no tools could be listed. */
  failure?: string;
}

export interface FileContent {
  text: string;
  version: string;
}

/** A file as it is in the editor. */
export interface Draft {
  path: string;
  text: string;
}

export interface Parameter {
  name: string;
  type: string;
  required: boolean;
  description?: string;
  choices?: string[];
  fallback?: string;
  /** What the tool's first test passes. */
  example?: string;
}

/** As typed: the tool's schema turns text into its types. */
export type FormValues = Record<string, string>;

export type Preview = { request: unknown } | { refusal: string };

export interface Result {
  ok: boolean;
  /** What a model gets. */
  text: string;
  tokens: number;
  note?: string;
}

export interface Inspection {
  problems: Diagnostic[];
  tools: string[];
  /** Absent while the file has errors. */
  tool?: { name: string; parameters: Parameter[]; writes: boolean; preview: Preview; transform?: string };
  /** Of the kept call, through the definition as it is now. */
  result?: Result;
}

export interface Call {
  id: string;
  preview: Preview;
  trace: string[];
  /** That of the last HTTP reply. */
  status?: number;
  milliseconds: number;
  /** The page hides a credential of the reply that a model would get. */
  hidesMore?: boolean;
  /** What the transform sees. Absent if the call did not get that far. */
  reply?: { value: unknown; tokens: number; isItem: boolean };
  /** The start of a reply whose status was an error. */
  errorBody?: string;
  result: Result;
}

/** The way to a field of a reply. `null` stands for each item of a list. */
export type FieldPath = (string | null)[];

export interface Completions {
  from: number;
  options: { label: string; apply?: string; type: "property" | "variable" | "enum"; info?: string; detail?: string }[];
}

export interface Started extends Draft {
  /** What could not be carried over. */
  notes: string[];
}

export interface Operations {
  pulse(input: object): { revision: number };
  overview(input: { selection: Selection }): Overview;
  read(input: { path: string }): { file: FileContent | null };
  /** `base` is the version that the edit began from, or null for a new file. `file` is what the disk holds after. */
  save(input: Draft & { base: string | null }): { saved: boolean; file: FileContent | null };
  compare(input: Draft): { lines: string[] };
  inspect(input: Draft & { tool?: string; values: FormValues; call?: string }): Inspection;
  complete(input: Draft & { offset: number; tool?: string; call?: string }): Completions;
  send(
    input: Draft & { tool: string; values: FormValues; confirmed: boolean },
  ): { question: string; preview: Preview } | { call: Call };
  /** `restored` is written in place of the fields' transform. `replaced` is the one that the draft had. */
  pick(input: Draft & { tool: string; call: string; fields: FieldPath[]; restored?: string }): {
    text: string;
    transform: string;
    replaced?: string;
  };
  addTest(input: Draft & { tool: string; call: string }): { text: string; note: string };
  test(input: Draft): { count: number; failures: { name: string; problem: string }[] };
  updateTests(input: Draft): { text: string };
  /** `taken` holds the paths of files that exist only as drafts. */
  start(input: { name: string; curl: string; taken: string[] }): Started;
}

export type Operation = keyof Operations;
export type InputOf<Name extends Operation> = Parameters<Operations[Name]>[0];
export type OutputOf<Name extends Operation> = ReturnType<Operations[Name]>;
