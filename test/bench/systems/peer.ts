import { Child } from '../harness/child.js';
import { freeAddress, send, type Timed } from '../harness/http.js';
import { MINUTE } from '../harness/time.js';

/** An instant query gives `value`, and a range query `values`. */
export interface PeerSeries {
  metric: Record<string, string | undefined>;
  value?: [number, string];
  values?: [number, string][];
}

/** `time` for an instant query, or `start`, `end` and `step` for a range; all in seconds. */
export type PeerQuery = { query: string } & ({ time: number } | { start: number; end: number; step: number });

/** A client of the Prometheus HTTP API. */
export class PrometheusClient {
  constructor(
    readonly url: string,
    private readonly key?: string,
  ) {}

  async ask(query: PeerQuery): Promise<Timed<PeerSeries[]>> {
    const fields = Object.entries(query).map(([name, value]): [string, string] => [name, String(value)]);
    // Prometheus has no cache of results, and ignores the parameter.
    const form = new URLSearchParams([...fields, ['nocache', '1']]);
    const { body, ms } = await send(`${this.url}/api/v1/${'time' in query ? 'query' : 'query_range'}`, {
      headers: {
        'content-type': 'application/x-www-form-urlencoded',
        ...(this.key && { authorization: `Bearer ${this.key}` }),
      },
      body: form.toString(),
    });
    return { body: (JSON.parse(body) as { data: { result: PeerSeries[] } }).data.result, ms };
  }

  async remoteWrite(body: Uint8Array): Promise<void> {
    const headers = { 'content-type': 'application/x-protobuf', 'content-encoding': 'snappy' };
    await send(`${this.url}/api/v1/write`, { body, headers, limitMs: 5 * MINUTE });
  }
}

/** A system that kubetide is compared with. */
export class Peer extends PrometheusClient {
  private constructor(
    readonly name: string,
    url: string,
    readonly child: Child,
  ) {
    super(url);
  }

  static async start(name: string, readyPath: string, commandFor: (address: string) => string[]) {
    const address = await freeAddress();
    const peer = new Peer(name, `http://${address}`, Child.start(name, commandFor(address)));
    await peer.child.waitFor('to be ready', 5 * MINUTE, () => send(peer.url + readyPath).catch(() => false));
    return peer;
  }
}
