import { overview } from "../state/project.js";
import { Banner } from "./parts.js";

export function HeldNotice() {
  const held = overview.value?.held ?? [];
  if (held.length === 0) return null;
  return (
    <Banner tone="info">
      <p>
        Pasted credentials are kept in memory until the server stops. To keep them, set <code>{held.join(", ")}</code>{" "}
        in <code>.env</code>.
      </p>
    </Banner>
  );
}
