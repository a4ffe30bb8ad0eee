/** `worker.ts` with the interpreter, bundled into a string by `scripts/build.mjs`. */
export declare const workerSource: string;
