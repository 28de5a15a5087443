import protobuf from 'protobufjs';
import { compress } from 'snappyjs';
import type { Series, SimulatedCluster } from '#simulator';
import { HOUR, MINUTE, type Span } from '../harness/time.js';
import type { Peer } from '../systems/peer.js';

/** Of one node, in one request: some 10 MB, where VictoriaMetrics takes up to 32. */
const BATCH_MS = 4 * HOUR;

const WriteRequest = protobuf
  .parse(
    `syntax = "proto3";
     message WriteRequest { repeated TimeSeries timeseries = 1; }
     message TimeSeries { repeated Label labels = 1; repeated Sample samples = 2; }
     message Label { string name = 1; string value = 2; }
     message Sample { double value = 1; int64 timestamp = 2; }`,
  )
  .root.lookupType('WriteRequest');

function sortedLabels({ name, labels }: Series) {
  const pairs = Object.entries({ __name__: name, ...labels }).sort(([a], [b]) => (a < b ? -1 : 1));
  return pairs.map(([name, value]) => ({ name, value }));
}

/** An uneventful node has the same series in the same order each round. */
function encodeNode(cluster: SimulatedCluster, node: string, { start, end }: Span) {
  const timeseries = cluster.series(node, start).map((first) => ({
    first,
    labels: sortedLabels(first),
    samples: [] as { value: number; timestamp: number }[],
  }));
  let values = 0;
  for (let timestamp = start; timestamp < end; timestamp += MINUTE) {
    cluster.series(node, timestamp).forEach(({ name, labels, value }, index) => {
      const known = timeseries[index];
      if (known?.first.name !== name || known.first.labels !== labels) {
        throw new Error(`The series of ${node} have changed.`);
      }
      known.samples.push({ value, timestamp });
      values++;
    });
  }
  return { values, body: compress(WriteRequest.encode({ timeseries }).finish()) };
}

/** Sends a sample of every series on each whole minute, and returns how many that was. */
export async function writeSpan(
  peers: Peer[],
  cluster: SimulatedCluster,
  span: Span,
  onProgress?: (reached: number) => void,
): Promise<number> {
  let total = 0;
  for (let start = span.start; start < span.end; start += BATCH_MS) {
    const end = Math.min(span.end, start + BATCH_MS);
    for (const node of cluster.nodeNames) {
      const { values, body } = encodeNode(cluster, node, { start, end });
      await Promise.all(peers.map((peer) => peer.remoteWrite(body)));
      total += values;
    }
    onProgress?.(end);
  }
  return total;
}
