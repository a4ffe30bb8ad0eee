import type { Host } from "../../../context/host.js";
import type { CONNECTION } from "./part.js";

export const loadConnection = (host: Host) => (host.part("connection") as typeof CONNECTION)();
