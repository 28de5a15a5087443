import { Dice } from '../../../apps/simulator/src/model/random.js';

export const SEED = Number(process.env.FAULTS_SEED ?? 1);
/** Of the server, and again of PostgreSQL. */
export const KILLS = Number(process.env.FAULTS_KILLS ?? 50);

/** The seed fixes what is done and after which delays. Where the server has got to by then is up to the machine. */
export class Chance extends Dice {
  constructor() {
    super(SEED);
  }

  below(end) {
    return Math.floor(this.between(0, end));
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  shuffle(items) {
    const placed = items.map((item) => ({ item, place: this.between(0, 1) }));
    return placed.sort((a, b) => a.place - b.place).map(({ item }) => item);
  }
}
