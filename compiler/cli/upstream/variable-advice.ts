// What an import tells about a server's variables. No message quotes a value.
import type { Environment } from "../../../runtime/core/api.js";
import { hasSecretName, readVariable } from "../../../runtime/core/environment.js";
import { isEverydayWord, partsOf } from "../../../runtime/result/secret-parts.js";
import { ImportError } from "../../importing/errors.js";
import { oneLine } from "../../importing/prose.js";
import { table } from "../terminal.js";
import { type ServiceDraft, variablesRead } from "./service-draft.js";

/** The values that were taken out of the settings. They serve this once, and are kept nowhere. */
export function givenValues({ variables, embedded }: ServiceDraft): Environment {
  const unfound = [...(embedded ?? [])].filter(([, holder]) => holder);
  return Object.fromEntries([
    ...variables.flatMap(({ name, value }) => (value ? [[name, value]] : [])),
    // No server gets these. Their names have them redacted.
    ...unfound.map(([secret], index) => [`HERMES_IMPORT_${index}_SECRET`, secret]),
  ]);
}

export function refuseUnset(draft: ServiceDraft, env: Environment): void {
  const unset = variablesRead(draft).filter(({ name, required }) => required && !readVariable(env, name));
  if (draft.usersOwn !== undefined || unset.length === 0) return;
  const rows = table(unset.map(({ name, about }) => [name, oneLine(about)]));
  throw new ImportError(`The server needs variables. Set them in .env or the environment, and import again:\n${rows}`);
}

export function variableWarnings(draft: ServiceDraft, env: Environment): string[] {
  const read = new Set(variablesRead(draft).map(({ name }) => name));
  const variables = draft.variables.filter(({ name }) => read.has(name));
  const taken = variables.filter(({ name, value }) => value && readVariable(env, name) !== value);
  const unset = taken.map(({ name }) => name).filter((name) => !readVariable(env, name));
  const words = variables.filter(({ name, value = readVariable(env, name) ?? "", isSecret }) =>
    partsOf(value, isSecret || hasSecretName(name) ? "secret" : "setting").some(
      ({ secret, surroundings }) => !surroundings && isEverydayWord(secret),
    ),
  );
  const holders = new Set(draft.embedded?.values());
  return [
    ...(unset.length > 0
      ? [`Put ${unset.join(", ")} in .env. What the settings had there served this import, and was not saved.`]
      : []),
    ...taken
      .filter(({ name }) => readVariable(env, name))
      .map(
        ({ name }) =>
          `${name} is already set to another value, which the server will get from now on. If that is another service's credential, choose another --name.`,
      ),
    ...words.map(
      ({ name }) =>
        `The credential in ${name} is an ordinary word. That word will become [redacted] in the results of every tool, which spoils them and gives it away. Choose another credential, or, if it is no secret, write it in place of the variable in ${draft.path}.`,
    ),
    ...variables
      .filter(({ name }) => holders.has(name))
      .map(
        ({ name }) =>
          `${name} holds a credential among other text, and is redacted only as a whole. Put the credential in .env by itself too, under a name that ends in _SECRET.`,
      ),
  ];
}

export function keptSection({ kept = [], usersOwn }: ServiceDraft): string[] {
  if (kept.length === 0 || usersOwn !== undefined) return [];
  return [
    `Kept in _service.yaml as they were given. Check that none holds a credential\n  ${oneLine(kept.join(", "))}`,
  ];
}
