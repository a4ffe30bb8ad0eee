// From the text of a curl command to the file of one tool, with no I/O. Load it on first use: it brings a Bash parser.
import { compact } from "../../runtime/core/json/value.js";
import { TOOL_NAME } from "../../runtime/core/names.js";
import { ImportError, Unsupported } from "../importing/errors.js";
import { prefixOf } from "../importing/names.js";
import { printYaml } from "../importing/print-yaml.js";
import { oneLine, shortened, withoutVariables } from "../importing/prose.js";
import { analyze } from "../project/analyze.js";
import { compileFiles, isServicePath, type Sources } from "../project/definition-tree.js";
import { Credentials, type SampleVariable } from "../samples/credentials.js";
import { toolFrom } from "../samples/definition.js";
import { readCommandLine } from "./command-line.js";
import { NO_NEED, sampleOf } from "./request.js";

export interface CurlImport {
  /** Where the file belongs, from the project's folder. */
  path: string;
  text: string;
  /** What was not carried over or needs a look, each as a clause. They hold no credential. */
  notes: string[];
  /** The variables that the tool needs. */
  variables: SampleVariable[];
  /** The parameters that a call must give. Each other one has the command's value as its default. */
  required: string[];
}

const TOOLSET = "imported";

function convert(command: string, name: string, sources: Sources): CurlImport {
  const path = `definitions/${name}.yaml`;
  const holder = compileFiles(sources)
    .flatMap(({ tools }) => tools)
    .find(({ plan }) => plan.name === name)?.place.file.path;
  if (holder) throw new ImportError(`${holder} already defines ${name}. Choose another name.`);
  if (sources[path]?.length) throw new ImportError(`${path} already exists. Choose another name.`);

  const line = readCommandLine(command);
  const { sample, notes: lost } = sampleOf(line);
  const credentials = new Credentials(prefixOf(name));
  for (const [variable, value] of line.variables) credentials.adopt(variable, "the command reads it", value);
  toolFrom(sample, credentials, "default");
  const { keys, path: route, host, notes: own } = toolFrom(sample, credentials, "default");
  const notes = [...new Set([...lost, ...own])].map(oneLine);
  const description = withoutVariables(shortened(oneLine(`${sample.method} ${route || "/"} on ${host}.`), 300));
  const print = (toolset?: string) =>
    printYaml(compact({ name, description, toolset, ...keys }), [
      "Imported from a curl command. Say in the description what the tool does: a model chooses it by that.",
      ...notes.filter((note) => !note.startsWith(NO_NEED)).map((note) => `Note: ${note}.`),
    ]);
  const problemsOf = (text: string) =>
    analyze({ ...sources, [path]: text }).diagnostics.filter(({ file }) => file === path);

  let text = print();
  let problems = problemsOf(text);
  if (problems.some(({ code }) => code === "tool_in_no_toolset")) {
    text = print(TOOLSET);
    problems = problemsOf(text);
  }
  const error = problems.find(({ severity }) => severity === "error");
  if (error) throw new Unsupported(`it would not compile: ${error.message.replace(/\.$/, "")}`);
  const outer = Object.keys(sources).find((file) => isServicePath(file) && file.split("/").length === 2);
  return {
    path,
    text,
    notes: [
      ...notes,
      ...problems.map(({ message, hint }) => `check --strict will say: ${message} ${hint ?? ""}`.replace(/[. ]+$/, "")),
      ...(outer ? [`${outer} applies to this tool too, with any credentials in it`] : []),
    ],
    variables: [...credentials.variables.values()].filter((variable) => text.includes(`\${${variable.name}}`)),
    required: Object.entries(keys.parameters ?? {}).flatMap(([parameter, { required }]) => (required ? parameter : [])),
  };
}

/**
 * Throws an `ImportError`, whose message is for the user. Given the project's `sources`, it refuses a name that is
 * taken, and puts the tool in a toolset if the project has any.
 */
export function importCurl(command: string, name: string, sources: Sources = {}): CurlImport {
  if (!TOOL_NAME.test(name))
    throw new ImportError("A tool's name is a letter and then letters, digits or underscores, 64 at most.");
  try {
    return convert(command, name, sources);
  } catch (thrown) {
    if (thrown instanceof URIError) throw new ImportError("The command holds broken Unicode. Copy it again.");
    if (thrown instanceof RangeError) throw new ImportError("The command is nested too deeply to be read.");
    throw thrown instanceof Unsupported ? new ImportError(`This cannot become a tool: ${thrown.message}.`) : thrown;
  }
}
