import { expect, test } from '@jest/globals';
import { sendStatus } from '../support/fake-api-server.js';
import { eventually } from '../support/fleet.js';
import { Chance } from './support/chance.js';
import { report, tally } from './support/report.js';
import { useRigs } from './support/rig.js';

const createRig = useRigs();
const chance = new Chance();
/** The shortest, since a hung read takes half of it in real time. */
const INTERVAL_MS = 10_000;

/** Sends a random part of the true reply, and then ends it as `finish` does. */
const cutShort = (finish) => (request, response, proceed) => {
  if (request.url.includes('watch=')) return finish(response, '{"type":"ADDED","object":{"kind":"Po');
  const end = response.end.bind(response);
  response.end = (body) => {
    response.end = end;
    finish(response, body.slice(0, 1 + chance.below(body.length - 1)));
  };
  return proceed();
};

/** What the API server does with a request, and what the status must then say. */
const FAULTS = {
  hangs: [() => undefined, /within|in time/],
  'hangs in mid-body': [cutShort((response, part) => response.write(part)), /within|in time/],
  // Under TLS, only the connection's own handle can send a reset.
  resets: [({ socket }) => socket._parent.resetAndDestroy(), /connection/i],
  'answers 429': [
    (_, response) => sendStatus(response.setHeader('retry-after', '2'), 429, 'Too many requests'),
    /HTTP 429/,
  ],
  'breaks a body off': [
    cutShort((response, part) => response.write(part, () => response.destroy())),
    /connection|broke|cut/i,
  ],
  'ends a body early': [cutShort((response, part) => response.end(part)), /JSON/],
  'refuses the token': [(_, response) => sendStatus(response, 401, 'Unauthorized'), /HTTP 401/],
};

/** Until the watches have caught up, so that each pod of the newest round has its owner and its request. */
async function expectFreshInventory(rig, cluster) {
  const selection = 'component { workload } cpu { requestCores { latest } }';
  const range = () => `{ start: "${new Date(rig.time - INTERVAL_MS / 2).toISOString()}" }`;
  const isFresh = async () => {
    await rig.rounds();
    const { metrics } = (
      await rig.client.query(
        `{ cluster(id: "${cluster.id}") { metrics(level: POD, range: ${range()}) { items { ${selection} } } } }`,
      )
    ).cluster;
    const known = metrics.items.filter(({ component, cpu }) => component.workload && cpu.requestCores.latest);
    return known.length >= cluster.shape.nodes * cluster.shape.podsPerNode;
  };
  await eventually(isFresh, { timeoutMs: 60_000, everyMs: 500 });
  await eventually(async () => (await rig.rounds(), (await rig.status(cluster)).warnings.length === 0), {
    timeoutMs: 60_000,
    everyMs: 500,
  });
}

test('an API server that misbehaves costs its own rounds alone, and only while it does', async () => {
  const rig = createRig({ intervalMs: INTERVAL_MS });
  await rig.start();
  const cluster = await rig.addCluster('prod', { podLife: 4, nodeLife: 10_000 });
  const bystander = await rig.addCluster('bystander', { nodes: 2 });
  const { api } = cluster;
  const states = [];

  async function roundWith(pattern, fault, expected) {
    const [misbehave, cause] = FAULTS[fault];
    const held = [];
    const mend = api.intercept(pattern, (request, response, proceed) => {
      held.push(response);
      return misbehave(request, response, proceed);
    });
    if (expected === 'FAILING') api.dropWatches();
    await rig.rounds(expected === 'FAILING' ? 2 : 1);
    mend();
    for (const response of held) if (!response.writableEnded) response.destroy();

    const { state, problems } = await rig.status(cluster);
    states.push(state);
    expect({ fault, state }).toEqual({ fault, state: expected });
    for (const { message } of problems)
      expect({ fault, message }).toEqual({ fault, message: expect.stringMatching(cause) });
    expect(JSON.stringify(problems)).not.toContain(api.token);
    await rig.check();
    expect(bystander.oracle.hasAllOf(rig.time)).toBe(true);
    await rig.expectRecovery();
  }

  for (const fault of chance.shuffle(Object.keys(FAULTS))) {
    const some = chance.shuffle(cluster.nodes).slice(0, 1 + chance.below(cluster.nodes.length - 1));
    await roundWith(new RegExp(`/nodes/(${some.join('|')})/proxy/`), fault, 'DEGRADED');
    await roundWith(/./, fault, 'FAILING');
    await expectFreshInventory(rig, cluster);
  }

  for (let expiry = 0; expiry < 5; expiry++) {
    api.expireWatches();
    await rig.expectRecovery();
    await expectFreshInventory(rig, cluster);
  }
  await rig.check();
  for (const { oracle } of rig.clusters) await oracle.checkAll();
  expect(rig.server.output).not.toContain(api.token);
  report('A faulty API server', { ...tally(states), ...cluster.oracle.counts });
}, 600_000);
