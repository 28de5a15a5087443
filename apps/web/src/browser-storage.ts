/** Uses local storage, or gives null where the browser forbids it, so that a page still works there. */
export function withStorage<T>(use: (storage: Storage) => T): T | null {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
