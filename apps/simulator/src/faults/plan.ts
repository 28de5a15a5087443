import { groupBy, partition, sortBy } from 'es-toolkit';
import { Dice, hash } from '../model/random.js';
import { ScriptedPeriods, ScriptWindow, type Span } from '../model/script-window.js';
import type { Topology } from '../model/topology.js';
import { DAY, HOUR, inSeconds, MINUTE } from '../model/units.js';
import { Casting, type Outline } from './casting.js';
import { harmlessRollout, harmlessScaling } from './distractors.js';
import { FAULT_KINDS, type Fault, type FaultKind, type Subject, type Trial } from './fault.js';
import { harmlessNeighbor, noisyNeighbor } from './neighbors.js';
import { badRollout, fullDisk, memoryLeak, scaleDown, throttling } from './own-faults.js';
import type { Scene, Symptom } from './scene.js';
import { nameOf, trialOf } from './trials.js';

/** Each kind's script, and the range of its length in minutes. */
const FAULTS: Record<FaultKind, { write: (scene: Scene) => Symptom; lasts: [number, number] }> = {
  THROTTLING: { write: throttling, lasts: [8, 50] },
  MEMORY_LEAK: { write: memoryLeak, lasts: [25, 90] },
  NOISY_NEIGHBOR: { write: noisyNeighbor, lasts: [8, 40] },
  BAD_ROLLOUT: { write: badRollout, lasts: [15, 50] },
  SCALE_DOWN: { write: scaleDown, lasts: [10, 50] },
  FULL_DISK: { write: fullDisk, lasts: [20, 80] },
};
const CALM_LASTS: [number, number] = [8, 50];
/** The chance of each distractor. */
const DISTRACTED = { fault: 0.22, calm: 0.3 };
/** No scene is closer than this to the start or end of its part of the window. */
const MARGIN = 10 * MINUTE;
/** Daily faults are seen in history that has few rounds, so they last at least this many minutes. */
const SHORTEST_DAILY = 30;

const POD_LEVELS: Subject['level'][] = ['WORKLOAD', 'WORKLOAD', 'POD', 'POD'];
const ALL_LEVELS: Subject['level'][] = [...POD_LEVELS, 'CONTAINER'];

export function faultWindowOf(
  faults: { from: number; to: number } | 'daily' | undefined,
  foundedAt: number,
): ScriptWindow | null {
  if (faults === 'daily') return new ScriptWindow(foundedAt, foundedAt + DAY, true);
  return faults ? new ScriptWindow(faults.from, faults.to, false) : null;
}

function spanWithin(dice: Dice, { start, end }: Span, [shortest, longest]: [number, number]): Span {
  const length = inSeconds(dice.magnitude(shortest, longest) * MINUTE);
  const at = inSeconds(dice.between(start + MARGIN, end - MARGIN - length));
  return { start: at, end: at + length };
}

/** One fault of each kind, each in its own part of the day. */
function dailyOutlines(window: ScriptWindow, diceOf: (serial: number) => Dice): Outline[] {
  const partMs = window.length / FAULT_KINDS.length;
  const firstPart = diceOf(-1).count(0, FAULT_KINDS.length - 1);
  return FAULT_KINDS.map((kind, index) => {
    const dice = diceOf(index);
    const start = window.start + ((firstPart + index) % FAULT_KINDS.length) * partMs;
    const span = spanWithin(dice, { start, end: start + partMs }, [SHORTEST_DAILY, FAULTS[kind].lasts[1]]);
    return { kind, dice, ...span, distractors: { rollout: false, scaling: false, neighbor: false } };
  });
}

function outlineOf(kind: FaultKind | null, window: ScriptWindow, dice: Dice): Outline {
  const mayHave = (...others: FaultKind[]) =>
    dice.chance(kind ? DISTRACTED.fault : DISTRACTED.calm) && !others.some((other) => other === kind);
  return {
    kind,
    dice,
    ...spanWithin(dice, window, kind ? FAULTS[kind].lasts : CALM_LASTS),
    distractors: {
      rollout: mayHave('BAD_ROLLOUT'),
      scaling: mayHave('SCALE_DOWN', 'FULL_DISK'),
      neighbor: mayHave('NOISY_NEIGHBOR'),
    },
  };
}

