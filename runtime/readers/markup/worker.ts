// Converts XML and HTML off the main thread. Bundled into `worker-source.js`.
import { parentPort } from "node:worker_threads";
import { messageOf } from "../../core/failure.js";
import type { Answer, Job } from "../../platform/worker-protocol.js";
import { htmlToMarkdown } from "./html.js";
import { xmlToJson } from "./xml.js";

function answer({ source, json }: Job): Answer {
  const [text, address] = JSON.parse(json) as [string, string];
  try {
    return { json: JSON.stringify(source === "xml" ? xmlToJson(text) : htmlToMarkdown(text, address)) };
  } catch (thrown) {
    // The XML reader goes on to quote the document, which could cut a secret in half.
    return {
      error: thrown instanceof RangeError ? "it is nested too deeply" : (messageOf(thrown).split("\n")[0] as string),
    };
  }
}

parentPort?.on("message", (job: Job) => parentPort?.postMessage(answer(job)));
parentPort?.postMessage("ready");
