const MAX_SERIAL = 2 ** 31 - 1;

/** PostgreSQL fails a query that compares the id with anything else. */
export const isClusterId = (id: number): boolean => Number.isInteger(id) && id >= 1 && id <= MAX_SERIAL;

/** Null if no cluster can have this id. */
export function parseClusterId(text: string): number | null {
  const id = Number(text);
  return /^\d+$/.test(text.trim()) && isClusterId(id) ? id : null;
}
