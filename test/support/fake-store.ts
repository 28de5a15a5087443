import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import protobuf from 'protobufjs';
import { uncompress } from 'snappyjs';

// A value is read as its bits, since a stale mark is one NaN among many.
const WriteRequest = protobuf
  .parse(
    `syntax = "proto3";
     message WriteRequest { repeated TimeSeries timeseries = 1; }
     message TimeSeries { repeated Label labels = 1; repeated Sample samples = 2; }
     message Label { string name = 1; string value = 2; }
     message Sample { fixed64 bits = 1; int64 timestamp = 2; }`,
  )
  .root.lookupType('WriteRequest');

export const STALE = 'stale';
const WINDOW_MS = 3_600_000;

function valueOf(text) {
  const bits = BigInt(text);
  return bits === 0x7ff0000000000002n ? STALE : new Float64Array(BigUint64Array.of(bits).buffer)[0];
}

/** A receiver of remote write on loopback, as strict about order as Prometheus is. */
export class FakeStore {
  /** Every request: its path, headers and decoded series. */
  requests = [];
  /** What a real store would have refused. */
  faults = [];
  /** Given a request, it may return [status, headers, body] in place of accepting it. */
  objection = () => undefined;
  /** If set, a request with a sample that Prometheus would refuse is refused whole, with Prometheus' answer. */
  refuses = false;
  /** If set, the store's own clock. */
  clock;
  url;
  private newest = -Infinity;
  private readonly stored = new Map();
  private readonly server = createServer(async (request, response) => {
    const message = WriteRequest.decode(uncompress(await buffer(request)));
    const { timeseries } = WriteRequest.toObject(message, { longs: String, defaults: true });
    const seen = { path: request.url, headers: request.headers, timeseries };
    this.requests.push(seen);
    const [status, headers, body] = (await this.objection(seen)) ?? this.refusal(timeseries) ?? [204];
    if (this.clock) response.setHeader('date', new Date(this.clock.now()).toUTCString());
    if (status === 204) for (const series of timeseries) this.append(series);
    response.writeHead(status, headers).end(body);
  });

  static async start() {
    const store = new FakeStore();
    await once(store.server.listen(0, '127.0.0.1'), 'listening');
    store.url = `http://127.0.0.1:${store.server.address().port}/api/v1/write`;
    return store;
  }

  /** Each as { name, labels, samples }, with samples as [time, value]. */
  series(wanted = {}) {
    return [...this.stored.values()].filter(({ name, labels }) =>
      Object.entries(wanted).every(([key, value]) => ({ name, ...labels })[key] === value),
    );
  }

  async stop() {
    this.server.closeAllConnections();
    await once(this.server.close(), 'close');
  }

  private refusal(timeseries) {
    if (!this.refuses) return undefined;
    for (const { labels, samples } of timeseries) {
      const time = Number(samples[0].timestamp);
      const [lastTime] = this.stored.get(JSON.stringify(labels))?.samples.at(-1) ?? [];
      if (time < this.newest - WINDOW_MS) return [400, {}, 'out of bounds\n'];
      if (time < lastTime) return [400, {}, 'out of order sample\n'];
    }
    return undefined;
  }

  private append({ labels: pairs, samples }) {
    const key = JSON.stringify(pairs);
    if (pairs.some(({ name, value }, index) => !value || name <= (pairs[index - 1]?.name ?? '')))
      this.faults.push(`bad labels: ${key}`);
    const { __name__: name, ...labels } = Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
    if (!this.stored.has(key)) this.stored.set(key, { name, labels, samples: [] });
    const known = this.stored.get(key).samples;
    for (const { bits, timestamp } of samples) {
      const [time, value] = [Number(timestamp), valueOf(bits)];
      const [lastTime = -1, lastValue] = known.at(-1) ?? [];
      this.newest = Math.max(this.newest, time);
      if (time > lastTime) known.push([time, value]);
      else if (time < lastTime || value !== lastValue) this.faults.push(`out of order at ${time}: ${key}`);
    }
  }
}
