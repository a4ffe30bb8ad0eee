import { serveJobs } from "../../platform/node/serve-jobs.js";
import { answerWith } from "../markup-job.js";
import { htmlToMarkdown } from "./convert.js";

serveJobs((job) => answerWith(htmlToMarkdown, job));
