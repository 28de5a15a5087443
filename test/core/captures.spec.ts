// Other people's kubelet replies, from the folder in KUBETIDE_TEST_CAPTURES, through the whole server.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { parse } from 'yaml';
import { resources } from '#core/processing';
import { SO_FAR, useFleets } from '../support/fleet.js';
import { node } from '../support/objects.js';

const folder = process.env.KUBETIDE_TEST_CAPTURES;
const read = (file) => readFileSync(join(folder, file), 'utf8');
const files = folder ? readdirSync(folder).filter((file) => file.endsWith('.json')) : ['none'];

const RATES = `cpu { usageCores { latest } }
  network { receiveBytesPerSecond { latest } transmitBytesPerSecond { latest } interfaces { name counted } }`;
const countedOf = ({ network }) =>
  network.interfaces.filter(({ counted }) => counted).map(({ name }) => name);

(folder ? describe : describe.skip)('captures', () => {
  const startFleet = useFleets();

  /** One round for each file, served byte for byte. */
  async function collect(summaries, { os, objects, cadvisor } = {}) {
    const fleet = await startFleet();
    const cluster = await fleet.cluster('captured', { nodes: [] });
    const { nodeName } = JSON.parse(read(summaries[0])).node;
    for (const object of objects ?? [node(nodeName, { os, cpu: '64' })]) cluster.api.apply(object);
    const replies = summaries.map(read);
    cluster.api.intercept(/stats\/summary/, (_, response) => response.end(replies.shift()));
    if (cadvisor) cluster.api.intercept(/metrics\/cadvisor/, cadvisor);
    await cluster.register();
    await fleet.rounds(summaries.length - 1);
    return { cluster, node: (await cluster.metrics('NODE', RATES))[nodeName] };
  }

  test('AKS: eth0 alone, and each rate over its own time', async () => {
    const { cluster, node } = await collect(['aks-linux-t0.json', 'aks-linux-t1.json']);
    expect(node.cpu.usageCores.latest).toBe(0.237771);
    expect(node.network.receiveBytesPerSecond.latest).toBeCloseTo(13_335.3, 1);
    expect(node.network.transmitBytesPerSecond.latest).toBeCloseTo(18_651.8, 1);
    expect(countedOf(node)).toEqual(['eth0']);

    const pods = await cluster.metrics('POD', RATES);
    expect(pods['kube-proxy-fqhfk'].cpu.usageCores.latest).toBe(0.000315);
    expect(Object.values(pods).filter(({ network }) => network === null)).toHaveLength(5);
  });

  test('minikube 1.35: pressure and swap', async () => {
    const { cluster } = await collect(['minikube-1.35-psi.json']);
    const selection =
      'cpu { pressureFraction { latest } fullPressureFraction { latest } } memory { swapBytes { latest } } storage { pressureFraction { latest } }';
    expect(Object.values(await cluster.metrics('NODE', selection))).toMatchObject([
      {
        cpu: { pressureFraction: { latest: 0.3843 }, fullPressureFraction: { latest: 0.3672 } },
        memory: { swapBytes: { latest: 0 } },
        storage: { pressureFraction: { latest: 0 } },
      },
    ]);
  });

  test("minikube 1.35: each pod's page cache is that of its own cgroup", async () => {
    const compressed = readFileSync(join(folder, 'minikube-1.35-cadvisor.txt.gz'));
    const { cluster } = await collect(['minikube-1.35-psi.json', 'minikube-1.35-psi.json'], {
      cadvisor: (_, response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(compressed),
    });
    const ownLines = /^container_memory_cache\{container="",.*name="",.*pod="([^"]+)"\} (\S+)/gm;
    const reported = new Map(
      [...gunzipSync(compressed).toString().matchAll(ownLines)].map(([, name, bytes]) => [
        name,
        Number(bytes),
      ]),
    );
    const pods = Object.entries(await cluster.metrics('POD', 'memory { cacheBytes { latest } }'));
    expect(pods).toHaveLength(17);
    for (const [name, { memory }] of pods)
      expect([name, memory.cacheBytes.latest]).toEqual([name, reported.get(name)]);
  });

  test('EKS on Windows: the counter, though the gauge says 0, and the busiest adapter', async () => {
    const { cluster, node } = await collect(['eks-windows-t0.json', 'eks-windows-t1.json'], {
      os: 'windows',
    });
    expect(node.cpu.usageCores.latest).toBe(0.051667);
    expect(node.network.receiveBytesPerSecond.latest).toBeCloseTo(3474.6, 1);

    const [pod] = Object.values(
      await cluster.metrics('POD', 'cpu { usageCores { values } } memory { rssBytes { max } }'),
    );
    expect(pod.cpu.usageCores.values).toEqual([null, 0.003125]);
    expect(pod.memory.rssBytes.max).toBeNull();
  });

  test('Calico: ens160 only, and its claim', async () => {
    const { cluster, node } = await collect(['calico-no-eth0-pvc.json']);
    expect([node.network.interfaces.length, countedOf(node)]).toEqual([14, ['ens160']]);
    const { grafana } = await cluster.metrics('CLAIM', 'storage { capacityBytes { latest } }');
    expect(grafana.storage.capacityBytes.latest).toBe(686_179_352_576);
  });

  test('minikube 1.35: every static pod joined to its requests, and 8 host-network pods without traffic', async () => {
    const listed = (file, kind) => parse(read(file)).items.map((item) => ({ ...item, kind }));
    const objects = [
      ...listed('minikube-1.35-nodes.yaml', 'Node'),
      ...listed('minikube-1.35-pods.yaml', 'Pod'),
    ];
    const { cluster } = await collect(['minikube-1.35-psi.json'], { objects });

    const pods = await cluster.metrics('POD', 'cpu { requestCores { latest } } network { __typename }');
    const requests = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'].map(
      (name) => pods[`${name}-datagen-1-35`].cpu.requestCores.latest,
    );
    expect(requests).toEqual([0.1, 0.25, 0.2, 0.1]);
    expect(Object.values(pods).filter(({ network }) => network === null)).toHaveLength(8);
  });

  test.each(files)(
    '%s: every pod and container stored once, and no negative, infinite or NaN value',
    async (file) => {
      const { cluster } = await collect([file, file.replace('-t0', '-t1')]);
      const everySeries = resources
        .map(
          ({ name, series }) => `${name} { ${series.map((field) => `${field.name} { values }`).join(' ')} }`,
        )
        .join(' ');
      const itemsOf = async (level) =>
        (
          await cluster.get(
            `metrics(level: ${level}, range: ${SO_FAR}) { items { component { name pod } ${everySeries} } }`,
          )
        ).metrics.items;

      const { pods } = JSON.parse(read(file));
      const containers = pods.flatMap((pod) =>
        (pod.containers ?? []).map(({ name }) => `${pod.podRef.name}/${name}`),
      );
      expect((await itemsOf('POD')).map(({ component }) => component.name)).toEqual(
        pods.map(({ podRef }) => podRef.name).sort(),
      );
      expect(
        (await itemsOf('CONTAINER')).map(({ component }) => `${component.pod}/${component.name}`).sort(),
      ).toEqual([...new Set(containers)].sort());

      // GraphQL itself fails the reply for a number that is not finite.
      for (const level of ['CLUSTER', 'NODE', 'NAMESPACE', 'POD', 'CONTAINER', 'CLAIM']) {
        const values = (await itemsOf(level)).flatMap((item) =>
          resources.flatMap(({ name }) => Object.values(item[name] ?? {}).flatMap((series) => series.values)),
        );
        expect(values.filter((value) => value < 0)).toEqual([]);
      }
    },
  );
});
