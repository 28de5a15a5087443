export { DeliveryModule } from './delivery.module.js';
export { Severity, type Bulletin, type Notice } from './notice.js';
export { readDeliveryBacklog, type DeliveryBacklog } from './outbox/backlog.js';
export { Outbox } from './outbox/outbox.js';
export { Courier } from './sending/courier.js';
export { ReceiverKind } from './receivers/receiver-kind.js';
export { parseReceiverUrl } from './receivers/receiver-url.js';
export type { Failure } from './sending/failure.js';
export { post, type Destination } from './sending/post-json.js';
