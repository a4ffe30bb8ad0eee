// Ajv, Handlebars, undici and JSONata, each used as its own documentation shows, and compiled on a tool's first call.
import Ajv from "ajv";
import Handlebars from "handlebars";
import jsonata from "jsonata";
import { request } from "undici";
import { PARAMETERS, TRANSFORMS } from "../workload.mjs";

export function open(tools) {
  const { API_URL, API_TOKEN } = process.env;
  const ajv = new Ajv({ useDefaults: true });
  Handlebars.registerHelper("encode", encodeURIComponent);
  const compiled = new Map();
  const compile = ({ kind, path }) => ({
    validate: ajv.compile(PARAMETERS[kind]),
    url: Handlebars.compile(
      kind === "get_user" ? `${path}/{{encode id}}` : `${path}?query={{encode query}}&limit={{limit}}`,
      { noEscape: true },
    ),
    transform: jsonata(TRANSFORMS[kind]),
  });
  return {
    async call(name, text) {
      if (!compiled.has(name)) compiled.set(name, compile(tools.find((tool) => tool.name === name)));
      const { validate, url, transform } = compiled.get(name);
      const args = JSON.parse(text);
      if (!validate(args)) throw new Error(ajv.errorsText(validate.errors));
      const { statusCode, body } = await request(API_URL + url(args), {
        headers: { authorization: `Bearer ${API_TOKEN}` },
        signal: AbortSignal.timeout(30_000),
      });
      if (statusCode !== 200) throw new Error(`HTTP ${statusCode}`);
      return JSON.stringify(await transform.evaluate(await body.json()));
    },
  };
}
