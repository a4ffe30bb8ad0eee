import type { ReplyTaker } from "../../../context/host.js";

export const STREAM: ReplyTaker = async (...call) => (await import("./stream.js")).prepareStream(...call);
export const DOWNLOAD: ReplyTaker = async (...call) => (await import("./download.js")).prepareDownload(...call);
