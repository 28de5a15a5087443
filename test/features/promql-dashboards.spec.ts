// Runs public Grafana dashboards against kubetide, and against a Prometheus that has been given kubetide's samples.
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { copyMetric } from '../bench/loading/copy-series.js';
import { dashboardQueries, dashboardVariables, metricNamesIn } from '../bench/queries/dashboards.js';
import { PrometheusClient } from '../bench/systems/peer.js';
import { startProgram } from '../cluster/program.js';
import { ADMIN_KEY } from '../support/app.js';
import { download } from '../support/exports.js';
import { useFleets } from '../support/fleet.js';
import { MINUTE, T0 } from '../support/manual-clock.js';
import { simulatedPast } from '../support/simulated-past.js';

/** These need node-exporter, or objects and metrics that kubetide does not read. */
const ABSENT = /^node_|^kube_(service|endpoint|ingress|configmap|secret|networkpolicy)_|_oom_events_total$/;
/** These show only what is wrong, which may be nothing. */
const MAY_BE_EMPTY = /> 0$/;

// Prometheus 2 includes a sample on the left edge of a window, so no step is on a whole second.
const span = { start: T0 + 40_123, end: T0 + 15 * MINUTE + 40_123 };
const steps = { start: (span.start + 7 * MINUTE) / 1000, end: span.end / 1000, step: 60 };

(process.env.KUBETIDE_TEST_PROMQL ? describe : describe.skip)('public dashboards', () => {
  const startFleet = useFleets();
  let app, prometheus, ours, theirs, queries;

  beforeAll(async () => {
    const fleet = await startFleet({ keep: true });
    app = fleet.app;
    [prometheus] = await Promise.all([
      startProgram('prometheus', {}, (address) => [
        `--web.listen-address=${address}`,
        '--config.file=/dev/null',
        '--storage.tsdb.path=data',
        '--web.enable-remote-write-receiver',
      ]),
      simulatedPast(
        fleet,
        { name: 'sim', seed: 1, nodes: 3, eventful: false },
        { start: T0, end: T0 + 16 * MINUTE, intervalMs: MINUTE },
      ),
    ]);
    [ours, theirs] = [new PrometheusClient(app.url, ADMIN_KEY), new PrometheusClient(prometheus.url)];
    queries = dashboardQueries('sim', '5m');
    for (const name of metricNamesIn(queries)) await copyMetric(name, span, ours, [theirs]);
  }, 60_000);
  afterAll(() => prometheus?.stop());

  const isAbsent = (query) => metricNamesIn([query]).some((name) => ABSENT.test(name));

  test("each query that needs only the kubelet and objects has data in Grafana's default window", async () => {
    const surprises = [];
    for (const query of dashboardQueries('sim', '1m')) {
      const { body } = await ours.ask({ query, ...steps });
      if (isAbsent(query) ? body.length > 0 : body.length === 0 && !MAY_BE_EMPTY.test(query))
        surprises.push(query);
    }
    expect(surprises).toEqual([]);
  });

  test('each query gives the same answer as Prometheus', async () => {
    const pointsOf = async (system, query) =>
      new Map(
        (await system.ask({ query, ...steps })).body.flatMap(({ metric, values }) =>
          values.map(([time, value]) => [`${Object.entries(metric).sort()} at ${time}`, Number(value)]),
        ),
      );
    const differences = [];
    let compared = 0;
    for (const query of queries) {
      const [mine, right] = await Promise.all([pointsOf(ours, query), pointsOf(theirs, query)]);
      const agrees = (a, b) => Object.is(a, b) || Math.abs(a - b) <= 1e-9 * Math.abs(b);
      const point = [...mine.keys(), ...right.keys()].find((key) => !agrees(mine.get(key), right.get(key)));
      if (point) differences.push({ query, point, kubetide: mine.get(point), prometheus: right.get(point) });
      compared += right.size;
    }
    expect(differences).toEqual([]);
    expect(compared).toBeGreaterThan(1000);
  });

  test('each variable has the same values as in Prometheus, by either route', async () => {
    for (const { selector, label } of dashboardVariables('sim')) {
      const form = new URLSearchParams({ 'match[]': selector, start: steps.start, end: steps.end });
      const dataOf = async (reply) => (await (await reply).json()).data;
      const values = await dataOf(download(app, `/api/v1/label/${label}/values?${form}`));
      const series = await dataOf(download(app, `/api/v1/series?${form}`));
      expect([selector, values.length === 0]).toEqual([selector, isAbsent(selector)]);
      expect([...new Set(series.flatMap((labels) => labels[label] ?? []))].sort()).toEqual(values);
      // Prometheus rounds the range out to whole chunks, so it may have more.
      const known = await dataOf(fetch(`${prometheus.url}/api/v1/label/${label}/values?${form}`));
      expect(known).toEqual(expect.arrayContaining(values));
    }
  });
});
