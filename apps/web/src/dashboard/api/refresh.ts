const listeners = new Set<() => void>();

/** Has every query on the screen asked again, as after a round or a mutation. */
export function refreshQueries(): void {
  for (const listener of listeners) listener();
}

/** Returns the function that stops listening. */
export function onRefresh(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
