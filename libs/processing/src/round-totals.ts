import type { Resource, ResourceName } from './fields.js';
import { filesystemOf, ownFilesystem, volumeDevice } from './filesystems.js';
import { perResource, resources, storage } from './resources.js';
import { Level, RowFlag, WHOLE, type Labels, type Row, type Sample, type Subject } from './sample.js';
import { claimSubject, groupsOf } from './subjects.js';
import { Total } from './total.js';

/** The claim that a pod's storage row measures, if it does. */
export function claimOf({ subject, device }: Row): Subject | null {
  if (subject.level !== Level.POD || subject.namespace === null || device === WHOLE) return null;
  const { claim } = filesystemOf(device);
  return claim === null ? null : claimSubject(subject.namespace, claim);
}

interface Group {
  subject: Subject;
  totals: Record<ResourceName, Total>;
}

/** Adds up one round's rows, fresh or stored, into the cluster, its namespaces, workloads and claims. */
export class RoundTotals {
  private readonly groups = new Map<string, Group>();
  /** A claim counts once, however many pods mount it: its newest reading stands. */
  private readonly claims = new Map<string, Row>();

  constructor(private readonly cluster: Subject) {}

  addSample({ rows }: Sample): void {
    for (const resource of resources) this.add(resource, rows[resource.name]);
  }

  add(resource: Resource, rows: readonly Row[]): void {
    for (const row of rows) {
      const { subject, device, values, flags } = row;
      if (device !== WHOLE) {
        if (resource === storage) this.noteClaim(row);
      } else if (subject.level === Level.NODE) {
        this.totalOf(this.cluster, resource).add(values, { optional: true });
      } else if (subject.level === Level.POD) {
        const optional = (flags & RowFlag.finished) !== 0;
        for (const group of groupsOf(subject)) this.totalOf(group, resource).add(values, { optional });
      }
    }
  }

  toSample(collectedAt: number, labelsOf: (group: Subject) => Labels | null): Sample {
    const sample: Sample = { collectedAt, subjects: [], rows: perResource(() => []) };
    const enter = (group: Subject): Subject => {
      const subject = { ...group, labels: group.labels ?? labelsOf(group) };
      sample.subjects.push(subject);
      return subject;
    };

    for (const group of this.groups.values()) {
      const subject = enter(group.subject);
      for (const { name } of resources) {
        sample.rows[name].push({ subject, device: WHOLE, flags: 0, values: group.totals[name].values() });
      }
    }
    for (const reading of this.claims.values()) {
      const subject = enter(reading.subject);
      sample.rows.storage.push(
        { subject, device: WHOLE, flags: 0, values: ownFilesystem(reading.values) },
        { ...reading, subject },
      );
    }
    return sample;
  }

  private totalOf(subject: Subject, { name }: Resource): Total {
    let group = this.groups.get(subject.key);
    if (!group) {
      group = { subject, totals: perResource(({ summed }) => new Total(summed)) };
      this.groups.set(subject.key, group);
    }
    return group.totals[name];
  }

  private noteClaim(row: Row): void {
    const subject = claimOf(row);
    if (!subject) return;
    const rival = this.claims.get(subject.key);
    if (rival && freshness(rival) >= freshness(row)) return;
    // Each pod has its own name for the volume, so the claim's name stands for it.
    this.claims.set(subject.key, {
      ...row,
      subject,
      device: volumeDevice({ name: subject.name, claim: subject.name }),
    });
  }
}

const freshness = ({ time = 0, values }: Row): number => (values.usedBytes === undefined ? -1 : time);
