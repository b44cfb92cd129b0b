// A browser may refuse any use of its storage. What was to be kept then lasts until the page is left.

export function ifAllowed<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
