// Runs a lister, untimed, and prints its list. Only zod names its dialect in each schema.
const { list } = await import(`./listers/${process.argv[2]}.mjs`);
console.log(JSON.stringify(list, (key, value) => (key === "$schema" ? undefined : value)));
