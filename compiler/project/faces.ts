// Lowers the tools that extend others, each after its base, which may be in any file.

import { suggest } from "../../runtime/core/names.js";
import { CATALOGUE } from "../diagnostics/catalogue.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { type Report, Reporter } from "../diagnostics/reporter.js";
import { describePlace } from "../diagnostics/source-file.js";
import { describeCycle, findCycles } from "../link/cycles.js";
import type { DeclaredContext } from "../lower/context/tool-context.js";
import { faceSource } from "../lower/face-source.js";
import { type LoweredTool, lowerTool } from "../lower/tool.js";
import { field, isDamaged, scalarOf, textOf } from "../source/nodes.js";
import type { DefinitionFile, PendingFace } from "./definition-file.js";

const LONGEST_CHAIN = 64;
/** Each one searches every name, so thousands of faces without a base would take minutes. */
const MOST_SUGGESTIONS = 20;

interface LoweredFace {
  base?: LoweredTool;
  tool: LoweredTool;
  diagnostics: Diagnostic[];
}

/** A rebuild keeps the objects of files that did not change, so a face is lowered again only with its base. */
const remembered = new WeakMap<PendingFace, LoweredFace>();

const ignore: Report = () => {};
const baseNameOf = ({ source }: PendingFace) => textOf(field(source.node, "extends")) ?? "";
const linkOf = ({ source }: PendingFace) => scalarOf(field(source.node, "extends")) ?? source.node;

/** Holds its name and toolset, so that one mistake is not reported again wherever the tool is named. */
const withoutBase = ({ source }: PendingFace): LoweredFace => ({
  tool: lowerTool(source, ignore, () => true),
  diagnostics: [],
});

function lowerFace(face: PendingFace, base: LoweredTool, declared: DeclaredContext): LoweredFace {
  const known = remembered.get(face);
  if (known?.base === base) return known;
  const reporter = new Reporter();
  const { written, service } = face.source;
  // The base compiled, so an error in its text is this face's doing, and a warning there is no news.
  const report: Report = (code, place, message, hint) => {
    if (place.file === written.file && place.start >= written.start && place.start <= written.end)
      reporter.report(code, place, message, hint);
    else if (CATALOGUE[code] === "error")
      reporter.report(
        code,
        linkOf(face),
        `What this inherits from ${describePlace(place)} no longer fits. ${message}`,
        hint,
      );
  };
  const hasErrors = () => face.hasErrors || isDamaged(service) || reporter.errorCount > 0;
  const tool = lowerTool(faceSource(face.source, base.source, report), report, hasErrors, declared);
  const lowered = { base, tool, diagnostics: reporter.diagnostics };
  remembered.set(face, lowered);
  return lowered;
}

/** The files, with each face among its file's tools. */
export function withFaces(files: DefinitionFile[], declared: DeclaredContext): DefinitionFile[] {
  const faces = files.flatMap((file) => file.faces ?? []);
  if (faces.length === 0) return files;
  const tools = new Map(files.flatMap((file) => file.tools.map((tool) => [tool.plan.name, tool] as const)).reverse());
  const named = new Map(faces.map((face) => [textOf(field(face.source.node, "name")) ?? "", face] as const).reverse());
  const presumed = new Set(files.flatMap((file) => file.presumed.tools));
  const done = new Map<PendingFace, LoweredFace>();
  const refuse = (face: PendingFace, explain: (report: Report) => void) => {
    const { report, diagnostics } = new Reporter();
    explain(report);
    done.set(face, { ...withoutBase(face), diagnostics });
  };
  const faceNamed = (name: string) => (name === "" || tools.has(name) ? undefined : named.get(name));

  const successorsOf = (name: string) => [faceNamed(name) ?? []].flat().map(baseNameOf);
  for (const cycle of findCycles([...named.keys()].sort(), successorsOf)) {
    const face = named.get(cycle[0] ?? "") as PendingFace;
    const message = `A tool cannot extend itself: ${describeCycle(cycle)}.`;
    refuse(face, (report) => report("extends_cycle", linkOf(face), message, 'Name a tool that has an "execution".'));
  }

  let suggestions = 0;
  const lowerOne = (face: PendingFace) => {
    const name = baseNameOf(face);
    const other = faceNamed(name);
    const base = other ? done.get(other)?.tool : tools.get(name);
    if (!base && !other && name !== "" && !presumed.has(name)) {
      const advice =
        suggestions++ < MOST_SUGGESTIONS
          ? suggest(name, [...tools.keys(), ...named.keys()], "tools")
          : "Correct the name.";
      const hint = `${advice} A tool in code cannot be extended: use registry.alias().`;
      refuse(face, (report) => report("unknown_tool", linkOf(face), `Unknown tool "${name}".`, hint));
    } else if (!base || base.broken) done.set(face, withoutBase(face));
    else if ((base.plan.bases?.length ?? 0) < LONGEST_CHAIN) done.set(face, lowerFace(face, base, declared));
    else {
      const message = `This extends more than the limit of ${LONGEST_CHAIN} tools, one through another.`;
      refuse(face, (report) => report("too_deep", linkOf(face), message, "Extend an earlier one."));
    }
  };
  for (const face of faces) {
    const chain = new Set<PendingFace>();
    for (let at: PendingFace | undefined = face; at && !done.has(at) && !chain.has(at); at = faceNamed(baseNameOf(at)))
      chain.add(at);
    for (const link of [...chain].reverse()) lowerOne(link);
  }

  return files.map((file) => {
    const own = file.faces?.flatMap((face) => done.get(face) ?? []) ?? [];
    if (own.length === 0) return file;
    return {
      ...file,
      tools: [...file.tools, ...own.map(({ tool }) => tool)].sort((a, b) => a.place.start - b.place.start),
      diagnostics: [...file.diagnostics, ...own.flatMap(({ diagnostics }) => diagnostics)],
    };
  });
}
