import { serveJobs } from "../../platform/node/serve-jobs.js";
import { answerWith } from "../markup-job.js";
import { xmlToJson } from "./convert.js";

serveJobs((job) => answerWith(xmlToJson, job));
