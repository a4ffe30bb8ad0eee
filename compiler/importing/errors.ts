/** The import cannot go on. The message is for the user. */
export class ImportError extends Error {
  override name = "ImportError";
}

/** One operation cannot become a tool. The message is the reason, as a clause. */
export class Unsupported extends Error {
  override name = "Unsupported";
}

/** A `$ref` that leads nowhere. */
export class DanglingReference extends Unsupported {
  override name = "DanglingReference";
}
