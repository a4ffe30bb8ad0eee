import { type Lack, lackFailure, lackReason } from "../platform/lacks.js";
import type { Kind } from "./kind.js";

/** In the place of a kind that the web platform cannot run. Its tools are unavailable, with the reason. */
export const unsupportedKind = <Plan>(lack: Lack): Kind<Plan> => ({
  load: () => Promise.reject(lackFailure(lack)),
  reachesMachine: true,
  recordsWrites: false,
  isTimed: true,
  obstacle: (_, { tool }) => lackReason(tool.name, lack),
});
