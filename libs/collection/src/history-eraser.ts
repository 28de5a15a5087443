import { Injectable } from '@nestjs/common';
import { ClusterRegistry } from '#clusters';
import { Log } from '#config';
import { HistoryStore } from '#storage';

/** Removes deleted clusters' history in the background. What a stop cuts short is taken up at the next start. */
@Injectable()
export class HistoryEraser {
  /** Resolves when nothing is left to erase. Never rejects. */
  idle: Promise<void> = Promise.resolve();
  private readonly queued = new Set<number>();
  private readonly stopping = new AbortController();

  constructor(
    private readonly registry: ClusterRegistry,
    private readonly store: HistoryStore,
    private readonly log: Log,
  ) {}

  /** The clusters must no longer be collected. */
  erase(clusterIds: readonly number[]): void {
    for (const id of clusterIds.filter((candidate) => !this.queued.has(candidate))) {
      this.queued.add(id);
      this.idle = this.idle.then(() => this.eraseOne(id));
    }
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.idle;
  }

  private async eraseOne(clusterId: number): Promise<void> {
    try {
      await this.store.erase(clusterId, this.stopping.signal);
      await this.registry.forget(clusterId);
      this.log.info({ clusterId }, 'Erased the history of a deleted cluster');
    } catch (error) {
      if (!this.stopping.signal.aborted)
        this.log.warn({ clusterId, err: error }, 'Erasing history will be retried');
    } finally {
      this.queued.delete(clusterId);
    }
  }
}
