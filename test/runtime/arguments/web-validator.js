// The validator as the web build has it, beside the one for Node.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { checkArguments } from "../../../dist/runtime/arguments/check.js";
import { SchemaValidator } from "../../../dist/runtime/arguments/schema-validator.js";
import { root } from "../../support/project.js";

const preferWebTwins = {
  name: "prefer-web-twins",
  setup(bundler) {
    bundler.onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const twin = join(resolveDir, path.replace(/\.js$/, ".web.ts"));
      return existsSync(twin) ? { path: twin } : undefined;
    });
  },
};

export async function bundleForWeb(contents) {
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: join(root, "runtime/arguments") },
    bundle: true,
    minify: true,
    platform: "browser",
    format: "esm",
    write: false,
    plugins: [preferWebTwins],
  });
  return outputFiles[0].text;
}

const source = await bundleForWeb('export * from "./schema-validator.js"; export * from "./check.js";');
const web = await import(`data:text/javascript;base64,${Buffer.from(source).toString("base64")}`);

const checkerOn = (platform) => (schema, allowUnboundedWork) => {
  const validator = new platform.SchemaValidator(schema, allowUnboundedWork);
  return {
    /** Validation alone. */
    problems: (value) => validator.problemsWith(value, 100, 100, true),
    /** Repair and validation, as a call has them. */
    call(given) {
      const { args, problems } = platform.checkArguments(given, schema, validator);
      return { args, problems };
    },
  };
};

export const onWeb = checkerOn(web);
export const onNode = checkerOn({ SchemaValidator, checkArguments });
