// Edits of a project's text. Each is compiled and read back before it is handed out, and none touches a disk.
import type { Fields } from "../../runtime/core/json/value.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { LoweredTool } from "../lower/tool.js";
import { alternativesOf } from "../lower/tool-source.js";
import { type Analysis, analyze, type FileCache } from "../project/analyze.js";
import type { Sources } from "../project/definition-tree.js";
import { encodeLike } from "../source/encode.js";
import { applyEdits, type Edit } from "../source/file-edit.js";
import { entriesOf, field, itemsOf, type Node, plainValue, textOf } from "../source/nodes.js";
import { editsAppending, editsSetting, holds } from "../source/value-edit.js";

export interface EditedFile {
  path: string;
  /** With line breaks as `\n`. */
  text: string;
  /** With the encoding and the line breaks that the file had. */
  content: Uint8Array;
  /** Of the project with this file in it. */
  analysis: Required<Analysis>;
}

/** `errors` are those of the edited project, if it does not compile. */
export type Editing = EditedFile | { errors: Diagnostic[] };

function edit(
  sources: Sources,
  name: string,
  editsOf: (tool: LoweredTool, quoted: boolean) => Edit[],
  readsBack: (edited: LoweredTool, before: LoweredTool) => boolean,
  cache: FileCache = new Map(),
): Editing {
  const before = analyze(sources, cache);
  const tool = before.tools?.get(name);
  let { diagnostics } = before;
  for (const quoted of tool ? [false, true] : []) {
    const { file } = (tool as LoweredTool).source.written;
    const text = applyEdits(file.text, editsOf(tool as LoweredTool, quoted));
    const content = encodeLike(sources[file.path] as Uint8Array, text);
    const analysis = analyze({ ...sources, [file.path]: content }, cache);
    const edited = analysis.tools?.get(name);
    if (edited && readsBack(edited, tool as LoweredTool))
      return { path: file.path, text, content, analysis: analysis as Required<Analysis> };
    if (!quoted) ({ diagnostics } = analysis);
  }
  return { errors: diagnostics.filter(({ severity }) => severity === "error") };
}

/** Sets some keys of one of a tool's tests. */
export function withTestEntries(
  sources: Sources,
  tool: string,
  index: number,
  entries: Fields,
  cache?: FileCache,
): Editing {
  // An anchor would carry a changed `expect` into other tests, or into this one's own response.
  const rest = ({ tests }: LoweredTool) =>
    JSON.stringify(
      tests.map((test, at) =>
        entriesOf(test).flatMap(({ key, value }) =>
          at === index && Object.hasOwn(entries, key.spelling) ? [] : [plainValue(value)],
        ),
      ),
    );
  return edit(
    sources,
    tool,
    ({ tests }, quoted) => (tests[index] ? editsSetting(tests[index], entries, quoted) : []),
    (edited, before) =>
      Object.entries(entries).every(([key, value]) => holds(field(edited.tests[index], key), value)) &&
      (!("expect" in entries && field(before.tests[index], "expect")) || rest(edited) === rest(before)),
    cache,
  );
}

/** Adds a test after the tool's others. */
export function withNewTest(sources: Sources, tool: string, test: Fields): Editing {
  return edit(
    sources,
    tool,
    ({ source }, quoted) => editsAppending(source.written, "tests", test, quoted),
    (edited, before) => edited.tests.length === before.tests.length + 1 && holds(edited.tests.at(-1), test),
  );
}

function settingTransform(owner: Node, transform: string, quoted: boolean): Edit[] {
  const output = field(owner, "output");
  return output?.kind === "map" && output.start > owner.start
    ? editsSetting(output, { transform }, quoted)
    : editsSetting(
        owner,
        { output: { ...(output?.kind === "map" && (plainValue(output) as Fields)), transform } },
        quoted,
      );
}

/** Gives a tool another transform, in each of its alternatives. */
export function withTransform(sources: Sources, tool: string, transform: string): Editing {
  const owners = (written: Node) => {
    const alternatives = itemsOf(field(written, "execution"));
    const stating = alternatives.filter((alternative) => field(field(alternative, "output"), "transform"));
    return stating.length > 0 && stating.length === alternatives.length ? stating : [written, ...stating];
  };
  return edit(
    sources,
    tool,
    ({ source }, quoted) => owners(source.written).flatMap((owner) => settingTransform(owner, transform, quoted)),
    ({ source }) =>
      alternativesOf(source).every((settings) => textOf(field(field(settings, "output"), "transform")) === transform),
  );
}
