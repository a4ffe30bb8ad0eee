import { onThread } from "../../platform/on-thread.js";
import { answerWith } from "../markup-job.js";

/** Its work grows in proportion to the reply, whose size is limited, so it needs no worker. */
export const XML_READER = {
  open: () => onThread(async (job) => answerWith((await import("./convert.js")).xmlToJson, job)),
};
