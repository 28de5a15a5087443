const MAX_LISTED = 4;

/** Joins the first few items, and counts the rest. */
export function shortList(items: readonly string[]): string {
  const more = items.length - MAX_LISTED;
  return items.slice(0, MAX_LISTED).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
