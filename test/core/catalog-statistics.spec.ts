import { expect, test } from '@jest/globals';
import { range } from 'es-toolkit';
import { useFleets } from '../support/fleet.js';
import { podStats } from '../support/objects.js';
import { sql } from '../support/sql.js';

const startFleet = useFleets();

test("the planner knows a large cluster's size after its first round, without autovacuum", async () => {
  const fleet = await startFleet();
  await sql(fleet.databaseUrl, 'ALTER TABLE component SET (autovacuum_enabled = false)');
  const nodes = range(30).map((index) => `n${index}`);
  const prod = await fleet.cluster('prod', { nodes });
  for (const node of nodes)
    prod.pods[node] = (time) => range(100).map((index) => podStats(`${node}-${index}`, time));
  await prod.register();

  const [{ count }] = await sql(fleet.databaseUrl, 'SELECT count(*)::integer FROM component');
  const [explained] = await sql(
    fleet.databaseUrl,
    `EXPLAIN (FORMAT JSON) SELECT FROM component WHERE cluster_id = ${prod.id}`,
  );
  expect(count).toBeGreaterThan(6000);
  expect(explained['QUERY PLAN'][0].Plan['Plan Rows']).toBeGreaterThan(count / 2);
});
