import type { Arguments, JsonSchema, ParametersSchema } from "../core/api.js";
import { type Fields, getOwn } from "../core/json/value.js";
import type { ParameterPatch, ValuePlan } from "../plan/project.js";
import type { Execution, Tool } from "./tool.js";

/** How a tool presents itself. */
export interface Face {
  description: string;
  parameters: ParametersSchema;
}

/** A tool that may be listed and called. `parameters` still holds the pinned ones. */
export interface Offer extends Face {
  tool: Tool;
  /** The tool that does the work, and whose hints count: another one for an alias. */
  original: Tool;
  execution: Execution;
  /** It needs approval, or a tool that it uses does. */
  confirm: boolean;
  /** The tools that its script may call. */
  scriptTools?: readonly string[];
  /** The sandbox's limit on time. */
  longestMs?: number;
  pins: Readonly<Arguments>;
  /** Settings that are no parameter, for a handler. */
  config: Readonly<Fields>;
  /** The pins and settings that a call's context gives. Until then those hold the text as it was written. */
  templates?: Readonly<Record<string, ValuePlan>> | undefined;
  /** The context that a call must have, for this tool and those that it uses. */
  needsContext?: readonly string[];
  /** The offers of the tools that it needs: for steps, one for each. */
  used?: readonly Offer[];
}

/** The schema that a model sees. */
export function visibleParameters({ parameters, pins }: Offer): ParametersSchema {
  const pinned = Object.keys(pins);
  return pinned.length === 0
    ? parameters
    : patchParameters(parameters, Object.fromEntries(pinned.map((key) => [key, null])));
}

export function patchParameters(
  parameters: ParametersSchema,
  patches: Record<string, ParameterPatch | null>,
): ParametersSchema {
  const properties = { ...parameters.properties };
  const required = new Set(parameters.required);
  for (const [name, patch] of Object.entries(patches)) {
    if (patch?.required) required.add(name);
    else if (!patch || patch.required === false) required.delete(name);
    if (!patch) delete properties[name];
    else {
      const merged: JsonSchema = { ...getOwn(properties, name), ...patch.schema };
      for (const [keyword, value] of Object.entries(patch.schema)) if (value === null) delete merged[keyword];
      properties[name] = merged;
    }
  }
  const { required: _, ...rest } = parameters;
  return { ...rest, properties, ...(required.size > 0 && { required: [...required] }) };
}

/** Adds a sentence to the description for each list that has names. */
export function withNotes(offer: Offer, notes: [lead: string, names: readonly string[] | undefined][]): Offer {
  const sentences = notes.flatMap(([lead, names]) => (names?.length ? `${lead}: ${names.join(", ")}.` : []));
  return { ...offer, description: [offer.description, ...sentences].join(" ") };
}
