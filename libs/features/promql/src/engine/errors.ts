/** The kinds are the `errorType` values of Prometheus' HTTP API. */
export class PromqlError extends Error {
  constructor(
    readonly kind: 'bad_data' | 'execution' | 'timeout' | 'canceled',
    message: string,
  ) {
    super(message);
  }
}
