import {
  TEAM_OVERRIDES,
  TEAMS,
  type Application,
  type Operator,
  type Quirk,
  type WorkloadKind,
} from './applications.js';
import { Container } from './container.js';
import { Cycle, type Periods } from './cycle.js';
import { Demand } from './demand.js';
import { nameSuffix } from './names.js';
import { Dice, hash, hashText } from './random.js';
import { DAY, GIB, HOUR, inSeconds, MINUTE, SECOND } from './units.js';
import type { World } from './world.js';

const VARIABILITY = { busy: 1, quiet: 0.5, idle: 0 };
const BYTES_PER_SECOND = { busy: [4e4, 2e6], quiet: [300, 2e4], idle: [2, 40] } as const;
const DISK_BYTES_PER_SECOND = { busy: [5e3, 3e5], quiet: [50, 1e4], idle: [0.01, 2] } as const;
/** A StatefulSet reads and writes this many times as much as another workload. */
const STATEFUL_DISK_FACTOR = 25;
/** What an ordinary Deployment's rollouts change, in turn. Those of other workloads always change the image. */
const ROLLOUT_KINDS = ['image', 'image', 'env', 'image', 'restart'] as const;
const LONGEST_ROLLOUT = 15 * MINUTE;
const RUN_MINUTES: Partial<Record<WorkloadKind, [number, number]>> = { CronJob: [4, 9], Workflow: [4, 6] };
const WORKFLOW_PERIOD = 10 * MINUTE;
/** A relabeled workload alternates between this team and its namespace's team. */
const SECOND_TEAM = 'growth';
const REVISION_LABELS: Record<WorkloadKind, string> = {
  Deployment: 'pod-template-hash',
  Rollout: 'rollouts-pod-template-hash',
  StatefulSet: 'controller-revision-hash',
  DaemonSet: 'controller-revision-hash',
  CronJob: 'job-name',
  Workflow: 'workflows.argoproj.io/workflow',
};

export type RolloutKind = (typeof ROLLOUT_KINDS)[number];

/** A replica that does not always have a ready pod, because it is scripted or its node is autoscaled. */
interface VaryingReplica {
  hasPodAt(time: number): boolean;
  isFailingAt(time: number): boolean;
  /** When it last gained or lost its pod through scaling, or 0 if it never has. */
  lastScaling(time: number): number;
  /** When it next gains or loses its pod through scaling, fails or recovers. */
  nextVariation(time: number): number;
}

/** A Deployment, StatefulSet or other workload, with its containers, load and rollout schedule. */
export class Workload {
  readonly kind: WorkloadKind;
  readonly name: string;
  readonly seed: number;
  /** The team that owns its namespace. */
  readonly team: string;
  /** The labels that it shares with its pods, PVCs and Service. */
  readonly labels: Record<string, string>;
  readonly templateLabels: Record<string, string>;
  readonly operator: Operator | undefined;
  readonly gpu: Application['gpu'];
  readonly varyingReplicas: VaryingReplica[] = [];
  /** How many of its replicas an HPA adds and removes. */
  autoscaledCount = 0;
  readonly quirk: Quirk | undefined;
  readonly containers: Container[];
  readonly demand: Demand;
  /** Each period is one revision or, for a CronJob or Workflow, one run. A script replaces it. */
  revisions: Periods;
  /** Milliseconds between the replacement of one replica and of the next. */
  readonly rolloutStep: number;
  /** How long each pod runs, in milliseconds. Infinity unless its pods run to completion. */
  readonly runsFor: number;
  /** Each pod's mean traffic over the network, and its main container's from and to disk. */
  readonly bytesPerSecond: Record<'received' | 'sent' | 'reads' | 'writes', number>;
  /** The size of each replica's PVC, if it has one. */
  readonly claimBytes: number | undefined;
  /** Each period has one team label. It changes daily, so that any day of history includes a change. */
  private readonly teams: Cycle | null;

  constructor(
    readonly world: World,
    application: Application,
    readonly namespace: string,
    /** The most replicas that it ever has. */
    readonly replicas: number,
  ) {
    const { kind, name, activity, quirk, operator } = application;
    this.kind = kind;
    this.name = name;
    this.operator = operator;
    this.gpu = application.gpu;
    this.quirk = world.eventful || (quirk !== 'leaks' && quirk !== 'crashes') ? quirk : undefined;
    this.seed = hashText(world.seed, `${namespace}/${name}`);
    this.team = TEAMS[application.namespace] ?? 'platform';
    this.teams = quirk === 'relabeled' ? new Cycle(world.foundedAt, DAY, 15 * HOUR) : null;
    const override = world.inheritedTeams ? TEAM_OVERRIDES[`${application.namespace}/${name}`] : undefined;
    const podTeam = application.podTeam ?? override?.pods;
    const ownTeam = world.inheritedTeams ? override?.workload : this.team;
    this.labels = podTeam || this.teams || !ownTeam ? { app: name } : { app: name, team: ownTeam };
    this.templateLabels = podTeam ? { ...this.labels, team: podTeam } : this.labels;
    this.containers = Array.from(
      { length: world.containersPerPod },
      (_, position) => new Container(application, position, this.seed),
    );

    const dice = new Dice(this.seed);
    const peakAt = world.peakAt + dice.between(-1.5, 1.5) * HOUR + (quirk === 'nocturnal' ? DAY / 2 : 0);
    this.demand = new Demand(this.seed, VARIABILITY[activity], peakAt);
    const [least, most] = BYTES_PER_SECOND[activity];
    const received = dice.magnitude(least, most);
    const sent = received * dice.magnitude(0.3, 3);
    this.claimBytes = kind === 'StatefulSet' ? 10 * GIB * Math.round(dice.magnitude(1, 20)) : undefined;
    if (quirk === 'sharesNfs') this.claimBytes = GIB;
    this.rolloutStep = quirk === 'everyMinute' ? 0 : Math.min(20 * SECOND, LONGEST_ROLLOUT / replicas);
    const runMinutes = RUN_MINUTES[kind];
    this.runsFor = runMinutes ? inSeconds(dice.between(...runMinutes) * MINUTE) : Infinity;
    if (quirk === 'everyMinute') this.runsFor = MINUTE;
    this.revisions = this.planRevisions(dice);
    const [leastWrites, mostWrites] = DISK_BYTES_PER_SECOND[activity];
    const writes =
      dice.magnitude(leastWrites, mostWrites) * (kind === 'StatefulSet' ? STATEFUL_DISK_FACTOR : 1);
    this.bytesPerSecond = { received, sent, writes, reads: writes * dice.magnitude(0.05, 2) };
  }

