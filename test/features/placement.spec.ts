import { expect, test } from '@jest/globals';
import { APPLY_RBAC_MANIFEST } from '#platform/kubernetes';
import { useFleets } from '../support/fleet.js';
import { budget, csiNode, mounting, pod, volume, ZONE, zonalDisk } from '../support/placement/objects.js';
import { addPoolNode, inPool } from '../support/pool-cluster.js';

const startFleet = useFleets();

test('a placement reads volumes and budgets, and claims no node that it cannot check', async () => {
  const fleet = await startFleet();
  const prod = await fleet.cluster('prod', { nodes: [] });
  for (const name of ['a', 'b', 'c']) {
    addPoolNode(prod, name, inPool('general', { [ZONE]: 'east' }));
    prod.api.apply(csiNode(name, 5));
  }
  const objects = [
    ...volume('data', zonalDisk('east')),
    pod('db-0', 'a', { volumes: mounting('data') }),
    pod('web-1', 'b'),
    pod('cache-1', 'c'),
    budget('cache', 0),
  ];
  for (const object of objects) prod.api.apply(object);
  await prod.register();
  async function place() {
    const [{ removableNodeNames, reason }] = (await prod.get('nodePools { removableNodeNames reason }'))
      .nodePools;
    return [removableNodeNames?.toSorted() ?? null, reason];
  }

  const withEverything = [
    ['a', 'b'],
    'c stays. Pod shop/cache-1 has a PodDisruptionBudget that allows no disruption.',
  ];
  expect(await place()).toEqual(withEverything);

  for (const resource of ['persistentvolumes', 'persistentvolumeclaims', 'csinodes']) {
    const allow = prod.api.forbid(resource);
    await fleet.rounds();
    expect(await place()).toEqual([
      ['b'],
      expect.stringContaining(`with volumes stay. ${APPLY_RBAC_MANIFEST}`),
    ]);
    allow();
  }

  const allow = prod.api.forbid('poddisruptionbudgets');
  await fleet.rounds();
  expect(await place()).toEqual([
    null,
    `kubetide may not list poddisruptionbudgets in cluster prod. ${APPLY_RBAC_MANIFEST}`,
  ]);
  allow();
  expect(await place()).toEqual(withEverything);
});
