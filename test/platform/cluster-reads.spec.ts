import { afterEach, beforeAll, expect, jest, test } from '@jest/globals';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { RequestBudget } from '#platform/api';
import { withinRequest } from '#platform/common';
import { readForCluster, readPrepared } from '#platform/database';
import { useFleets } from '../support/fleet.js';

const startFleet = useFleets();
const CLUSTER_IDS = Array.from({ length: 40 }, (_, index) => index);
/** Cluster 0 has no rows, cluster 1 has one, and so on. */
const NUMBERED = 'SELECT $1::integer AS id, $2::integer * n AS product FROM generate_series(1, $1) AS n';
let dataSource, usesCitus;

beforeAll(async () => {
  dataSource = (await startFleet({ keep: true })).app.nest.get(DataSource);
  usesCitus = (await dataSource.query(`SELECT FROM pg_extension WHERE extname = 'citus'`)).length > 0;
});
afterEach(() => jest.restoreAllMocks());

async function readInOneRequest(text, valueLists) {
  const work = new RequestBudget().open({ keyId: null });
  const results = await withinRequest(work, () =>
    Promise.allSettled(valueLists.map((values) => readForCluster(dataSource, text, values))),
  );
  work.end();
  return results;
}

test('reads that differ only in their cluster share statements, and each gets its own rows', async () => {
  const valueLists = [...[...CLUSTER_IDS, 5].map((id) => [id, 2]), [5, 3]];
  const plain = await Promise.allSettled(
    valueLists.map((values) => readPrepared(dataSource, NUMBERED, values)),
  );
  const spy = jest.spyOn(pg.Client.prototype, 'query');
  expect(await readInOneRequest(NUMBERED, valueLists)).toEqual(plain);
  expect(plain[2].value).toEqual([
    { id: 2, product: 2 },
    { id: 2, product: 4 },
  ]);
  const sent = spy.mock.calls.filter(([statement]) => statement.text?.includes('generate_series'));
  expect(sent).toHaveLength(usesCitus ? valueLists.length : 3);
});

test.each([
  ['integer', [[], [7], [-3, 5, 7]]],
  ['text', [['a "b"', 'c,d'], [], ['NULL', '{e}\\', 'é']]],
])('reads with their own lists of %s share a statement', async (type, lists) => {
  const text = `SELECT $1::integer + $3 AS id, $2::${type}[] AS list`;
  const spy = jest.spyOn(pg.Client.prototype, 'query');
  const results = await readInOneRequest(
    text,
    lists.map((list, id) => [id, list, 10]),
  );
  expect(results.map(({ value }) => value)).toEqual(lists.map((list, id) => [{ id: id + 10, list }]));
  const sent = spy.mock.calls.filter(([statement]) => statement.text?.includes('AS list'));
  expect(sent).toHaveLength(usesCitus ? lists.length : 1);
});

test("one cluster's damaged rows do not fail the others", async () => {
  await dataSource.query(`CREATE FUNCTION stored_row(id integer) RETURNS integer LANGUAGE plpgsql AS $$
    BEGIN IF id = 2 THEN RAISE data_corrupted; END IF; RETURN id; END $$`);
  expect(await readInOneRequest('SELECT stored_row($1) AS id', [[1], [2], [3]])).toMatchObject([
    { value: [{ id: 1 }] },
    { reason: { code: 'XX001' } },
    { value: [{ id: 3 }] },
  ]);
});
