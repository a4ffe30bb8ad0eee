/** `worker.ts` with its libraries, bundled into a string by `scripts/build.mjs`. */
export declare const workerSource: string;
