import { chunk } from 'es-toolkit';
import { encodeWriteRequest, type TimeSeries } from '#features/export';
import { MINUTE, SECOND, type Span } from '../harness/time.js';
import type { PeerSeries, PrometheusClient } from '../systems/peer.js';

const SERIES_PER_REQUEST = 2000;

const keyOf = ({ metric }: PeerSeries): string => JSON.stringify(Object.entries(metric).sort());
const millisecondsOf = (seconds: number): number => Math.round(seconds * SECOND);

/**
 * The API does not show where a series ends, so a staleness marker is put at each step that has no value although the
 * step or a sample before it has.
 */
function withMarkers(
  raw: PeerSeries,
  stepped: PeerSeries | undefined,
  { start, end }: Span,
): TimeSeries['samples'] {
  const samples: TimeSeries['samples'] = (raw.values ?? []).map(([time, value]) => ({
    timestamp: millisecondsOf(time),
    value: Number(value.replace('Inf', 'Infinity')),
  }));
  const present = new Set(stepped?.values?.map(([time]) => millisecondsOf(time)));
  for (let time = start + MINUTE; time <= end; time += MINUTE) {
    if (present.has(time)) continue;
    const isInStep = ({ timestamp }: { timestamp: number }) => timestamp > time - MINUTE && timestamp < time;
    if (present.has(time - MINUTE) || samples.some(isInStep)) samples.push({ timestamp: time, value: null });
  }
  return samples.sort((a, b) => a.timestamp - b.timestamp);
}

/**
 * Copies a metric's samples after `start` and up to `end` from kubetide to peers, and returns their number. The span
 * must be whole minutes long.
 */
export async function copyMetric(
  name: string,
  span: Span,
  from: PrometheusClient,
  peers: PrometheusClient[],
): Promise<number> {
  const [start, end] = [span.start / SECOND, span.end / SECOND];
  const [raw, stepped] = await Promise.all([
    from.ask({ query: `${name}[${span.end - span.start}ms]`, time: end }),
    from.ask({ query: name, start, end, step: MINUTE / SECOND }),
  ]);
  const steps = new Map(stepped.body.map((series) => [keyOf(series), series]));
  // A series may end in this span without having a sample in it.
  const sampled = new Map(raw.body.map((series) => [keyOf(series), series]));
  for (const [key, { metric }] of steps) if (!sampled.has(key)) sampled.set(key, { metric });

  const all = [...sampled].map(([key, series]): TimeSeries => {
    const labels = { ...series.metric } as Record<string, string>;
    delete labels.__name__;
    return { name, labels, samples: withMarkers(series, steps.get(key), span) };
  });
  for (const some of chunk(all, SERIES_PER_REQUEST)) {
    const body = encodeWriteRequest(some);
    await Promise.all(peers.map((peer) => peer.remoteWrite(body)));
  }
  return all.reduce((total, { samples }) => total + samples.length, 0);
}
