import type { ToolFailure } from "../core/failure.js";

/** A command as its definition and arguments make it. */
export interface Command {
  argv: string[];
  stdin: string | undefined;
  /** Absolute. */
  cwd: string;
  env: Record<string, string>;
}

/** After the standard streams and the channel for a script's calls. */
export const FIRST_FILE_DESCRIPTOR = 4;

/** A file that exists only inside a sandbox. */
export interface MadeFile {
  path: string;
  content: string;
  isExecutable?: boolean;
}

/** What is really started: the command, or a sandbox around it. */
export interface Launch extends Command {
  /** Its input stays open, to be written to while it runs. */
  keepsInput?: boolean;
  /** For the whole process tree, where it has to be watched from outside. */
  maxMemoryBytes?: number;
  /** Folders in memory whose size has to be watched too. */
  unsized?: { folders: string[]; maxBytes: number };
  /** Texts for the sandbox to read, one from each descriptor from `FIRST_FILE_DESCRIPTOR` on. */
  files?: string[];
  /** A command that ends what killing the process would not reach. */
  cleanUp?: string[];
  /** What to add to this stderr, where the sandbox is the cause of what it reports. */
  hints?(stderr: string): string;
  /** For changes to files that the sandbox itself cannot prevent. */
  guard?: {
    isBreached(): boolean;
    /** Undoes them, and gives the failure if there were any. */
    restore(): ToolFailure | undefined;
  };
}

export interface Finished {
  /** For a signal, 128 plus its number, as shells give it. */
  exitCode: number;
  stdout: Buffer;
  stderr: Buffer;
  /** The stream that passed the limit, at which the command was ended. */
  cut?: "stdout" | "stderr";
}
