// The part of this library that the relay uses. It loads neither undici, zod nor yaml, to keep the relay's memory low.
export { ErrorWithRemedy } from './client/kube-error.js';
export { kubeletCa, kubeletTlsOptions } from './client/kubelet-trust.js';
export { isRefusedAddress, refusedAddressError } from './client/refused-address.js';
export { openServiceAccount, type ServiceAccountFiles } from './client/service-account.js';
export { TlsDialer } from './client/tls-dialer.js';
export { isUntrustedCertificate } from './client/transport-error.js';
export { Backoff } from './lists/backoff.js';
export { ALL_KINDS, kinds } from './objects/kinds.js';
export { outboundAgent } from './proxy/outbound-agent.js';
export * from './relay/protocol.js';
export { isLoopbackUrl, parseRelayUrl, RELAY_URL_RULE } from './relay/relay-url.js';
export { SocketStream } from './relay/socket-stream.js';
export { kubeletUrl } from './sources/kubelet-url.js';
