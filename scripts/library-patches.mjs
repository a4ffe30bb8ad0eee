// Changes to the libraries that are bundled into the workers. The build fails if a library's text has moved on.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const sortByKeys = fileURLToPath(new URL("../runtime/jsonata/sort-by-keys.ts", import.meta.url));

/** Evaluates a sort term once for each item. A term that binds a variable may differ from one time to the next. */
const keyOf = (item, name) => `var ${name} = keys[index].get(${item});
  if (${name} === undefined && !keys[index].has(${item})) {
    ${name} = await evaluate(term.expression, context, env);
    term.binds ??= JSON.stringify(term).includes('"type":"bind"');
    if (!term.binds) keys[index].set(${item}, ${name});
  }`;

const PATCHES = [
  {
    file: /jsonata\.js$/,
    preamble: `var sortByKeys = require(${JSON.stringify(sortByKeys)});`,
    changes: [
      // Grouping pads an empty array in place, which would leave `[null]` in the input.
      ["input.push(undefined);", "input = [undefined];"],
      // Order-by evaluates both keys anew at each comparison, some 30 times an item for 50,000 items.
      ["var lhs = input;", "var lhs = input, keys = expr.terms.map(() => new Map());"],
      ["var aa = await evaluate(term.expression, context, env);", keyOf("a", "aa")],
      ["var bb = await evaluate(term.expression, context, env);", keyOf("b", "bb")],
      // So does a function given to `$sort`.
      [
        "closure.arity = getFunctionArity(arg);",
        `closure.arity = getFunctionArity(arg);
        if (isLambda(arg)) closure.lambda = arg;
        closure.withBody = (body, params) => apply({ ...arg, body }, params, null, environment);`,
      ],
      ["comp = comparator;", "comp = sortByKeys.byKeys(comparator);"],
    ],
  },
  {
    file: /turndown(?:\.\w+)?\.js$/,
    // This search is quadratic in each run of white space within the page.
    changes: [[String.raw`.replace(/[\t\r\n\s]+$/, '')`, ".trimEnd()"]],
  },
];

export const patchLibraries = {
  name: "patch-libraries",
  setup(bundler) {
    for (const { file, preamble = "", changes } of PATCHES) {
      bundler.onLoad({ filter: file }, ({ path }) => {
        let contents = readFileSync(path, "utf8");
        for (const [before, after] of changes) {
          const pieces = contents.split(before);
          if (pieces.length !== 2)
            throw new Error(`${path} changed: check whether this still needs a patch: ${before}`);
          contents = pieces.join(after);
        }
        return { contents: preamble + contents };
      });
    }
  },
};
