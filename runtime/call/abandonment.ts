const nothing = () => {};

/**
 * Runs `cleanUp` if the platform drops the present work, with its timers and `finally` blocks, before the function that
 * this gives is called. Only the web platform does that.
 */
export const ifAbandoned = (_cleanUp?: () => void): (() => void) => nothing;
