export interface StdoutClaim {
  /** Writes to the real stdout, and settles when the text has left. */
  write(text: string): Promise<void>;
  release(): void;
}

let realWrite: typeof process.stdout.write;
let claims = 0;

/** Sends whatever else is written to stdout, as by `console.log`, to stderr until every claim is released. */
export function claimStdout(): StdoutClaim {
  const { stdout, stderr } = process;
  if (claims++ === 0) {
    realWrite = stdout.write;
    stdout.write = stderr.write.bind(stderr);
  }
  return {
    write: (text) =>
      new Promise((resolve, reject) =>
        realWrite.call(stdout, text, "utf8", (error) => (error ? reject(error) : resolve())),
      ),
    release() {
      if (--claims === 0) stdout.write = realWrite;
    },
  };
}
