/** Structured logging, as in the server. */
export type RelayLog = Record<'info' | 'warn', (fields: Record<string, unknown>, message: string) => void>;
