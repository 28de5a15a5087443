import { TEAMS, type Application, type Quirk, type WorkloadKind } from './applications.js';
import { Container } from './container.js';
import { Cycle } from './cycle.js';
import { Demand } from './demand.js';
import { nameSuffix } from './names.js';
import { Dice, hash, hashText } from './random.js';
import { DAY, GIB, HOUR, inSeconds, MINUTE, SECOND } from './units.js';
import type { World } from './world.js';

const LIVELINESS = { busy: 1, quiet: 0.5, idle: 0 };
const BYTES_PER_SECOND = { busy: [4e4, 2e6], quiet: [300, 2e4], idle: [2, 40] } as const;
const LONGEST_ROLLOUT = 15 * MINUTE;

export class Workload {
  readonly kind: WorkloadKind;
  readonly name: string;
  readonly seed: number;
  readonly team: string;
  readonly labels: Record<string, string>;
  readonly quirk: Quirk | undefined;
  readonly containers: Container[];
  readonly demand: Demand;
  /** A turn is a revision; for a CronJob, a run. */
  readonly revisions: Cycle;
  /** Milliseconds between the replacement of one replica and of the next. */
  readonly rolloutStep: number;
  /** Milliseconds; Infinity unless its pods finish. */
  readonly runsFor: number;
  readonly receivedPerSecond: number;
  readonly sentPerSecond: number;
  /** The size of each replica's claim, if it has one. */
  readonly claimBytes: number | undefined;

  constructor(
    readonly world: World,
    application: Application,
    readonly namespace: string,
    readonly replicas: number,
  ) {
    const { kind, name, temper, quirk } = application;
    this.kind = kind;
    this.name = name;
    this.quirk = world.eventful || (quirk !== 'leaks' && quirk !== 'crashes') ? quirk : undefined;
    this.seed = hashText(world.seed, `${namespace}/${name}`);
    this.team = TEAMS[application.namespace] ?? 'platform';
    this.labels = { app: name, team: this.team };
    this.containers = Array.from(
      { length: world.containersPerPod },
      (_, position) => new Container(application, position, this.seed),
    );

    const dice = new Dice(this.seed);
    const peakAt = world.peakAt + dice.between(-1.5, 1.5) * HOUR + (quirk === 'nocturnal' ? DAY / 2 : 0);
    this.demand = new Demand(this.seed, LIVELINESS[temper], peakAt);
    const [least, most] = BYTES_PER_SECOND[temper];
    this.receivedPerSecond = dice.magnitude(least, most);
    this.sentPerSecond = this.receivedPerSecond * dice.magnitude(0.3, 3);
    this.claimBytes = kind === 'StatefulSet' ? 10 * GIB * Math.round(dice.magnitude(1, 20)) : undefined;
    this.rolloutStep = Math.min(20 * SECOND, LONGEST_ROLLOUT / replicas);
    this.runsFor = kind === 'CronJob' ? inSeconds(dice.between(4, 9) * MINUTE) : Infinity;
    this.revisions = this.planRevisions(dice);
  }

  get hostNetwork(): boolean {
    return this.quirk === 'hostNetwork';
  }

  templateHash(revision: number): string {
    return nameSuffix(hash(this.seed, revision), 0) + nameSuffix(this.seed, revision);
  }

  /** The name of the ReplicaSet or Job that owns a revision's pods, or else the workload's own. */
  controllerName(revision: number): string {
    if (this.kind === 'Deployment') return `${this.name}-${this.templateHash(revision)}`;
    if (this.kind === 'CronJob')
      return `${this.name}-${Math.floor(this.revisions.startOf(revision) / MINUTE)}`;
    return this.name;
  }

  podLabels(revision: number): Record<string, string> {
    if (this.kind === 'CronJob') return { ...this.labels, 'job-name': this.controllerName(revision) };
    const key = this.kind === 'Deployment' ? 'pod-template-hash' : 'controller-revision-hash';
    return { ...this.labels, [key]: this.templateHash(revision) };
  }

  private planRevisions(dice: Dice): Cycle {
    const { foundedAt, eventful } = this.world;
    if (!eventful) return new Cycle(foundedAt, Infinity);
    if (this.kind === 'CronJob') {
      return new Cycle(foundedAt, HOUR, (foundedAt + Math.floor(dice.between(0, 60)) * MINUTE) % HOUR);
    }
    const period = inSeconds(DAY * (this.kind === 'Deployment' ? dice.between(2, 7) : dice.between(20, 45)));
    return new Cycle(foundedAt, period, inSeconds(dice.between(0, period)));
  }
}
