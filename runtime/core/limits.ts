export const MEGABYTE = 1024 * 1024;

export const LIMITS = {
  argumentBytes: 10 * MEGABYTE,
  nesting: 64,
  responseBytes: 16 * MEGABYTE,
  /** Once its replies add up to this, a walk asks for no further page. */
  walkBytes: 16 * MEGABYTE,
  redirects: 5,
  callMs: 30_000,
  transformMs: 5_000,
  transformBytes: 256 * MEGABYTE,
  resultChars: 100_000,
  /** Below this, not even the marker of a cut result fits. */
  minResultChars: 50,
  errorChars: 2_048,
  /** How long closing waits for a refresh of an OAuth token. */
  closingMs: 10_000,
  probeMs: 5_000,
} as const;