  get hostNetwork(): boolean {
    return this.quirk === 'hostNetwork';
  }

  get runsToCompletion(): boolean {
    return this.runsFor < Infinity;
  }

  /** The labels of the workload's own object. */
  labelsAt(time: number): Record<string, string> {
    if (!this.teams) return this.labels;
    return { ...this.labels, team: this.teams.indexAt(time) % 2 === 0 ? this.team : SECOND_TEAM };
  }

  replicasAt(time: number): number {
    return this.replicas - this.varyingReplicas.filter((replica) => !replica.hasPodAt(time)).length;
  }

  readyReplicasAt(time: number): number {
    if (this.quirk === 'unschedulable') return 0;
    return this.replicasAt(time) - this.varyingReplicas.filter((replica) => replica.isFailingAt(time)).length;
  }

  /** When it was last scaled, or 0 if it never was. */
  lastScaling(time: number): number {
    return this.varyingReplicas.reduce((latest, replica) => Math.max(latest, replica.lastScaling(time)), 0);
  }

  /** When it is next rolled out, relabeled or scaled, or one of its pods fails or recovers. */
  nextChange(time: number): number {
    return this.varyingReplicas.reduce(
      (soonest, replica) => Math.min(soonest, replica.nextVariation(time)),
      Math.min(this.revisions.nextAfter(time), this.teams?.nextAfter(time) ?? Infinity),
    );
  }

  /** The latest revision, up to this one, whose rollout was of this kind. It is 0 if there was none. */
  lastRollout(kind: RolloutKind, revision: number): number {
    if (this.kind !== 'Deployment' || this.quirk === 'autoscaled') return kind === 'image' ? revision : 0;
    let latest = revision;
    while (latest > 0 && ROLLOUT_KINDS[((this.seed >>> 0) + latest) % ROLLOUT_KINDS.length] !== kind)
      latest--;
    return latest;
  }

  templateHash(revision: number): string {
    return nameSuffix(hash(this.seed, revision), 0) + nameSuffix(this.seed, revision);
  }

  /** The name of the ReplicaSet, Job or Workflow that owns a revision's pods, or else the workload's own. */
  controllerName(revision: number): string {
    const { kind, name, revisions } = this;
    if (kind === 'Deployment' || kind === 'Rollout') return `${name}-${this.templateHash(revision)}`;
    if (!this.runsToCompletion) return name;
    return `${name}-${Math.floor(revisions.startOf(revision) / (kind === 'CronJob' ? MINUTE : SECOND))}`;
  }

  /** The label that distinguishes a revision's pods. Argo does not put the CronWorkflow's name on pods. */
  revisionLabel(revision: number): Record<string, string> {
    const value = this.runsToCompletion ? this.controllerName(revision) : this.templateHash(revision);
    return { [REVISION_LABELS[this.kind]]: value };
  }

  podLabels(revision: number): Record<string, string> {
    return { ...this.templateLabels, ...this.revisionLabel(revision) };
  }

  private planRevisions(dice: Dice): Cycle {
    const { foundedAt, eventful } = this.world;
    // Each run begins two minutes before a multiple of ten minutes, so that rounds that are far apart still see it.
    if (this.kind === 'Workflow')
      return new Cycle(foundedAt, WORKFLOW_PERIOD, (foundedAt + 2 * MINUTE) % WORKFLOW_PERIOD);
    if (this.quirk === 'everyMinute') return new Cycle(foundedAt, MINUTE, inSeconds(dice.between(0, MINUTE)));
    if (this.quirk === 'grows') return new Cycle(foundedAt, DAY);
    if (!eventful) return new Cycle(foundedAt, Infinity);
    if (this.kind === 'CronJob') {
      return new Cycle(foundedAt, HOUR, (foundedAt + Math.floor(dice.between(0, 60)) * MINUTE) % HOUR);
    }
    const period = inSeconds(DAY * dice.between(...this.daysBetweenRollouts));
    return new Cycle(foundedAt, period, inSeconds(dice.between(0, period)));
  }

  private get daysBetweenRollouts(): [number, number] {
    if (this.kind === 'Rollout' || this.quirk === 'autoscaled') return [0.3, 0.8];
    return this.kind === 'Deployment' ? [2, 7] : [20, 45];
  }
}
