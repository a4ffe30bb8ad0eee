// Nothing is compiled until a tool's first call, so the libraries are only loaded.
import "ajv";
import "handlebars";
import "jsonata";
import "undici";

const { tools } = await import(process.env.TOOLS_MODULE);

export const list = tools.map(({ name, description, parameters }) => ({
  type: "function",
  function: { name, description, parameters },
}));
