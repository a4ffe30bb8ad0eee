import type { Kind } from "../../context/kind.js";
import type { StepsPlan } from "../../plan/project.js";

export const STEPS: Kind<StepsPlan> = {
  load: async () => (await import("./executor.js")).prepareSteps,
  reachesMachine: false,
  recordsWrites: true,
  isTimed: true,
};
