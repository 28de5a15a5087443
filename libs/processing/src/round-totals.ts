import { at, either, type Resource, type Values } from './fields.js';
import { claimBehind, ownFilesystem, volumeDevice } from './filesystems.js';
import { perResource, resources, storage } from './resources.js';
import {
  derivedRow,
  Level,
  RowFlag,
  WHOLE,
  type Labels,
  type Row,
  type Sample,
  type Subject,
} from './sample.js';
import { claimSubject, namespaceSubject, workloadSubject } from './subjects.js';
import { addMember, settle } from './total.js';

const { usedBytes } = storage.indexes('usedBytes');

/** The claim that a pod's storage row measures, if it does. */
export function claimOf({ subject, device }: Row): Subject | null {
  if (subject.level !== Level.POD || subject.namespace === null) return null;
  const claim = claimBehind(device);
  return claim === null ? null : claimSubject(subject.namespace, claim);
}

/** All of a group's sums lie together, since a large cluster's round is mostly spent waiting for memory. */
const NO_SUMS = resources.flatMap((resource) => resource.unknown());
const OFFSETS = perResource((resource) =>
  resources.slice(0, resources.indexOf(resource)).reduce((offset, { stored }) => offset + stored.length, 0),
);

interface Group {
  subject: Subject;
  sums: Values;
}

/** Adds up one round's rows, fresh or stored, into the cluster, its namespaces, workloads and claims. */
export class RoundTotals {
  private readonly groups: Group[] = [];
  private cluster: Group | undefined;
  /** Workloads are by name, which those of different kinds may share. */
  private readonly namespaces = new Map<string, { group: Group; workloads: Map<string, Group[]> }>();
  /** Spares looking a pod's groups up again for each resource of a sample. */
  private recentPods = new Map<Subject, Group[]>();
  /** A claim counts once, however many pods mount it: its newest reading stands. */
  private readonly claims = new Map<string, Row>();

  constructor(private readonly clusterSubject: Subject) {}

  addSample({ rows, reservations = [] }: Sample): void {
    this.recentPods = new Map();
    for (const resource of resources) this.add(resource, rows[resource.name]);
    for (const [resource, row] of reservations) this.addPod(resource, row);
  }

  add(resource: Resource, rows: readonly Row[]): void {
    for (const row of rows) {
      if (row.device !== WHOLE) {
        if (resource === storage) this.noteClaim(row);
      } else if (row.subject.level === Level.NODE) {
        const { sums } = (this.cluster ??= this.newGroup(this.clusterSubject));
        addMember(sums, OFFSETS[resource.name], resource.summed, row.values, true);
      } else if (row.subject.level === Level.POD) {
        this.addPod(resource, row);
      }
    }
  }

  /** Nothing more can be added afterwards. */
  toSample(collectedAt: number, labelsOf: (group: Subject) => Labels | null): Sample {
    const sample: Sample = { collectedAt, subjects: [], rows: perResource(() => []) };
    const enter = (group: Subject): Subject => {
      const subject = { ...group, labels: group.labels ?? labelsOf(group) };
      sample.subjects.push(subject);
      return subject;
    };

    for (const group of this.groups) {
      const subject = enter(group.subject);
      const sums = settle(group.sums);
      for (const { name, stored } of resources)
        sample.rows[name].push(derivedRow(subject, sums.slice(OFFSETS[name], OFFSETS[name] + stored.length)));
    }
    for (const reading of this.claims.values()) {
      const subject = enter(reading.subject);
      sample.rows.storage.push(derivedRow(subject, ownFilesystem(reading.values)), { ...reading, subject });
    }
    return sample;
  }

  private addPod({ name, summed }: Resource, { subject, values, flags }: Row): void {
    let groups = this.recentPods.get(subject);
    if (!groups) this.recentPods.set(subject, (groups = this.groupsOf(subject)));
    const finished = (flags & RowFlag.finished) !== 0;
    for (const { sums } of groups) addMember(sums, OFFSETS[name], summed, values, finished);
  }

  private groupsOf({ namespace, workloadKind, workload }: Subject): Group[] {
    if (namespace === null) return [];
    let known = this.namespaces.get(namespace);
    if (!known)
      this.namespaces.set(
        namespace,
        (known = { group: this.newGroup(namespaceSubject(namespace)), workloads: new Map() }),
      );
    if (workloadKind === null || workload === null) return [known.group];

    let namesakes = known.workloads.get(workload);
    if (!namesakes) known.workloads.set(workload, (namesakes = []));
    let owner = namesakes.find((namesake) => namesake.subject.workloadKind === workloadKind);
    if (!owner) namesakes.push((owner = this.newGroup(workloadSubject(namespace, workloadKind, workload))));
    return [known.group, owner];
  }

  private newGroup(subject: Subject): Group {
    const group = { subject, sums: NO_SUMS.slice() };
    this.groups.push(group);
    return group;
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

const freshness = ({ time, values }: Row): number =>
  Number.isNaN(at(values, usedBytes)) ? -1 : either(time, 0);
