import type { SpecReport } from '#core/collection';
import type { ContainerTemplate } from '#core/inventory';
import type { PodReference } from '#core/processing';
import { ChangeKind } from '../change-kind.js';
import { changesBetween, describeChange, fieldOf, type ContainerChange } from '../rollouts/changes.js';
import { TimelineWriter } from '../storage/timeline-writer.js';
import { shortList } from '../wording.js';
import type { Tracker } from './tracker.js';

const MAX_PENDING = 10_000;

/** Tracks in-place resizes of pods. */
export class ResizeTracker implements Tracker {
  private readonly pending: { pod: PodReference; at: number; containerChanges: ContainerChange[] }[] = [];

  constructor(private readonly now: () => number) {}

  resized(pod: PodReference, before: ContainerTemplate[], after: ContainerTemplate[]): void {
    const containerChanges = changesBetween(before, after);
    if (containerChanges.length > 0 && this.pending.length < MAX_PENDING)
      this.pending.push({ pod, at: this.now(), containerChanges });
  }

  async store({ clusterId, specs, write }: SpecReport): Promise<void> {
    if (this.pending.length === 0) return;
    const changes = this.pending.map(({ pod, at, containerChanges }) => {
      const summary = `Resized ${shortList(containerChanges.map(describeChange))}`;
      return {
        kind: ChangeKind.RESIZE,
        subject: specs.componentOf({ ...pod, group: '', kind: 'Pod' }),
        at,
        summary,
        details: { containerChanges, fields: containerChanges.map(fieldOf) },
        // A VPA resizes all the pods of a workload in the same way.
        topic: summary,
      };
    });
    await write((transaction) => new TimelineWriter(transaction, clusterId).addChanges(changes, this.now()));
    this.pending.splice(0, changes.length);
  }
}
