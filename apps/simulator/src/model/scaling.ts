import { Cycle } from './cycle.js';
import { nameSuffix, uidOf } from './names.js';
import type { Instance, Outage } from './node.js';
import { Dice, hash } from './random.js';
import { DAY, HOUR, inSeconds, MINUTE } from './units.js';
import type { World } from './world.js';

/** How long before a node is deleted the autoscaler taints and drains it, and how long before that deletion it shuts down. */
const DRAIN_LEAD = 5 * MINUTE;
const SHUTDOWN_LEAD = MINUTE;

/** When the nodes of one place in an autoscaled pool come and go. */
export class Scaling {
  /** A turn begins when a node joins, and ends with the gap. */
  private readonly turns: Cycle;
  private readonly gap: number;
  private latest: Instance | undefined;

  constructor(
    world: World,
    private readonly seed: number,
    private readonly namePrefix: string,
    pool: 'spot' | 'daytime',
  ) {
    const dice = new Dice(~seed);
    const isDaily = pool === 'daytime';
    const period = isDaily ? DAY : inSeconds(dice.between(3, 6) * HOUR);
    this.gap = inSeconds(isDaily ? dice.between(11, 16) * HOUR : dice.between(20, 70) * MINUTE);
    // A daytime node's life is centred on the daily peak.
    const joinsAt = inSeconds(isDaily ? world.peakAt - (DAY - this.gap) / 2 : dice.between(0, period));
    this.turns = new Cycle(world.foundedAt, period, (world.foundedAt - joinsAt) % period);
  }

  instanceAt(time: number): Instance {
    const generation = this.turns.turnAt(time);
    if (this.latest?.generation !== generation) {
      const deletedAt = this.turns.startOf(generation + 1) - this.gap;
      this.latest = {
        generation,
        name: `${this.namePrefix}-${nameSuffix(this.seed, generation)}`,
        uid: uidOf(hash(this.seed, generation)),
        createdAt: this.turns.startOf(generation),
        drainedAt: deletedAt - DRAIN_LEAD,
        deletedAt,
      };
    }
    return this.latest;
  }

  nextChange(time: number): number {
    const { drainedAt, deletedAt } = this.instanceAt(time);
    return [drainedAt, deletedAt].find((change) => change > time) ?? this.turns.nextAfter(time);
  }

  shutdownAt(time: number): Outage {
    const { deletedAt } = this.instanceAt(time);
    return { start: deletedAt - SHUTDOWN_LEAD, end: deletedAt };
  }
}
