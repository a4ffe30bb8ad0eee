import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { draftPaths } from "../state/drafts.js";
import { type OpenFile, openFile } from "../state/open-file.js";
import { refreshOverview } from "../state/project.js";
import { fileLink } from "../state/route.js";
import { ask } from "../state/server.js";
import { trialOf } from "../state/trial.js";
import { MODIFIER, messageOf } from "../words.js";
import { Banner, useShortcut } from "./parts.js";

const EXAMPLE = "curl 'https://api.example.com/tickets?state=open' \\\n  -H 'Authorization: Bearer …'";

async function start(name: string, curl: string): Promise<OpenFile> {
  const { path, text, notes } = await ask("start", { name, curl, taken: [...draftPaths.value] });
  const file = openFile(path);
  file.edit(text);
  file.notice.value = notes.length > 0 ? { tone: "warning", lines: notes } : undefined;
  void refreshOverview();
  location.hash = fileLink(path);
  return file;
}

export function StartPage({ isFirst }: { isFirst: boolean }) {
  // The command may hold a credential, so it is not kept as a draft is.
  const [curl, name, failure] = [useSignal(""), useSignal(""), useSignal("")];
  const [form, command] = [useRef<HTMLFormElement>(null), useRef<HTMLTextAreaElement>(null)];
  useEffect(() => command.current?.focus(), [command]);
  const starting = useRef<Promise<OpenFile | undefined> | undefined>(undefined);
  // Once the tool is being started, the key is meant for the page that follows.
  useShortcut("Enter", () => {
    if (starting.current) void starting.current.then((file) => file && trialOf(file).send());
    else form.current?.requestSubmit();
  });
  const submit = (event: Event) => {
    event.preventDefault();
    starting.current ??= start(name.value.trim(), curl.value).catch((thrown) => {
      failure.value = messageOf(thrown);
      starting.current = undefined;
      return undefined;
    });
  };
  return (
    <div class="page start">
      <header>
        <h1>{isFirst ? "Make your first tool" : "New tool"}</h1>
        <p>Paste a curl command from an API's documentation, or from “Copy as cURL” in your browser.</p>
      </header>
      <form ref={form} class="card" onSubmit={submit} autocomplete="off">
        <label>
          <span>curl command</span>
          <textarea
            ref={command}
            rows={7}
            required
            spellcheck={false}
            placeholder={EXAMPLE}
            value={curl.value}
            onInput={({ currentTarget }) => (curl.value = currentTarget.value)}
          />
        </label>
        <label>
          <span>Name of the tool</span>
          <input
            required
            spellcheck={false}
            placeholder="find_tickets"
            value={name.value}
            onInput={({ currentTarget }) => (name.value = currentTarget.value)}
          />
        </label>
        {failure.value && <Banner tone="error">{failure.value}</Banner>}
        <footer>
          <p class="faint">Nothing is sent or saved yet. Credentials become variables, and never enter the file.</p>
          <button type="submit" class="primary" title={`${MODIFIER}Enter`}>
            Start the tool
          </button>
        </footer>
      </form>
      <ol class="steps">
        <li>
          <strong>Send it</strong>See the request first, then the reply.
        </li>
        <li>
          <strong>Pick fields</strong>Click what the model needs from the reply.
        </li>
        <li>
          <strong>Save as a test</strong>The call becomes a test that runs offline.
        </li>
      </ol>
    </div>
  );
}
