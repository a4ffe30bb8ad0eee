import type { Target } from "../link/targets/names.js";

/** `directory` is absolute. */
export interface ProjectOptions {
  directory: string;
}

export interface DiagnosticOptions extends ProjectOptions {
  format: "text" | "json" | "github";
  strict?: boolean;
  target?: Target[];
}

export interface EnvOptions extends ProjectOptions {
  envFile?: string[];
}

export interface RunOptions extends EnvOptions {
  toolset?: string[];
  disableToolset?: string[];
  disableTool?: string[];
  platform?: string;
  context?: string[];
  plugin?: string[];
  json?: boolean;
}
