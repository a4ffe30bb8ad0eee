import type { Parameter } from "../protocol.js";
import type { Trial } from "../state/trial.js";

function Field({ parameter, value, set }: { parameter: Parameter; value: string; set(value: string): void }) {
  const { name, type, required, description, choices, fallback } = parameter;
  const shared = {
    value,
    "aria-required": required,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => set(currentTarget.value),
  };
  const takesJson = /array|object/.test(type);
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: each branch is one
    <label title={description} class={takesJson ? "wide" : undefined}>
      <span>
        <code>{name}</code> <span class="faint">{required ? `${type}, required` : type}</span>
      </span>
      {choices ? (
        <select {...shared}>
          <option value="">{fallback === undefined ? "(not set)" : `(default: ${fallback})`}</option>
          {[...new Set([...choices, value])].filter(Boolean).map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : takesJson || value.includes("\n") ? (
        <textarea {...shared} rows={2} spellcheck={false} placeholder={fallback ?? description ?? "JSON"} />
      ) : (
        <input {...shared} spellcheck={false} placeholder={fallback ?? description} />
      )}
    </label>
  );
}

export function ArgumentsForm({ trial, parameters }: { trial: Trial; parameters: Parameter[] }) {
  const values = trial.values();
  const submit = (event: Event) => {
    event.preventDefault();
    void trial.send();
  };
  return (
    <form id="arguments" class="arguments" autocomplete="off" onSubmit={submit}>
      {parameters.map((parameter) => (
        <Field
          key={parameter.name}
          parameter={parameter}
          value={values[parameter.name] ?? ""}
          set={(value) => trial.file.setValues({ ...trial.file.values.peek(), [parameter.name]: value })}
        />
      ))}
      {parameters.length === 0 && <p class="faint">It takes no arguments.</p>}
    </form>
  );
}
