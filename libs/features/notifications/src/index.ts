export { AlertFilter, AlertFilterInput, normalizeFilter, normalizeSelector } from './alert-filter.js';
export {
  Severity,
  type AlertNotification,
  type OutgoingAlert,
  type ResolvedAlert,
} from './alert-notification.js';
export { checkQuota, confine } from './confine.js';
export {
  confinedNamespaces,
  confineMatch,
  forgetClusterIn,
  manages,
  ScopeField,
  seesWhole,
  type Confinement,
  type LabeledCluster,
} from './confinement.js';
export { isIdentityLabel, type IdentityLabel } from './identity-labels.js';
export { NotificationsModule } from './notifications.module.js';
export { Outbox } from './outbox/outbox.js';
export { ReceiverKind } from './receivers/receiver-kind.js';
export { parseHttpUrl, parseReceiverUrl } from './receivers/receiver-url.js';
export { NotificationSender } from './sending/notification-sender.js';
export { DirectSender, PLACEHOLDER_CLUSTER } from './sending/direct-sender.js';
export type { SendFailure } from './sending/failure.js';
export { post, type Destination } from './sending/post-json.js';
export { checkFileReceiver, FileReceivers } from './receivers/file-receivers.js';
export { type ReceiverCreateInput } from './receivers/receiver-inputs.js';
export { ReceiverEntity } from './receivers/receiver.entity.js';
