import type { Entry, Mapping, Node, Scalar } from "../source/nodes.js";
import type { Settings } from "./context/tool-context.js";
import { settingsOf } from "./service.js";

/** What a tool that extends another has besides its merged keys. */
export interface FaceSource {
  /** Nearest first. */
  bases: string[];
  settings: Settings[];
  pins: ReadonlyMap<string, Entry>;
  dropped: ReadonlyMap<string, Scalar>;
  /** The entries of its `parameters` that the base does not have. */
  added: Entry[];
}

export interface ToolSource {
  /** Validated, in its normal spelling, and with the keys that it inherits. */
  node: Mapping;
  /** As it was written, which still has its nulls. */
  written: Node;
  /** The settings of the services above it, merged. For a face, those above its base. */
  service: Mapping | undefined;
  face?: FaceSource;
}

export function alternativesOf({ node, written, service, face }: ToolSource): Settings[] {
  return face?.settings ?? settingsOf(node, written, service);
}
