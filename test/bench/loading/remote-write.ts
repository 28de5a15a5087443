import { range } from 'es-toolkit';
import { encodeWriteRequest, type TimeSeries } from '#features/export';
import { groupBy } from '#platform/common';
import type { Series, SimulatedCluster } from '#simulator';
import { HOUR, MINUTE, type Span } from '../harness/time.js';
import type { Peer } from '../systems/peer.js';
import { CadvisorSeries } from './cadvisor-series.js';

/** One request holds this much of one node's history. That is about 10 MB, and VictoriaMetrics accepts up to 32 MB. */
const BATCH_MS = 3 * HOUR;

/** Returns the times of the rounds in which each node exists, by the node's name. */
function roundsByNode({ topology }: SimulatedCluster, { start, end }: Span): Map<string, { time: number }[]> {
  const rounds = range(start, end, MINUTE).flatMap((time) =>
    topology.nodes
      .filter((node) => node.existsAt(time))
      .map((node) => ({ time, name: node.instanceAt(time).name })),
  );
  return groupBy(rounds, ({ name }) => name);
}

function encodeNode(seriesAt: (time: number) => Series[], rounds: readonly { time: number }[]) {
  // A component has the same object of labels in every round.
  const byLabels = new Map<object, Map<string, TimeSeries>>();
  const timeseries: TimeSeries[] = [];
  let values = 0;
  for (const { time } of rounds) {
    for (const { name, labels, value } of seriesAt(time)) {
      let byName = byLabels.get(labels);
      if (!byName) byLabels.set(labels, (byName = new Map<string, TimeSeries>()));
      let series = byName.get(name);
      if (!series) {
        byName.set(name, (series = { name, labels, samples: [] }));
        timeseries.push(series);
      }
      series.samples.push({ value, timestamp: time });
      values++;
    }
  }
  return { values, body: encodeWriteRequest(timeseries) };
}

/** Sends one sample a minute for every series, and returns the number of samples. */
export async function writeSpan(
  peers: Peer[],
  cluster: SimulatedCluster,
  span: Span,
  onProgress?: (reached: number) => void,
): Promise<number> {
  const cadvisor = new CadvisorSeries(cluster);
  let total = 0;
  for (let start = span.start; start < span.end; start += BATCH_MS) {
    const end = Math.min(span.end, start + BATCH_MS);
    for (const [node, rounds] of roundsByNode(cluster, { start, end })) {
      const cadvisorAt = await cadvisor.ofNode(node, rounds[0]?.time ?? start);
      const seriesAt = (time: number) =>
        cluster.series(node, time).concat(cluster.statusSeries(node, time), cadvisorAt(time));
      const { values, body } = encodeNode(seriesAt, rounds);
      if (values === 0) continue;
      await Promise.all(peers.map((peer) => peer.remoteWrite(body)));
      total += values;
    }
    onProgress?.(end);
  }
  return total;
}
