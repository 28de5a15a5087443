// Finds the contenders for a page of a ranking: the components whose exact values must be read.
//
// A window often starts or ends inside a sealed hour, and reading that partial hour for every component is slow. The
// hour's rollup is cheap to read, and its minimum and maximum bound the samples that were not read. That gives each
// component a best and a worst possible score. A component cannot be on the page if its best score is below the worst
// scores of a whole page of others. The remaining components are read in full, so the ranking is exact.
import { Statistics, type Statistic } from '../samples/statistics.js';

/** The page of a ranking that is requested. */
export interface RankingPage {
  count: number;
  descending: boolean;
  /** The value of the last component on the previous page. Undefined for the first page. */
  after?: number | null;
}

/** The range that a component's true score must be in. */
export interface ScoreBounds {
  best: number;
  worst: number;
}

/** Bounds are widened by this fraction, to allow for floating-point error in sums. */
const ROUNDING_MARGIN = 1e-9;

/** A higher score ranks earlier, in either direction. A component without a value ranks last. */
const scoreOf = (value: number | null, descending: boolean): number =>
  value === null ? -Infinity : descending ? value : -value;

/**
 * Returns the bounds of one component's score. `read` covers the part of the window that has been read. `unread` covers
 * the whole hours around the rest of the window, and at most `unreadSeconds` of those hours are in the window.
 */
export function scoreBounds(
  read: Statistics,
  unread: Statistics | null,
  unreadSeconds: number,
  statistic: Statistic,
  descending: boolean,
): ScoreBounds {
  const readScore = scoreOf(read.get(statistic), descending);
  if (!unread?.seconds) return { best: readScore, worst: readScore };
  // The unread samples may or may not be in the window, so the component may have no value at all.
  if (read.seconds === 0) return { best: Infinity, worst: -Infinity };
  const seconds = Math.min(unreadSeconds, unread.seconds);
  const scoreIfUnreadWere = (value: number): number => {
    const whole = new Statistics(read.measure);
    whole.merge(read);
    whole.merge({
      seconds,
      sum: value * seconds,
      min: value,
      max: value,
      latest: value,
      latestAt: unread.latestAt,
      weight: unread.weight,
      weightedSum: value * unread.weight,
    });
    return scoreOf(whole.get(statistic), descending);
  };
  // There are three extremes: the unread samples in the window are all the minimum, all the maximum, or absent.
  const [low, high] = [scoreIfUnreadWere(unread.min), scoreIfUnreadWere(unread.max)];
  const [best, worst] = [Math.max(readScore, low, high), Math.min(readScore, low, high)];
  return { best: best + Math.abs(best) * ROUNDING_MARGIN, worst: worst - Math.abs(worst) * ROUNDING_MARGIN };
}

/** Given the bounds of every component, returns a test of whether one of them could be on the page. */
export function contenderFilter(
  allBounds: readonly ScoreBounds[],
  { count, descending, after }: RankingPage,
): (bounds: ScoreBounds) => boolean {
  const cursorScore = after === undefined ? Infinity : scoreOf(after, descending);
  // Only a component that certainly comes after the cursor is sure to compete for this page.
  const worstScores = new Float64Array(allBounds.length).fill(-Infinity);
  allBounds.forEach(({ best, worst }, index) => {
    if (best < cursorScore) worstScores[index] = worst;
  });
  // At least `count` such components reach this score, so a lower one cannot be on the page.
  const threshold = worstScores.sort().at(-count) ?? -Infinity;
  // A component whose worst score is above the cursor was on an earlier page.
  return ({ best, worst }) => best >= threshold && worst <= cursorScore;
}
