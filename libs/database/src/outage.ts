// SQLSTATE classes 08 (connection) and 57P (shutdown, start-up), too many connections, and socket errors.
const OUTAGE_CODE = /^(08|57P|53300$|E(CONN|PIPE|NOENT|TIMEDOUT|NOTFOUND|HOSTUNREACH|NETUNREACH|AI_AGAIN))/;
// pg gives these no code.
const OUTAGE_MESSAGE = /^(Connection terminated|timeout exceeded when trying to connect)/;

/** Whether the database is out of reach, as opposed to refusing a statement. */
export function isDatabaseOutage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  return ('code' in error && OUTAGE_CODE.test(String(error.code))) || OUTAGE_MESSAGE.test(error.message);
}
