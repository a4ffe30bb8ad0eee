import type { KeyFiles } from "../context/host.js";

/** The web platform has no files. */
export const KEY_FILES: KeyFiles = { note() {}, read: () => ({ secrets: [], paths: [] }) };
