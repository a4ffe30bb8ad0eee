/** `worker.ts`, bundled into a string by `scripts/build.mjs`. */
export declare const workerSource: string;
