import type { ListedToolset, Overview } from "../protocol.js";
import { select, selection } from "../state/project.js";
import { counted, number } from "../words.js";
import { useFirst } from "./parts.js";
import { BOX, lineBetween, placeToolsets } from "./toolset-layout.js";

const toggled = (names: string[], name: string) =>
  names.includes(name) ? names.filter((other) => other !== name) : [...names, name];

function Toolset({ toolset, x, y }: { toolset: ListedToolset; x?: number; y?: number }) {
  const { name, description, state, offered, tools, tokens } = toolset;
  const { enabled, disabled } = selection.value;
  const size = { width: `${BOX.width}px`, height: `${BOX.height}px` };
  return (
    <li class="toolset" data-state={state} style={x === undefined ? size : { ...size, left: `${x}px`, top: `${y}px` }}>
      <label title={description}>
        <input
          type="checkbox"
          aria-label={`Enable ${name}`}
          checked={enabled.includes(name)}
          onChange={() => select({ enabled: toggled(enabled, name) })}
        />
        <strong>{name}</strong>
        <span>
          {state === "enabled" ? `${number(offered)} of ${number(tools)} offered` : state} · {counted(tokens, "token")}
        </span>
      </label>
      <button
        type="button"
        class="quiet"
        aria-label={`Disable ${name}`}
        title="Take its tools away"
        aria-pressed={disabled.includes(name)}
        onClick={() => select({ disabled: toggled(disabled, name) })}
      >
        −
      </button>
    </li>
  );
}

function Drawing({ placed }: { placed: ReturnType<typeof placeToolsets> }) {
  const boxes = [...placed.values()];
  const width = Math.max(...boxes.map(({ x }) => x)) + BOX.width;
  const height = Math.max(...boxes.map(({ y }) => y)) + BOX.height;
  const lines = boxes.flatMap((from) =>
    from.toolset.includes.flatMap((name) => placed.get(name) ?? []).map((to) => ({ from, to })),
  );
  return (
    <div class="drawing">
      <svg width={width} height={height} role="img">
        <title>{lines.map(({ from, to }) => `${from.toolset.name} includes ${to.toolset.name}.`).join(" ")}</title>
        {lines.map(({ from, to }) => (
          <path
            key={`${from.toolset.name} ${to.toolset.name}`}
            d={lineBetween(from, to)}
            class={from.toolset.state === "enabled" && to.toolset.state === "enabled" ? "live" : ""}
          />
        ))}
      </svg>
      <ul>
        {boxes.map((box) => (
          <Toolset key={box.toolset.name} {...box} />
        ))}
      </ul>
    </div>
  );
}

export function ToolsetMap({ project: { toolsets, platforms } }: { project: Overview }) {
  const placed = placeToolsets(toolsets);
  const [apart, more] = useFirst(toolsets.filter(({ name }) => !placed.has(name)));
  const { enabled, disabled, platform } = selection.value;
  const flags = [
    platform && `--platform ${platform}`,
    enabled.length > 0 && `--toolset ${enabled}`,
    disabled.length > 0 && `--disable-toolset ${disabled}`,
  ].filter(Boolean);
  return (
    <section>
      <div class="section-head">
        <h2>Toolsets</h2>
        <p>
          {flags.length > 0 ? (
            <code>{flags.join(" ")}</code>
          ) : (
            "Tick some, or take some away, to see what a selection leaves."
          )}
        </p>
        {flags.length > 0 && (
          <button
            type="button"
            class="quiet"
            onClick={() => select({ enabled: [], disabled: [], platform: undefined })}
          >
            Clear
          </button>
        )}
        {platforms.length > 0 && (
          <select
            aria-label="Platform"
            value={platform ?? ""}
            onChange={({ currentTarget }) => select({ platform: currentTarget.value || undefined })}
          >
            <option value="">No platform</option>
            {platforms.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
      </div>
      <div class="card toolsets">
        {placed.size > 0 && <Drawing placed={placed} />}
        {apart.length > 0 && (
          <ul class="apart">
            {apart.map((toolset) => (
              <Toolset key={toolset.name} toolset={toolset} />
            ))}
          </ul>
        )}
        {more}
      </div>
    </section>
  );
}
