import type { INestApplicationContext } from '@nestjs/common';
import { PriceEditor, PriceReader } from '#features/prices';
import { Clock, DAY_MS, StartupError } from '#platform/config';
import type { Registration } from './registrations.js';

/** Every cluster gets the spot price under its own provider's label. */
const SPOT_SELECTORS = {
  eks: 'eks.amazonaws.com/capacityType=SPOT',
  gke: 'cloud.google.com/gke-spot=true',
  aks: 'kubernetes.azure.com/scalesetpriority=spot',
  karpenter: 'karpenter.sh/capacity-type=spot',
  kops: 'node-role.kubernetes.io/spot-worker=true',
};

/** Gives made-up prices to each simulated cluster that has none. Real clusters in the same database get none. */
export async function addPrices(app: INestApplicationContext, all: readonly Registration[]): Promise<void> {
  const stored = (await app.get(PriceReader).load()).all();
  // This is before the longest history that the demo can load.
  const from = new Date(app.get(Clock).now() - 62 * DAY_MS).toISOString().slice(0, 7);
  for (const { cluster, model } of all) {
    if (stored.some(({ clusterId }) => clusterId === cluster.id)) continue;
    const { provider } = model.topology.world;
    const prices = [
      { coreHour: 0.03, gibHour: 0.004, gpuHour: 2.5, claimGibHour: 0.00014, sentGib: 0.01 },
      ...(provider ? [{ nodeSelector: SPOT_SELECTORS[provider], coreHour: 0.01, gibHour: 0.0013 }] : []),
      ...(provider === 'eks'
        ? [
            { nodeSelector: 'node.kubernetes.io/instance-type=a100-4', nodeHour: 14 },
            { nodeSelector: 'node.kubernetes.io/instance-type=t4-1', nodeHour: 0.75, gpuHour: 0.35 },
          ]
        : []),
    ];
    for (const price of prices) {
      const input = { ...price, clusterId: String(cluster.id), from, changeFinishedMonths: true };
      const [error] = (await app.get(PriceEditor).set(input)).userErrors;
      if (error) throw new StartupError(`Cannot set the prices of ${cluster.name}: ${error.message}`);
    }
  }
}
