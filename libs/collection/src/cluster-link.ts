import { aborted } from 'node:util';
import type { Cluster, ClusterRegistry } from '#clusters';
import type { Log } from '#config';
import { type KubeClient, KubeError, MAX_SUMMARY_BYTES, readClusterUid, summaryPath } from '#kubernetes';
import { Inventory, type InventoryNode } from './inventory/inventory.js';
import { settledOrLate, type Timing } from './timing.js';

/** The connection to one cluster, and the knowledge that it is the cluster that was registered. */
export class ClusterLink {
  readonly inventory: Inventory;
  /** While the connection holds, the server behind it cannot have become another cluster. */
  private confirmed = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly client: KubeClient,
    private readonly registry: ClusterRegistry,
    private readonly timing: Timing,
    log: Log,
  ) {
    this.inventory = new Inventory(this.client, {
      onInterrupted: () => this.doubt(),
      onBadObject: (error) => log.warn({ cluster: cluster.name, err: error }, 'Skipped an unreadable object'),
    });
  }

  /** Makes the next round check the server first. */
  doubt(): void {
    this.confirmed = false;
  }

  /** The nodes to read, or why none can be. A steady round asks the API server nothing here. */
  async prepare(signal: AbortSignal): Promise<{ nodes: InventoryNode[] } | { problem: string }> {
    if (!this.confirmed) {
      const problem = await this.identityProblem(signal);
      if (problem) return { problem };
      await settledOrLate(
        Promise.race([this.inventory.catchUp(), aborted(signal, this)]),
        this.timing.preparationMs,
      );
    }
    const nodes = this.inventory.nodes();
    this.confirmed = nodes !== null;
    if (nodes) return { nodes };
    return {
      problem: `Cannot list the nodes. ${this.inventory.nodesError?.message ?? 'The list has not arrived yet.'}`,
    };
  }

  readNode({ name }: InventoryNode, signal: AbortSignal): Promise<unknown> {
    return this.client.get(summaryPath(name), {
      timeoutMs: this.timing.nodeMs,
      maxBytes: MAX_SUMMARY_BYTES,
      signal,
    });
  }

  close(): Promise<void> {
    return this.inventory.stop();
  }

  private async identityProblem(signal: AbortSignal): Promise<string | null> {
    try {
      const uid = await readClusterUid(this.client, { timeoutMs: this.timing.preparationMs, signal });
      return uid === null ? null : await this.registry.claimIdentity(this.cluster, uid);
    } catch (error) {
      if (error instanceof KubeError) return error.message;
      throw error;
    }
  }
}
