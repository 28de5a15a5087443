/** The kinds are the `errorType` values of Prometheus' HTTP API. */
export class PromqlError extends Error {
  constructor(
    readonly kind: 'bad_data' | 'execution' | 'timeout' | 'canceled',
    message: string,
  ) {
    super(message);
  }
}

/** Says where an offset is in a query, as `line:column`. */
export function position(text: string, offset: number): string {
  const lines = text.slice(0, offset).split('\n');
  return `${lines.length}:${(lines.at(-1) ?? '').length + 1}`;
}
