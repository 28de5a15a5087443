/** Null or empty text removes a parameter. */
export type ParamChanges = Record<string, string | null>;

/** A query string, with its question mark, or nothing. */
export function changedSearch(search: string, changes: ParamChanges): string {
  const params = new URLSearchParams(search);
  for (const [name, value] of Object.entries(changes)) {
    if (value) params.set(name, value);
    else params.delete(name);
  }
  // Colons are allowed here, and keep times readable.
  return params.size > 0 ? `?${params.toString().replaceAll('%3A', ':')}` : '';
}

/** The choice that a parameter names, or else the first. */
export function chosen<Choices extends readonly [{ id: string }, ...{ id: string }[]]>(
  choices: Choices,
  id: string | null,
): Choices[number] {
  return choices.find((choice) => choice.id === id) ?? choices[0];
}

/** The number of rows before a page. A live list has this in place of a cursor, which would stop its range from moving. */
export function offsetIn(params: URLSearchParams): number {
  const after = params.get('after') ?? '';
  return /^\d{1,9}$/.test(after) ? Number(after) : 0;
}
