const { createRegistry } = await import(process.env.REGISTRY_MODULE);

export const list = await createRegistry().definitions();
