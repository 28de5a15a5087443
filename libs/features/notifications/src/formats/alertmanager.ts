import type { AlertNotification } from '../alert-notification.js';
import { inBatches } from './batches.js';
import type { Format } from './message-content.js';

const SHORTEST_VALIDITY_MS = 5 * 60_000;
const ROUNDS_OF_VALIDITY = 4;

/** Returns the fields that Alertmanager's API and its webhook share. Alertmanager rejects an end before the start. */
export const alertFields = (
  { labels, summary, description, runbookUrl, path, startsAt, resolution }: AlertNotification,
  endsAt: number,
  baseUrl: string,
) => ({
  labels,
  annotations: {
    summary,
    ...(description && { description }),
    ...(runbookUrl && { runbook_url: runbookUrl }),
    ...(resolution && { resolution }),
  },
  startsAt: new Date(startsAt).toISOString(),
  endsAt: new Date(Math.max(startsAt, endsAt)).toISOString(),
  generatorURL: baseUrl + path,
});

/** Alertmanager treats an alert as resolved once its `endsAt` has passed, so each resend extends it. */
export const alertmanagerFormat: Format = (
  { fired, stillFiring, resolved, missed },
  { now, intervalMs, baseUrl },
) => {
  const expiresAt = now + Math.max(ROUNDS_OF_VALIDITY * intervalMs, SHORTEST_VALIDITY_MS);
  const notifications = [...fired, ...resolved, ...missed, ...stillFiring];
  return inBatches(notifications).map((batch) =>
    batch.map((notification) => alertFields(notification, notification.endsAt ?? expiresAt, baseUrl)),
  );
};
