import { SIDECARS, type Application, type Activity } from './applications.js';
import { PEAK_OVER_MEAN } from './demand.js';
import { Dice, hash } from './random.js';
import { inPages, MIB, PAGE } from './units.js';

type Range = readonly [low: number, high: number];

/** Ranges of mean rates per second, and of how many pages memory changes by from one minute to the next. */
const PROFILES: Record<Activity, Record<'cores' | 'faults' | 'logBytes' | 'swingPages', Range>> = {
  busy: { cores: [0.08, 0.7], faults: [80, 3000], logBytes: [200, 6000], swingPages: [800, 6000] },
  quiet: { cores: [0.001, 0.03], faults: [0.3, 40], logBytes: [1, 150], swingPages: [6, 600] },
  idle: { cores: [0.00003, 0.0004], faults: [0, 0], logBytes: [0, 0], swingPages: [0, 0] },
};

/** Ranges of the share of CFS periods that are throttled in ordinary life, where bursts of milliseconds meet the limit. */
const THROTTLED: Record<Activity | 'chronic', Range> = {
  chronic: [0.12, 0.24],
  busy: [0.001, 0.06],
  quiet: [0.0002, 0.03],
  idle: [0, 0],
};

/** A growing workload requests this much more with each rollout. It starts over after this many, so that it always fits. */
const GROWTH = { bytes: 128 * MIB, rollouts: 200 };

const roundUp = (value: number, step: number): number => Math.ceil(value / step) * step;

/** One container of a workload's pods: its requests, limits and typical usage. */
export class Container {
  readonly name: string;
  readonly activity: Activity;
  readonly meanCores: number;
  readonly faultsPerSecond: number;
  readonly logBytesPerSecond: number;
  readonly baseBytes: number;
  /** How much its memory changes from one minute to the next. */
  readonly swingBytes: number;
  readonly requestMillicores: number;
  readonly limitMillicores: number | undefined;
  private readonly requestBytes: number;
  private readonly growthBytes: number;
  readonly limitBytes: number | undefined;
  /** The mean share of its CFS periods that are throttled, if it has a CPU limit. */
  readonly throttledShare: number;

  constructor(
    application: Application,
    /** 0 is the application itself, and the rest are sidecars. */
    readonly position: number,
    workloadSeed: number,
  ) {
    const dice = new Dice(hash(workloadSeed, position));
    const isMain = position === 0;
    this.name = isMain
      ? (application.operator?.container ?? application.name)
      : (SIDECARS[position - 1] ?? `helper-${position}`);
    const sidecarActivity = application.activity === 'busy' || dice.chance(0.6) ? 'quiet' : 'idle';
    this.activity = isMain ? application.activity : sidecarActivity;

    const within = ([low, high]: Range) => (high === 0 ? 0 : dice.magnitude(low, high));
    const profile = PROFILES[this.activity];
    this.meanCores = within(profile.cores);
    this.faultsPerSecond = within(profile.faults);
    this.logBytesPerSecond = within(profile.logBytes);
    this.baseBytes = inPages(MIB * (isMain ? application.memoryMib * within([0.8, 1.25]) : within([12, 60])));
    this.swingBytes = Math.min(within(profile.swingPages) * PAGE, this.baseBytes / 10);

    // People guess their requests, and mostly too high.
    const millicores = this.meanCores * 1000;
    this.requestMillicores = roundUp(millicores * within([0.8, 3]), isMain ? 50 : 10);
    this.requestBytes = roundUp(this.baseBytes * within([0.9, 2.5]), (isMain ? 64 : 16) * MIB);
    this.growthBytes = isMain && application.quirk === 'grows' ? GROWTH.bytes : 0;
    const cpuLimit = roundUp(Math.max(millicores * PEAK_OVER_MEAN * 1.1, this.requestMillicores), 100);
    const memoryLimit = roundUp(Math.max(this.baseBytes * within([1.7, 3]), this.requestBytes), 64 * MIB);
    const hasLimits = application.quirk === 'underQuota' ? true : application.hasLimits;
    this.limitMillicores = (hasLimits ?? dice.chance(0.6)) ? cpuLimit : undefined;
    this.limitBytes =
      (hasLimits ?? (application.quirk === 'leaks' || dice.chance(0.85))) ? memoryLimit : undefined;
    const isChronic = this.activity === 'busy' && dice.chance(0.1);
    this.throttledShare = within(THROTTLED[isChronic ? 'chronic' : this.activity]);
  }

  requestBytesIn(revision: number): number {
    return this.requestBytes + (revision % GROWTH.rollouts) * this.growthBytes;
  }

  get highestRequestBytes(): number {
    return this.requestBytesIn(GROWTH.rollouts - 1);
  }

  get isChronicallyThrottled(): boolean {
    return this.limitMillicores !== undefined && this.throttledShare >= THROTTLED.chronic[0];
  }
}
