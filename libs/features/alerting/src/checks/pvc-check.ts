import type { RoundReport } from '#core/collection';
import { componentKeys, Level, pvcNameOf, WHOLE, type Sample, type Values } from '#core/processing';
import { subjectsOf } from '../alerts/shared-filesystem.js';
import type { RuleDefinition } from '../rules/rule.js';
import { AlertSignal, Comparison } from '../rules/signals.js';
import type { ActiveAlert, Breach, Check, Outcome } from './check.js';
import { filesystemId, groupByFilesystem, haveSimilarUsage, type PvcReading } from './shared-filesystems.js';

/** The metrics that measure how full a filesystem is, each with the comparison that means "too full". */
const FULLNESS_METRICS: Partial<Record<string, Comparison>> = {
  STORAGE_USED_FRACTION: Comparison.ABOVE,
  STORAGE_USAGE_OF_CAPACITY: Comparison.ABOVE,
  STORAGE_USAGE_OF_INODES: Comparison.ABOVE,
  STORAGE_INODES_USED_FRACTION: Comparison.ABOVE,
  STORAGE_AVAILABLE_BYTES: Comparison.BELOW,
  STORAGE_INODES_FREE: Comparison.BELOW,
};

export const isAboutFullPvcs = ({ level, signal, metric, comparison }: RuleDefinition): boolean =>
  level === Level.CLAIM &&
  (signal === AlertSignal.FILLING_UP || FULLNESS_METRICS[metric ?? ''] === comparison);

interface Member extends PvcReading {
  breach: Breach;
}

/** The PVCs on one filesystem that breach the rule. */
interface Group {
  members: [Member, ...Member[]];
  id: string | null;
  /** The key of the alert that this group continues. */
  alertKey?: string;
}

/** Wraps the check of a rule about full PVCs. It skips read-only PVCs, and raises one alert per filesystem. */
export class PvcCheck implements Check {
  /** Maps the key of each PVC that is a directory on a node's root filesystem to that node. */
  private readonly nodeOf = new Map<string, string | null>();

  constructor(
    private readonly check: Check,
    /** The rule's active alerts, oldest first. */
    private readonly active: readonly ActiveAlert[],
  ) {}

  sample({ rows: { storage } }: Sample): void {
    const root = storage.find(
      ({ component: subject, device }) => subject.level === Level.NODE && device === WHOLE,
    );
    if (!root) return;
    for (const { component: subject, device, values } of storage) {
      const pvc = subject.level === Level.POD && pvcNameOf(device);
      if (pvc && haveSimilarUsage(root.values, values))
        this.nodeOf.set(componentKeys.claim(subject.namespace ?? '', pvc), subject.node);
    }
  }

  async conclude(report: RoundReport): Promise<Outcome> {
    const { breaches, isFine, unselected } = await this.check.conclude(report);
    const writable = this.membersOf(breaches, report).filter(({ state }) => !state?.readOnly);
    const groups = (groupByFilesystem(writable) as Group['members'][]).map((members) => ({
      members,
      id: filesystemId(members[0]),
    }));
    this.continueAlerts(groups, report);
    const breaching = new Set(breaches.map(({ subject }) => subject.key));
    return {
      breaches: groups.map(toBreach),
      unselected,
      // A PVC that breaches the rule without an alert of its own is read-only, or is covered by another alert.
      isFine: (alert) =>
        subjectsOf(alert).every((pvc) => breaching.has(pvc.key) || isFine({ ...alert, ...pvc })),
    };
  }

  private membersOf(breaches: readonly Breach[], { totals, state }: RoundReport): Member[] {
    if (breaches.length === 0) return [];
    const readings = new Map<string, Values>();
    for (const { component: subject, device, values } of totals.rows.storage)
      if (subject.level === Level.CLAIM && device === WHOLE) readings.set(subject.key, values);
    const alertKeys = new Map(
      this.active.flatMap((alert) => subjectsOf(alert).map(({ key }) => [key, alert.key])),
    );
    const stateOf = state?.pvcs();
    return breaches
      .toSorted((a, b) => (a.subject.key < b.subject.key ? -1 : 1))
      .flatMap((breach) => {
        const { key } = breach.subject;
        const values = readings.get(key);
        if (!values) return [];
        const node = this.nodeOf.get(key) ?? null;
        return {
          breach,
          values,
          node,
          state: stateOf?.(breach.subject) ?? null,
          alertKey: alertKeys.get(key),
        };
      });
  }

  /**
   * Assigns each active alert to a group. It prefers the PVC that started the alert, then the alert's other PVCs, and
   * then the PVCs that replaced them.
   */
  private continueAlerts(groups: Group[], { isAlive }: RoundReport): void {
    const groupOf = new Map(
      groups.flatMap((group) => group.members.map(({ breach }) => [breach.subject.key, group])),
    );
    const adopt = (alert: ActiveAlert, candidates: (Group | undefined)[]): void => {
      const group = candidates.find((candidate) => candidate && candidate.alertKey === undefined);
      if (group) group.alertKey = alert.key;
    };
    for (const alert of this.active) adopt(alert, [groupOf.get(alert.key)]);
    for (const alert of this.active) {
      if (groupOf.has(alert.key) || !alert.shared) continue;
      const claims = subjectsOf(alert);
      const { id } = alert.shared;
      adopt(
        alert,
        claims.some(isAlive)
          ? claims.map(({ key }) => groupOf.get(key))
          : groups.filter((group) => id !== null && group.id === id),
      );
    }
  }
}

function toBreach({ members, id, alertKey }: Group): Breach {
  const { breach: first } = members.find(({ breach }) => breach.subject.key === alertKey) ?? members[0];
  const claims = [first, ...members.map(({ breach }) => breach).filter((breach) => breach !== first)].map(
    ({ subject: { namespace, name, labels } }) => ({ namespace: namespace ?? '', name, labels }),
  );
  // An alert that another PVC started needs `shared` in order to be shown under this PVC's name.
  const isOwnAlert = id === null && (alertKey ?? first.subject.key) === first.subject.key;
  const shared = isOwnAlert ? undefined : { id, complaint: first.complaint, claims };
  return { ...first, alertKey, shared };
}
