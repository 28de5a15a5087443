import { disk, GIB, pod, podStats } from './objects.js';

/** Runs these pods on the cluster's node `a`, in place of any before. A pod with `usedGib` mounts a PVC of 100 GiB. */
export function runPods(cluster, pods) {
  for (const { name, ...options } of pods) cluster.api.apply(pod(name, options));
  cluster.pods.a = (time) =>
    pods.map(({ name, usedGib, namespace = 'shop', uid }) => {
      const pvcRef = { name: `data-${name}`, namespace };
      const volume = usedGib ? [{ name: 'data', pvcRef, ...disk(time, usedGib * GIB) }] : [];
      return podStats(name, time, { namespace, uid, override: { volume } });
    });
}

/** The clusters prod and staging. In prod, the pod writer-0 has been recreated and the pod old-writer deleted. */
export async function namedFleet(fleet) {
  const [prod, staging] = [
    await fleet.cluster('prod'),
    await fleet.cluster('staging', { nodes: ['a', 'writer-pool'] }),
  ];
  const writer = { name: 'writer-0', owner: 'StatefulSet/writer', usedGib: 40 };
  const ledger = { name: 'ledger-0', namespace: 'bank', owner: 'StatefulSet/ledger', usedGib: 70 };
  runPods(prod, [writer, ledger, { name: 'old-writer', owner: 'StatefulSet/writer' }]);
  runPods(staging, [{ ...writer, usedGib: 90 }]);
  await prod.register({ labels: [{ key: 'env', value: 'prod' }] });
  await staging.register({ labels: [{ key: 'env', value: 'test' }] });
  await fleet.rounds(1);
  await prod.change((api) => {
    for (const name of ['writer-0', 'old-writer']) api.remove('Pod', 'shop', name);
    runPods(prod, [{ ...writer, uid: 'second' }, ledger]);
  });
  await fleet.rounds(2);
  return { prod, staging };
}
