/** `worker.ts` with its readers, bundled into a string by `scripts/build.mjs`. */
export declare const workerSource: string;
