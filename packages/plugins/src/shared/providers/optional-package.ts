/** Loads a package that may not be installed, and says how to add it if it is not. */
export async function importOptionalPackage<Module>(
  name: string,
  load: () => Promise<Module>,
): Promise<Module> {
  try {
    return await load();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.endsWith("MODULE_NOT_FOUND") || !message.includes(name.split("@").slice(0, 2).join("@")))
      throw error;
    throw new Error(`The package that it needs is not installed. Add it with \`npm install ${name}\`.`, {
      cause: error,
    });
  }
}
