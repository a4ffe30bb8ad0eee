/** `file` is what `findDriver` gave. */
export const loadDriver = <Driver>(file: string): Driver =>
  process.getBuiltinModule("node:module").createRequire(file)(file);
