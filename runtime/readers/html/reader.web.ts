import type { Host } from "../../context/host.js";
import { lackFailure } from "../../platform/lacks.js";
import { onThread } from "../../platform/on-thread.js";
import { answerWith } from "../markup-job.js";

export const HTML_READER = {
  open: ({ options }: Host) =>
    onThread(async (job) => {
      if (!options.allowUnboundedWork) throw lackFailure("html");
      return answerWith((await import("./convert.js")).htmlToMarkdown, job);
    }),
};

/** The reader is larger than all the rest, so only a tool that states its format brings it along. */
export const DETECTED_HTML_READER = {
  open: () =>
    onThread(() => ({ error: 'on the web platform, a tool that reads pages must state "output.format: html"' })),
};
