import type { AlertNotification } from '../alert-notification.js';

const BATCH_SIZE = 500;
/** With the fields that a format adds, this keeps a request under the megabyte that many proxies allow. */
const BATCH_BYTES = 700_000;

export function inBatches(notifications: readonly AlertNotification[]): AlertNotification[][] {
  const batches: AlertNotification[][] = [];
  let batchBytes = 0;
  for (const notification of notifications) {
    const bytes = Buffer.byteLength(JSON.stringify(notification));
    const batch = batches.at(-1);
    const fits = batch && batch.length < BATCH_SIZE && batchBytes + bytes <= BATCH_BYTES;
    if (fits) batch.push(notification);
    else batches.push([notification]);
    batchBytes = fits ? batchBytes + bytes : bytes;
  }
  return batches;
}
