import type { AlertNotification } from '../alert-notification.js';
import { alertFields } from './alertmanager.js';
import { inBatches } from './batches.js';
import { fingerprint, type FormatContext, type Format, type MessageContent } from './message-content.js';

/** Go's zero time, which Alertmanager uses as the end of an alert that is still firing. */
const NO_END = '0001-01-01T00:00:00Z';

const isFiring = ({ endsAt }: AlertNotification): boolean => endsAt === null;

const toAlert = (notification: AlertNotification, baseUrl: string) => ({
  status: isFiring(notification) ? 'firing' : 'resolved',
  ...alertFields(notification, notification.endsAt ?? 0, baseUrl),
  ...(isFiring(notification) && { endsAt: NO_END }),
  fingerprint: fingerprint(notification),
});

function commonEntries([first = {}, ...others]: Readonly<Record<string, string>>[]): Record<string, string> {
  return Object.fromEntries(
    Object.entries(first).filter(([key, value]) => others.every((other) => other[key] === value)),
  );
}

/**
 * Changed alerts are never truncated, and take as many messages as they need. Unchanged alerts fill the remaining
 * space.
 */
function messages(
  cluster: MessageContent['cluster'],
  changed: readonly AlertNotification[],
  unchanged: readonly AlertNotification[],
  context: FormatContext,
) {
  const all = [...changed, ...unchanged];
  // Receivers close their ticket for a groupKey on "resolved", so the status describes the whole group.
  const status = all.some(isFiring) ? 'firing' : 'resolved';
  return inBatches(all)
    .slice(0, Math.max(1, inBatches(changed).length))
    .map((batch) => {
      const alerts = batch.map((notification) => toAlert(notification, context.baseUrl));
      return {
        version: '4',
        groupKey: `{}:{cluster_id="${cluster.id}"}`,
        truncatedAlerts: all.length - alerts.length,
        status,
        receiver: context.receiverName,
        groupLabels: { cluster: cluster.name },
        commonLabels: commonEntries(alerts.map(({ labels }) => labels)),
        commonAnnotations: commonEntries(alerts.map(({ annotations }) => annotations)),
        externalURL: context.baseUrl,
        alerts,
      };
    });
}

/**
 * Webhook consumers expect an alert to fire before it resolves, so a missed alert is sent twice: as firing, and then
 * as resolved.
 */
export const webhookFormat: Format = ({ cluster, fired, stillFiring, resolved, missed }, context) => {
  if (missed.length === 0) return messages(cluster, [...fired, ...resolved], stillFiring, context);
  const asFired = missed.map((notification) => ({ ...notification, endsAt: null, resolution: undefined }));
  return [
    ...messages(cluster, [...asFired, ...fired], stillFiring, context),
    ...messages(cluster, [...missed, ...resolved], [...fired, ...stillFiring], context),
  ];
};
