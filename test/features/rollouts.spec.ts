import { expect, test } from '@jest/globals';
import { iso, SO_FAR, useFleets } from '../support/fleet.js';
import { MINUTE } from '../support/manual-clock.js';
import { object, pod, podStats } from '../support/objects.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();
const web = (containers, spec = {}) => ({
  ...object('Deployment', 'web'),
  spec: { template: { spec: { containers } }, ...spec },
});
const main = (image, requests) => ({ name: 'main', image, resources: { requests } });

test('a change of images or resources is a rollout, once, also if it came while the server was down', async () => {
  const fleet = await startFleet();
  const prod = await fleet.cluster();
  prod.api.apply(web([main('web:1', { cpu: '0.5', memory: '1Gi' })]));
  prod.api.apply(pod('web-a', { owner: 'Deployment/web' }));
  prod.pods.a = (time) => [podStats('web-a', time)];
  await prod.register();
  const deploy = async (deployment) => {
    await prod.change((api) => api.apply(deployment));
    await fleet.rounds(1);
  };

  await deploy(web([main('web:1', { cpu: '500m', memory: '1024Mi' })], { replicas: 5 }));
  await deploy(web([main('web:2', { cpu: '250m', memory: '1Gi' })]));
  await fleet.app.stop();
  prod.api.apply(web([main('web:2', { cpu: '250m' }), { name: 'proxy', image: 'proxy:1' }]));
  fleet.clock.advance(MINUTE);
  await fleet.start();
  await fleet.rounds(1);

  const rollouts = async (args) =>
    (
      await prod.get(
        `rollouts(${args}) { totalCount pageInfo { endCursor } items { at workload component { level } changes { container field before after } } }`,
      )
    ).rollouts;
  const newest = await rollouts(`range: ${SO_FAR}, first: 1`);
  const about = { workload: 'web', component: { level: 'WORKLOAD' } };
  expect(newest.totalCount).toBe(2);
  expect([...newest.items, ...(await rollouts(`after: "${newest.pageInfo.endCursor}"`)).items]).toEqual([
    {
      ...about,
      at: iso(3.5),
      changes: [
        { container: 'main', field: 'MEMORY_REQUEST', before: '1Gi', after: null },
        { container: 'proxy', field: 'IMAGE', before: null, after: 'proxy:1' },
      ],
    },
    {
      ...about,
      at: iso(1.5),
      changes: [
        { container: 'main', field: 'IMAGE', before: 'web:1', after: 'web:2' },
        { container: 'main', field: 'CPU_REQUEST', before: '500m', after: '250m' },
      ],
    },
  ]);
  expect((await rollouts('filter: { workload: "db" }')).totalCount).toBe(0);

  await fleet.app.query(`mutation { clusterDelete(id: "${prod.id}") { deletedId } }`);
  await fleet.collector.idle();
  expect(
    await sql(
      fleet.databaseUrl,
      'SELECT 1 FROM rollout UNION SELECT 1 FROM workload_spec UNION SELECT 1 FROM autoscaling',
    ),
  ).toEqual([]);
});
