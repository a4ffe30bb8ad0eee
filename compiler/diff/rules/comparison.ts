import type { Finding } from "../basis/finding.js";
import type { Sides } from "../basis/side.js";
import type { Powers } from "../reach/powers.js";

/** What every rule is given. */
export interface Comparison extends Sides {
  powers: { before: Powers; after: Powers };
  add(finding: Finding): void;
}
