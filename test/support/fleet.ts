import { afterAll, afterEach, beforeAll } from '@jest/globals';
import { Collector } from '#core/collection';
import { INVENTORY_KINDS } from '#platform/kubernetes';
import { startApp } from './app.js';
import { startPostgres } from './database.js';
import { FakeApiServer } from './fake-api-server.js';
import { ManualClock, MINUTE, T0 } from './manual-clock.js';
import { node, summary } from './objects.js';

/** A fake cluster whose kubelets report on the test's clock. */
class FakeCluster {
  id;
  /** By node, a function from the time to its pods' stats. */
  pods = {};

  constructor(
    readonly name,
    readonly api,
    private readonly fleet,
  ) {}

  addNode(name, options = {}) {
    const { clock } = this.fleet;
    this.api.apply(node(name, options));
    this.api.setSummary(name, () =>
      summary(clock.trueTime(), this.pods[name]?.(clock.trueTime()) ?? [], options),
    );
  }

  async register(input = {}) {
    const { clusterCreate } = await this.fleet.app.query(
      'mutation ($input: ClusterCreateInput!) { clusterCreate(input: $input) { cluster { id } userErrors { message } } }',
      { input: { name: this.name, connection: this.api.connection, ...input } },
    );
    if (!clusterCreate.cluster) throw new Error(JSON.stringify(clusterCreate.userErrors));
    this.id = clusterCreate.cluster.id;
    await this.fleet.collector.idle();
  }

  async update(input) {
    await this.fleet.app.query(
      'mutation ($id: ID!, $input: ClusterUpdateInput!) { clusterUpdate(id: $id, input: $input) { cluster { id } } }',
      { id: this.id, input },
    );
    await this.fleet.collector.idle();
  }

  /** The reply to a selection on this cluster. */
  request(selection) {
    return this.fleet.app.request(`{ cluster(id: "${this.id}") { ${selection} } }`);
  }

  async get(selection) {
    return (await this.fleet.app.query(`{ cluster(id: "${this.id}") { ${selection} } }`)).cluster;
  }

  /** By component name, a selection on the Metrics of each match, over all the rounds so far. */
  async metrics(level, selection, args = '') {
    const { metrics } = await this.get(
      `metrics(level: ${level}, range: ${SO_FAR} ${args}) { items { component { name } ${selection} } }`,
    );
    return Object.fromEntries(metrics.items.map((item) => [item.component.name, item]));
  }

  async status() {
    const fields = 'state lastRoundAt lastSuccessAt nodesCollected nodesFailed warnings';
    return (await this.get(`collection { ${fields} problems { node message since } }`)).collection;
  }

  /** Applies changes to the API objects, and waits until the server's watches have had them. */
  async change(apply) {
    await this.fleet.watchesDeliver(this.api, apply);
  }
}

export const SO_FAR = `{ start: "${new Date(T0).toISOString()}" }`;
export const iso = (minutes) => new Date(T0 + minutes * MINUTE).toISOString();

/** The server, a database and fake clusters. The clock stays in the second half of a slot, where rounds are due. */
class Fleet {
  app;
  readonly clock;
  private readonly apis = [];

  constructor(
    readonly databaseUrl,
    private intervalMs,
  ) {
    this.clock = new ManualClock(T0 + intervalMs / 2);
  }

  get collector() {
    return this.app.nest.get(Collector);
  }

  async start(options = {}) {
    this.intervalMs = options.intervalMs ?? this.intervalMs;
    const { databaseUrl, clock, intervalMs } = this;
    this.app = await startApp({ databaseUrl, clock, intervalMs, ...options });
    await this.collector.idle();
  }

  async cluster(name = 'prod', { nodes = ['a'], ...options } = {}) {
    const api = await FakeApiServer.start(options);
    this.apis.push(api);
    const cluster = new FakeCluster(name, api, this);
    for (const name of nodes) cluster.addNode(name);
    return cluster;
  }

  /** Moves to the next slot and starts its rounds, without waiting for them. */
  startRound() {
    this.clock.advance(this.intervalMs);
    this.collector.startDueRounds();
  }

  async rounds(count = 1) {
    for (let round = 0; round < count; round++) {
      this.startRound();
      await this.collector.idle();
    }
  }

  /** A watch that has ended is renewed only after all of its events have been handled. */
  async watchesDeliver(api, apply) {
    await eventually(() => api.openWatches >= INVENTORY_KINDS.length);
    apply(api);
    // The wait before a renewal doubles each time that a watch ends without having sent anything.
    api.sendBookmarks();
    api.endWatches();
    await eventually(() => api.openWatches >= INVENTORY_KINDS.length);
  }

  async stop() {
    await this.app.stop();
    await Promise.all(this.apis.map((api) => api.stop()));
  }
}

export async function eventually(condition, { timeoutMs = 30_000, everyMs = 10 } = {}) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const result = await condition();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for: ${condition}`);
    await new Promise((resolve) => setTimeout(resolve, everyMs));
  }
}

/** Call once in a test file. Each fleet has an empty database, and is stopped after its test (or with `keep`, all). */
export function useFleets() {
  let postgres;
  const [passing, kept] = [[], []];
  const stop = (fleets) => Promise.all(fleets.splice(0).map((fleet) => fleet.stop()));
  beforeAll(async () => {
    postgres = await startPostgres({ migrated: true });
  });
  afterEach(() => stop(passing));
  afterAll(async () => {
    await stop(kept);
    await postgres.stop();
  });

  return async function startFleet({ intervalMs = MINUTE, keep = false, databaseUrl, ...settings } = {}) {
    const fleet = new Fleet(databaseUrl ?? (await postgres.createDatabase()), intervalMs);
    await fleet.start(settings);
    (keep ? kept : passing).push(fleet);
    return fleet;
  };
}
