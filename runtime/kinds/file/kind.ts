import { withNotes } from "../../catalog/offer.js";
import type { Kind } from "../../context/kind.js";
import { listSetting } from "../../local/settings.js";
import type { FileExecutionPlan } from "../../plan/local.js";

export const FILE: Kind<FileExecutionPlan> = {
  load: async () => (await import("./executor.js")).prepareFile,
  reachesMachine: true,
  recordsWrites: false,
  isTimed: true,
  adjustOffer: (offer) => withNotes(offer, [["Only files that end in", listSetting(offer.config.allowed_extensions)]]),
};
