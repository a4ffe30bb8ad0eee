import type { JsonSchema } from "../core/api.js";
import { BoundedCache } from "../core/bounded-cache.js";
import type { SchemaValidator } from "./schema-validator.js";

/** Builds each schema's validator on its first call. */
export class Validators {
  readonly #bySchema = new WeakMap<JsonSchema, SchemaValidator>();
  /** Overrides make a new schema object at each use, mostly with the same content. */
  readonly #byContent = new BoundedCache<string, SchemaValidator>(1_000);
  #Validator?: typeof SchemaValidator;

  constructor(readonly allowUnboundedWork = false) {}

  /** Throws or rejects if the schema is not valid. */
  get(schema: JsonSchema): SchemaValidator | Promise<SchemaValidator> {
    const known = this.#bySchema.get(schema);
    if (known) return known;
    const Validator = this.#Validator;
    if (!Validator) return this.#load().then(() => this.get(schema));
    const validator = this.#byContent.obtain(
      JSON.stringify(schema),
      () => new Validator(schema, this.allowUnboundedWork),
    );
    this.#bySchema.set(schema, validator);
    return validator;
  }

  async #load(): Promise<void> {
    this.#Validator = (await import("./schema-validator.js")).SchemaValidator;
  }
}
