// The varied tools, written out one by one as the user of each peer would write them.
const literal = (value) => JSON.stringify(value, null, 2).replace(/^( *)"(\w+)":/gm, "$1$2:");
const namesOf = ({ properties }) => Object.keys(properties);
const transformOf = (fields) => `{ ${fields.map((field) => `"${field}": data.${field}`).join(", ")} }`;

function yamlParameters({ properties, required = [] }) {
  return Object.fromEntries(
    Object.entries(properties).map(([name, schema]) => [
      name,
      {
        ...schema,
        ...(schema.properties && { properties: yamlParameters(schema) }),
        required: required.includes(name) || undefined,
      },
    ]),
  );
}

/** What a tool's YAML file holds. */
export function yamlDefinition({ name, description, method, path, parameters, fields }) {
  const values = Object.fromEntries(namesOf(parameters).map((key) => [key, `{{${key}}}`]));
  return {
    name,
    description,
    parameters: yamlParameters(parameters),
    execution: { method, url: path, [method === "GET" ? "params" : "body"]: values },
    output: { transform: transformOf(fields) },
  };
}

function plainTool({ name, description, method, path, parameters, fields }) {
  const query = namesOf(parameters).map((key) => `${key}={{encode ${key}}}`);
  const url = method === "GET" && query.length > 0 ? `${path}?${query.join("&")}` : path;
  return { name, description, parameters, method, url, transform: transformOf(fields) };
}

const utcpTool = ({ name, description, method, path, parameters }) => ({
  name: `api.${name}`,
  description,
  inputs: parameters,
  tool_call_template: {
    name: "api",
    call_template_type: "http",
    http_method: method,
    url: `\${URL}${path}`,
    headers: { Authorization: "Bearer ${TOKEN}" },
  },
});

const ZOD_TYPES = {
  string: (schema) => (schema.enum ? `z.enum(${JSON.stringify(schema.enum)})` : "z.string()"),
  integer: () => "z.number().int()",
  number: () => "z.number()",
  boolean: () => "z.boolean()",
  array: ({ items }) => `z.array(${zodOf(items)})`,
  object: ({ properties, required = [] }) => {
    const fields = Object.entries(properties).map(([key, field]) => `${key}: ${zodOf(field, !required.includes(key))}`);
    return `z.object({ ${fields.join(", ")} })`;
  },
};

function zodOf(schema, isOptional = false) {
  const call = (method, value) => (value === undefined ? "" : `.${method}(${JSON.stringify(value)})`);
  return [
    ZOD_TYPES[schema.type](schema),
    call("min", schema.minimum ?? schema.minLength),
    call("max", schema.maximum ?? schema.maxLength ?? schema.maxItems),
    call("default", schema.default),
    isOptional ? ".optional()" : "",
    call("describe", schema.description),
  ].join("");
}

const langchainTool = ({ name, description, method, path, parameters, fields }) => `tool(
  async (args) => {
    const { data } = await send("${method}", "${path}", args);
    return JSON.stringify({ ${fields.map((field) => `${field}: data.${field}`).join(", ")} });
  },
  { name: "${name}", description: ${JSON.stringify(description)}, schema: ${zodOf(parameters)} },
)`;

/** The text of the module that holds a peer's tools. */
export const TOOL_MODULES = {
  "plain-libraries": (tools) => `export const tools = ${literal(tools.map(plainTool))};\n`,
  utcp: (tools) => `export const tools = ${literal(tools.map(utcpTool))};\n`,
  langchain: (tools) => `export const defineTools = (tool, z, send) => [${tools.map(langchainTool).join(",\n")}];\n`,
};
