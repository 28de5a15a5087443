export { DeliveryModule } from './delivery.module.js';
export { Severity, type Bulletin, type Notice } from './notice.js';
export { Outbox } from './outbox/outbox.js';
export { Courier } from './sending/courier.js';
