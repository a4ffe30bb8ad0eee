// Runs JSONata off the main thread, where a runaway expression can be ended. Bundled into `worker-source.js`.
import { serveJobs } from "../platform/node/serve-jobs.js";
import { answerJob } from "./interpreted-job.js";
import { checkMemory, guardBuiltIns } from "./worker-memory.js";

guardBuiltIns();
serveJobs((job) => answerJob(job, checkMemory));
