import { maxBy } from 'es-toolkit';
import { DAY_MS } from '#platform/config';
import type { Registration } from './registrations.js';

/** Returns where and when the latest of the demo's daily faults happened. It does not tell the cause. */
export function recentFault(registrations: readonly Registration[], now: number) {
  const faults = registrations.flatMap(({ cluster, model }) =>
    model.faults.map(({ subject: { workload }, range }) => {
      const shift = Math.floor((now - range.to) / DAY_MS) * DAY_MS;
      const [from, to] = [new Date(range.from + shift), new Date(range.to + shift)];
      return { cluster: cluster.name, namespace: workload.namespace, workload: workload.name, from, to };
    }),
  );
  return maxBy(faults, ({ to }) => to.getTime());
}
