import { expect, test } from '@jest/globals';
import { range, sumBy } from 'es-toolkit';
import { podComponent, workloadComponent } from '#core/processing';
import { mergeChanges } from './merge-changes.js';
import { mergeRollouts } from './merge-rollouts.js';

const MINUTE = 60_000;
const warning = (subject, at = 0, topic = 'BackOff') => ({
  kind: 'WARNING_EVENT',
  subject,
  at,
  topic,
  summary: topic,
});
const workload = (name, namespace = 'shop') => workloadComponent(namespace, 'Deployment', name);
const total = (rows) => sumBy(rows, ({ count }) => count);

test('a repeat after a long pause, or with another topic, is a new entry', () => {
  const changes = [0, 30, 60, 100].map((minute) => warning(workload('web'), minute * MINUTE));
  const rows = mergeChanges([...changes, warning(workload('web'), MINUTE, 'Failed')], []);
  expect(rows.map(({ at, lastAt, count }) => [at / MINUTE, lastAt / MINUTE, count])).toEqual([
    [0, 60, 3],
    [1, 1, 1],
    [100, 100, 1],
  ]);
});

test('pods without a known workload are grouped by their names', () => {
  const pods = ['build-x7k2p', 'build-q9w4z'].map((name) =>
    podComponent(null, { namespace: 'ci', name, uid: name }, null),
  );
  expect(
    mergeChanges(
      pods.map((pod) => warning(pod)),
      [],
    ),
  ).toMatchObject([{ count: 2 }]);
});

test('a workload that keeps scaling gets 20 entries, of which the last describes the latest change', () => {
  const scale = (at) => ({ kind: 'SCALE', subject: workload('web'), at, summary: `${at}` });
  const stored = mergeChanges(range(15).map(scale), []).map((row, id) => ({ ...row, id }));
  const rows = mergeChanges(range(15, 240).map(scale), stored);
  expect(rows).toHaveLength(5);
  expect(rows.at(-1)).toMatchObject({ at: 19, lastAt: 239, count: 221, summary: '239' });
});

test('a storm in one namespace is counted in one entry, and leaves room for the others', () => {
  const storm = range(5000).map((index) => warning(workload(`job${index}`, 'ci')));
  const rows = mergeChanges([...storm, warning(workload('web'), 1)], []);
  expect([rows.length, total(rows)]).toEqual([502, 5001]);
  expect(rows.slice(-2)).toMatchObject([
    { count: 4500, subject: { level: 'NAMESPACE', name: 'ci' } },
    { count: 1, subject: { name: 'web' } },
  ]);
});

test('a storm in many namespaces adds one entry for each beyond the cap', () => {
  const rows = mergeChanges(
    range(5000).map((index) => warning(workload(`job${index}`, `team${index % 10}`))),
    [],
  );
  expect([rows.length, total(rows)]).toEqual([1010, 5000]);
});

test('an entry keeps its latest 200 pods', () => {
  const pods = range(300).map((index) => ({
    ...podComponent('a', { namespace: 'shop', name: `web-${index}`, uid: `${index}` }, null),
    workloadKind: 'Deployment',
    workload: 'web',
  }));
  const [row] = mergeChanges(
    [...pods, pods[150]].map((pod, at) => warning(pod, at)),
    [],
  );
  expect([row.pods.length, row.pods[0].name, row.pods.at(-1).name]).toEqual([200, 'web-100', 'web-150']);
});

test("beyond the cluster's cap, each workload still gets one rollout", () => {
  const rollouts = range(3600).map((index) => ({
    subject: workload(`app${index % 1200}`),
    at: new Date(index),
    changes: [],
    otherFields: [],
  }));
  const rows = mergeRollouts(rollouts, []);
  expect([rows.length, total(rows)]).toEqual([1200, 3600]);
});
