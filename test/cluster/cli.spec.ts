import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { runBuilt } from '../support/built-server.js';
import { MIB } from '../support/objects.js';
import { kubeconfigPath, kubectl, Product } from './real-cluster.js';

const MINUTES = 60_000;
const product = new Product();

const kubetide = (args) =>
  runBuilt(args.split(' '), {
    HOME: product.dataDir,
    KUBETIDE_DATA_DIR: product.dataDir,
    KUBECONFIG: kubeconfigPath,
  });

beforeAll(() => product.start(), 2 * MINUTES);

afterAll(async () => {
  await product.remove();
  kubectl(['delete', '--ignore-not-found', 'namespace,clusterrole,clusterrolebinding', 'kubetide']);
}, 2 * MINUTES);

test(
  'cluster add, then top pods, shows the known workloads',
  async () => {
    expect(await kubetide('cluster add --name real --yes')).toMatchObject({
      code: 0,
      stdout: 'Added "real": collected 1 node.\n',
    });
    expect(await product.get('authentication')).toEqual({ authentication: 'TOKEN' });

    const { stdout } = await kubetide('top pods');
    for (const workload of ['burner', 'hog', 'talker', 'listener', 'writer'])
      expect(stdout).toMatch(new RegExp(`^known +${workload}-\\S+ +\\d+m `, 'm'));
    const [hog] = JSON.parse((await kubetide('top workloads hog -n known -o json')).stdout);
    expect(hog).toMatchObject({ kind: 'Deployment', cpuRequestCores: 0.3 });
    expect(hog.memoryBytes / MIB).toBeCloseTo(65, -1);

    expect(await kubetide('cluster add --yes')).toMatchObject({ code: 0, stdout: 'Updated "real".\n' });
    expect((await kubetide('cluster test')).code).toBe(0);
  },
  3 * MINUTES,
);
