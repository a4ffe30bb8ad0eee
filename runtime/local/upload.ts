import type { Host } from "../context/host.js";
import type { ValuePlan } from "../plan/project.js";
import type { RenderInput } from "../templates/template.js";
import { checkStaysInFolder } from "./fixed-folder.js";
import { PathPolicy } from "./path-policy.js";
import { LOCAL_SETTINGS } from "./settings.js";
import { fileFailure, readBytes } from "./storage.js";

/** The bytes of a `$file` that is given by its path. */
export function readUpload(given: string, plan: ValuePlan, input: RenderInput, host: Host): Buffer {
  checkStaysInFolder(given, plan, input);
  try {
    return readBytes(new PathPolicy(host).admit(given, "read"), host.resource(LOCAL_SETTINGS).maxFileBytes, given);
  } catch (thrown) {
    throw fileFailure(thrown, given);
  }
}
