import { Ajv } from "ajv";
import { UserError } from "../terminal.js";
import type { InputOf, Operation } from "./protocol.js";

const text = { type: "string" };
const names = { type: "array", items: text };

const FIELDS = {
  path: text,
  text,
  tool: text,
  call: text,
  name: text,
  curl: text,
  restored: text,
  taken: names,
  base: { type: ["string", "null"] },
  confirmed: { type: "boolean" },
  offset: { type: "integer", minimum: 0 },
  values: { type: "object", additionalProperties: text },
  fields: { type: "array", items: { type: "array", items: { type: ["string", "null"] } } },
  selection: {
    type: "object",
    required: ["enabled", "disabled"],
    properties: { enabled: names, disabled: names, platform: text },
  },
};

const REQUIRED: { [Name in Operation]: (keyof InputOf<Name>)[] } = {
  pulse: [],
  overview: ["selection"],
  read: ["path"],
  save: ["path", "text", "base"],
  compare: ["path", "text"],
  inspect: ["path", "text", "values"],
  complete: ["path", "text", "offset"],
  send: ["path", "text", "tool", "values", "confirmed"],
  pick: ["path", "text", "tool", "call", "fields"],
  addTest: ["path", "text", "tool", "call"],
  test: ["path", "text"],
  updateTests: ["path", "text"],
  start: ["name", "curl", "taken"],
};

const ajv = new Ajv({ allowUnionTypes: true });
for (const [name, required] of Object.entries(REQUIRED))
  ajv.addSchema({ type: "object", properties: FIELDS, required }, name);

export const isOperation = (name: string): name is Operation => Object.hasOwn(REQUIRED, name);

export function readInput<Name extends Operation>(name: Name, body: string): InputOf<Name> {
  let input: unknown;
  try {
    input = JSON.parse(body);
  } catch {
    throw new UserError("The request is not JSON.");
  }
  if (!ajv.validate(name, input)) throw new UserError(`${ajv.errorsText(ajv.errors, { dataVar: "The request" })}.`);
  return input as InputOf<Name>;
}
