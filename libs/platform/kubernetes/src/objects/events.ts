import type { CoreV1Event } from '@kubernetes/client-node';

export type KubeEvent = Partial<CoreV1Event>;

/** How often an event has happened. Reporters that use the API `events.k8s.io` count in `series`. */
export const eventCount = ({ series, count }: KubeEvent): number =>
  Math.max(1, (series?.count ?? count ?? 1) | 0);
