/** The web platform has no programs. */
export const findProgram = async (_program: string, _searchPath: string): Promise<string | undefined> => undefined;
