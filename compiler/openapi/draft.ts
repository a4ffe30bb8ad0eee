import type { Fields } from "../../runtime/core/json/value.js";
import { claim, parameterName } from "../importing/names.js";
import type { SchemaConverter, Use } from "../importing/schema/convert.js";
import { withAcceptedNames, withLostName, withoutRefusedNames } from "../importing/schema/property-names.js";
import type { ApiDocument } from "./document.js";
import type { Access } from "./security.js";

/** A tool's parameters and request, while they are put together. */
export class Draft {
  readonly parameters: Fields = {};
  readonly query = new Map<string, unknown>();
  readonly styles = new Map<string, string>();
  /** Null takes away one of the service's. */
  readonly headers = new Map<string, string | null>();
  /** What the user should know about this tool. */
  readonly notes = new Set<string>();
  readonly #taken: Set<string>;
  readonly #names = new Map<string, string>();

  constructor(
    readonly document: ApiDocument,
    readonly converter: SchemaConverter,
    readonly access: Access,
    reserved: string[],
  ) {
    this.#taken = new Set(reserved);
  }

  /** Adds a parameter and gives its name. The second to want a name gets its place in front: `body_id`. */
  add(wire: string, place: string, entry: Fields): string {
    const wanted = parameterName(wire);
    const name = claim(this.#taken, wanted, `${place}_${wanted}`);
    this.parameters[name] = withLostName(wire, entry);
    this.#names.set(`${place} ${wire}`, name);
    return name;
  }

  nameOf(wire: string, place: string): string | undefined {
    return this.#names.get(`${place} ${wire}`);
  }

  addCookies(text: string): void {
    this.headers.set("Cookie", [this.headers.get("Cookie"), text].filter(Boolean).join("; "));
  }

  declare(wire: string, place: string, schema: unknown, use: Use): string {
    return this.add(wire, place, withoutRefusedNames(this.converter.parameter(schema, use)));
  }

  /** Declares a value of a JSON body, and gives what stands for it there. */
  declareJson(wire: string, place: string, schema: unknown, use: Omit<Use, "asJson">): string | Fields {
    const converted = this.converter.parameter(schema, { ...use, asJson: true });
    const name = this.add(wire, place, converted);
    const { parameter, restore } = withAcceptedNames(converted, name);
    this.parameters[name] = withLostName(wire, parameter);
    return restore ? { $expr: restore } : `{{${name}}}`;
  }
}
