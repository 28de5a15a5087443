import { Injectable } from '@nestjs/common';
import { chunk } from 'es-toolkit';
import { Level } from '#core/processing';
import { TimeSlice } from '#platform/common';
import { Settings } from '#platform/config';
import { MeasurementReader } from '../series/measurement-reader.js';
import { healthSeries, measuredSeries, timeOf, type SendStep } from './step.js';
import type { RefusedSamples, RemoteStore } from './remote-store.js';
import { SentLabels } from './sent-labels.js';
import type { TimeSeries } from './write-request.js';

/** The same as Prometheus' default. It is about 400 kB before compression. */
const SAMPLES_PER_REQUEST = 2000;
const REQUESTS_AT_ONCE = 4;
const SHARDS_PER_READ = 8;

/** One attempt to send a step. */
export interface SendAttempt {
  store: RemoteStore;
  signal: AbortSignal;
  /** Extends the lease, and rejects if this replica no longer holds it. */
  extendLease: () => Promise<void>;
  /** Each refusal is appended to this list. */
  refusals: RefusedSamples[];
}

/** Sends a step a few shards at a time. */
@Injectable()
export class StepSender {
  private readonly levels: readonly Level[];
  /**
   * How far each cluster's step got before it failed. A step that always restarted might never get past a rate limit.
   */
  private readonly progress = new Map<number, { step: string; shard: number; labels: SentLabels }>();
  /** What each cluster's last whole step sent. */
  private readonly sentLabels = new Map<number, SentLabels>();

  constructor(
    private readonly reader: MeasurementReader,
    settings: Settings,
  ) {
    this.levels = settings.remoteWriteLevels?.map((name) => Level[name]) ?? Object.values(Level);
  }

  async send(clusterId: number, step: SendStep, attempt: SendAttempt): Promise<void> {
    const { cluster, previous, round } = step;
    await attempt.store.checkNotAhead(timeOf(step), attempt.signal);
    const key = JSON.stringify([cluster, previous?.slot, round?.slot]);
    const earlier = this.progress.get(clusterId);
    const { shard: reached, labels } =
      earlier?.step === key ? earlier : { shard: -Infinity, labels: new SentLabels() };
    const rounds = [previous, round].filter((one) => one !== undefined);
    const selection = { clusterId, cluster, levels: this.levels, rounds };
    const remaining = (await this.reader.shards(selection)).filter((shard) => shard > reached);

    for (const shards of chunk(remaining, SHARDS_PER_READ)) {
      const waiting: TimeSeries[] = [];
      for await (const [resource, byRound] of this.reader.read(selection, shards)) {
        const [before, now] = previous ? byRound : [undefined, ...byRound];
        const measured = byRound.flatMap((measurements) => [...measurements.values()]);
        waiting.push(...labels.record(resource, measured, this.sentLabels.get(clusterId), timeOf(step)));
        for (const series of measuredSeries(step, resource, before, now)) {
          if (waiting.push(series) >= SAMPLES_PER_REQUEST * REQUESTS_AT_ONCE)
            await write(waiting.splice(0), attempt);
        }
      }
      await write(waiting, attempt);
      this.progress.set(clusterId, { step: key, shard: Math.max(...shards), labels });
    }
    // The health series are sent last, so a store that has them has the whole round.
    await write(healthSeries(step), attempt);
    this.progress.delete(clusterId);
    if (round) this.sentLabels.set(clusterId, labels);
    else this.sentLabels.delete(clusterId);
  }
}

/**
 * Sends series in parallel requests. It waits for them all before it throws, so that none can arrive after the next
 * step's.
 */
async function write(
  series: readonly TimeSeries[],
  { store, signal, extendLease, refusals }: SendAttempt,
): Promise<void> {
  await extendLease();
  const timeSlice = new TimeSlice();
  const requests: Promise<unknown>[] = [];
  const errors: unknown[] = [];
  for (const some of chunk(series, SAMPLES_PER_REQUEST)) {
    requests.push(
      store.write(some, signal).then(
        (refused) => refusals.push(...refused),
        (error: unknown) => errors.push(error),
      ),
    );
    if (timeSlice.isUsedUp()) await timeSlice.yield();
  }
  await Promise.all(requests);
  if (errors.length > 0) throw errors[0];
}
