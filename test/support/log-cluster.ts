import { FakeLogs } from './fake-logs.js';
import { object } from './objects.js';

/** A registered cluster with the StatefulSet shop/web, whose pods the test adds. It is paused, so only logs are read. */
export async function logCluster(fleet) {
  const cluster = await fleet.cluster();
  const logs = new FakeLogs(cluster.api);
  const labels = { app: 'web' };
  cluster.api.apply({ ...object('StatefulSet', 'web'), spec: { selector: { matchLabels: labels } } });
  await cluster.register({ enabled: false });
  return {
    cluster,
    api: cluster.api,
    logs,
    addWeb: (name, options = {}) => logs.addPod(name, { owner: 'StatefulSet/web', labels, ...options }),
    /** Outdates what the server has cached of the cluster's objects. */
    refresh: () => fleet.clock.advance(5000),
  };
}

export const numbered = (count, width = 0) =>
  Array.from({ length: count }, (_, n) => `line ${n}`.padEnd(width));
export const texts = (lines) => lines.map(({ text }) => text);
