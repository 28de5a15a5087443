// How much a replica's counters rise between two times. They are per replica, so a node's totals include deleted pods.
import type { Container } from './container.js';
import type { Replica } from './pod.js';
import { hash } from './random.js';
import { isDeath, type Script } from './script.js';
import { tally, type Increase } from './tally.js';
import { SECOND } from './units.js';

/** The higher this is, the more suddenly throttling sets in as demand nears the ceiling. */
const STEEPNESS = 4;
const MOST_THROTTLED = 0.98;

/** Each counter of a replica follows the load with noise of its own. A container's work has its position as the key. */
const FLOWS = { received: -2, sent: -3, reads: -6, writes: -7 };
const throttlingKey = ({ position }: Container): number => -8 - position;

export type Flow = keyof typeof FLOWS;

const tallies = new WeakMap<Script, Map<number, Increase>>();

/** Seconds at the mean rate, as they would be without a script. */
export function ordinaryLoad(
  { share, workload, seed }: Replica,
  key: number,
  from: number,
  to: number,
): number {
  return share * workload.demand.work(hash(seed, key), from, to);
}

/** Returns the scripted counter with this key, which is added up at its first use. */
function tallyOf(script: Script, key: number, ordinary: Increase, scripted: Increase): Increase {
  let known = tallies.get(script);
  if (!known) tallies.set(script, (known = new Map<number, Increase>()));
  let counter = known.get(key);
  if (!counter) {
    const { window, span, scaling } = script;
    counter = span ? tally(window, span, scaling?.adds ? () => 0 : ordinary, scripted) : ordinary;
    known.set(key, counter);
  }
  return counter;
}

/** The traffic that a container serves, as a multiple of the ordinary. */
function trafficAt(script: Script, time: number, position: number): number {
  const failure = position === 0 ? script.failureAt(time) : undefined;
  if (script.isScaledAway(time) || (failure && isDeath(failure))) return 0;
  return Math.max(0, 1 + script.levelOf('traffic', time));
}

/** The mean cores that a scripted container uses, and the share of its periods that the script adds to the throttled. */
function cpuDuring(replica: Replica, script: Script, container: Container, from: number, to: number) {
  const { position, meanCores, limitMillicores = Infinity } = container;
  const time = (from + to) / 2;
  const ordinary = (meanCores * ordinaryLoad(replica, position, from, to) * SECOND) / (to - from);
  const wanted =
    ordinary * trafficAt(script, time, position) * (1 + script.levelOf('cpu', time, position)) +
    script.levelOf('cores', time, position);
  if (wanted <= ordinary) return { cores: wanted, throttled: 0 };

  const limit = limitMillicores / 1000;
  const ceiling = Math.min(limit, script.ceilingCores[position] ?? Infinity);
  const unthrottled = (cores: number) => 1 / (1 + (cores / ceiling) ** STEEPNESS);
  const granted = (cores: number) => cores * unthrottled(cores) ** (1 / STEEPNESS);
  return {
    cores: Math.min(limit, ordinary + granted(wanted) - granted(ordinary)),
    throttled: unthrottled(ordinary) - unthrottled(wanted),
  };
}

/** Seconds of work at the container's mean rate. */
export function workOf(replica: Replica, container: Container, from: number, to: number): number {
  const { script } = replica;
  const { position, meanCores } = container;
  if (!script) return ordinaryLoad(replica, position, from, to);
  return tallyOf(
    script,
    position,
    (from, to) => ordinaryLoad(replica, position, from, to),
    (from, to) => (cpuDuring(replica, script, container, from, to).cores * (to - from)) / SECOND / meanCores,
  )(from, to);
}

/** The seconds for which all of the container's CFS periods were throttled. It never rises faster than the clock. */
export function throttledTimeOf(replica: Replica, container: Container, from: number, to: number): number {
  const { script } = replica;
  const key = throttlingKey(container);
  const ordinary: Increase = (from, to) => container.throttledShare * ordinaryLoad(replica, key, from, to);
  if (!script) return ordinary(from, to);
  return tallyOf(script, key, ordinary, (from, to) => {
    const seconds = (to - from) / SECOND;
    const { throttled } = cpuDuring(replica, script, container, from, to);
    return Math.min(MOST_THROTTLED * seconds, ordinary(from, to) + throttled * seconds);
  })(from, to);
}

/** Bytes over the pod's network, or from and to disk by its main container. */
export function bytesOf(replica: Replica, flow: Flow, from: number, to: number): number {
  const { script, workload, seed, share } = replica;
  const ordinary: Increase = (from, to) =>
    workload.bytesPerSecond[flow] * share * workload.demand.work(hash(seed, FLOWS[flow]), from, to);
  if (!script) return ordinary(from, to);
  return tallyOf(script, FLOWS[flow], ordinary, (from, to) => {
    const time = (from + to) / 2;
    const traffic = trafficAt(script, time, 0);
    const extra = traffic > 0 && (flow === 'reads' || flow === 'writes') ? script.levelOf(flow, time) : 0;
    return ordinary(from, to) * traffic + (extra * (to - from)) / SECOND;
  })(from, to);
}