/** Writes a scene's scripts and rollouts, and returns what a person would notice. */
function writeScene(scene: Scene, { kind, distractors }: Outline): Symptom {
  const { window, workload, rollouts, start, end, replicas } = scene;
  const symptom = kind ? FAULTS[kind].write(scene) : { start, end, replicas };
  if (distractors.rollout) harmlessRollout(scene, kind === null);
  if (distractors.scaling) harmlessScaling(scene, kind === null);
  if (distractors.neighbor) harmlessNeighbor(scene);
  // New pods every day keep the restart counts from growing forever.
  if (window.repeats) rollouts.push(window.fold(start + DAY / 2));
  workload.varyingReplicas.push(...replicas, ...scene.spares);
  workload.revisions = new ScriptedPeriods(window, rollouts, workload.world.foundedAt);
  return symptom;
}

/** Calm ranges in the shop's own workloads, except those that always have something wrong. */
function calmShopRanges(topology: Topology, casting: Casting, window: ScriptWindow, wanted: number): Trial[] {
  const dice = new Dice(hash(topology.world.seed, -2));
  const replicasOf = groupBy(topology.replicas, ({ workload }) => workload.seed);
  const healthy = topology.shop.filter(
    ({ kind, quirk, containers }) =>
      (kind === 'Deployment' || kind === 'StatefulSet') &&
      (quirk === undefined || quirk === 'nocturnal') &&
      !containers.some((container) => container.isChronicallyThrottled),
  );
  const trials: Trial[] = [];
  for (let attempts = 20 * wanted; attempts > 0 && trials.length < wanted && healthy.length > 0; attempts--) {
    const span = spanWithin(dice, window, CALM_LASTS);
    const replicas = replicasOf[dice.pick(healthy).seed] ?? [];
    const nodes = topology.fixedNodes.filter((node) => replicas.some((replica) => replica.node === node));
    // A workload is rarely clear of noisy neighbors on all of its nodes, but one of its pods often is.
    const clear = nodes.filter((node) => casting.isClear(node, span));
    const undisturbed = replicas.filter((replica) => clear.some((node) => node === replica.node));
    const levels = clear.length === nodes.length ? ALL_LEVELS : (['POD', 'POD', 'CONTAINER'] as const);
    if (undisturbed.length > 0)
      trials.push(trialOf(dice, { ...span, replicas: undisturbed }, window, levels));
  }
  return trials;
}

/** Adds workloads to the topology and scripts their faults. It must run before anything reads a pod. */
export function planFaults(
  topology: Topology,
  kinds: readonly FaultKind[] = FAULT_KINDS,
): { faults: Fault[]; calmRanges: Trial[] } {
  const { faultWindow: window, seed } = topology.world;
  if (!window) return { faults: [], calmRanges: [] };
  const diceOf = (serial: number) => new Dice(hash(hash(seed, -1), serial));
  const faultCount = Math.round((topology.fixedNodes.length * window.length) / HOUR);
  const calmCount = window.repeats ? 0 : Math.ceil(faultCount / 2);
  const outlines = window.repeats
    ? dailyOutlines(window, diceOf)
    : Array.from({ length: faultCount + calmCount }, (_, serial) =>
        outlineOf(
          serial < faultCount ? (kinds[serial % kinds.length] ?? null) : null,
          window,
          diceOf(serial),
        ),
      );

  const casting = new Casting(topology, window);
  const [noisy, others] = partition(outlines, ({ kind }) => kind === 'NOISY_NEIGHBOR');
  for (const outline of [...noisy, ...others.filter(({ distractors }) => distractors.neighbor)])
    casting.book(outline);
  // Each step needs the one before to be complete: scripts depend on the nodes' sizes, and pods on all scripts.
  const written = outlines
    .map((outline) => ({ outline, scene: casting.cast(outline) }))
    .flatMap(({ outline, scene }) =>
      scene ? { kind: outline.kind, scene, symptom: writeScene(scene, outline) } : [],
    );

  const faults: Fault[] = [];
  const calmRanges = calmShopRanges(topology, casting, window, calmCount);
  for (const { kind, scene, symptom } of written) {
    const { dice, workload, neighbor, start } = scene;
    const trial = trialOf(dice, symptom, window, kind === 'FULL_DISK' ? POD_LEVELS : ALL_LEVELS);
    const culprit = nameOf(kind === 'NOISY_NEIGHBOR' && neighbor ? neighbor.replica.workload : workload);
    if (kind) faults.push({ ...trial, kind, culprit, startedAt: start });
    else if (!workload.containers.some((container) => container.isChronicallyThrottled))
      calmRanges.push(trial);
  }
  const byStart = <Item extends Trial>(trials: Item[]) => sortBy(trials, [({ range }) => range.from]);
  return { faults: byStart(faults), calmRanges: byStart(calmRanges) };
}
