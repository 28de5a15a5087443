import { ClusterRegistry } from '#core/clusters';
import { Backfill } from '#core/collection';
import { SimulatedCluster } from '#simulator';

/** A paused cluster with a simulated past, stored through the real processing. The clock is left at its end. */
export async function simulatedPast(fleet, options, span) {
  const cluster = await fleet.cluster(options.name);
  await cluster.register({ enabled: false });
  const simulated = new SimulatedCluster(options);
  const registered = await fleet.app.nest.get(ClusterRegistry).find(Number(cluster.id));
  async function replay(some) {
    fleet.clock.time = some.end;
    await fleet.app.nest.get(Backfill).replay(registered, some, simulated);
  }
  await replay(span);
  return Object.assign(cluster, { replay });
}
