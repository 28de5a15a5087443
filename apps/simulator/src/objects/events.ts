import { Cycle, type Periods } from '../model/cycle.js';
import { hex } from '../model/names.js';
import type { Node } from '../model/node.js';
import type { Pod, Replica } from '../model/pod.js';
import { hashText } from '../model/random.js';
import { isDeath, SHORTEST_BACKOFF, type Failure } from '../model/script.js';
import type { Topology } from '../model/topology.js';
import { HOUR, MINUTE, timestamp } from '../model/units.js';
import { metadataOf, type Collection } from './collection.js';
import { PORT } from './pod-spec.js';
import { UNSCHEDULABLE } from './pods.js';

const EVENT_LIFETIME = HOUR;
/** The scheduler tries an unschedulable pod again this often. */
const SCHEDULING_RETRY = 5 * MINUTE;
/** A probe takes effect after this many failures. */
const FAILURE_THRESHOLD = 3;

interface Occurrence {
  firstAt: number;
  lastAt: number;
  count: number;
  involvedObject: { kind: string; name: string; namespace?: string; uid: string; fieldPath?: string };
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
  source: { component: string };
}

/** Gives one Event at a time about a node or replica. */
interface Reporter {
  namespace: string;
  latestAt(time: number): Occurrence | null;
  nextChange(time: number): number;
}

const once = (at: number) => ({ firstAt: at, lastAt: at, count: 1 });

function aboutPod({ name, uid, workload }: Pod) {
  return { kind: 'Pod', name, namespace: workload.namespace, uid };
}

function aboutContainer(
  pod: Pod,
  type: Occurrence['type'],
  reason: string,
  describe: (name: string) => string,
) {
  const name = pod.workload.containers[0]?.name ?? '';
  const involvedObject = { ...aboutPod(pod), fieldPath: `spec.containers{${name}}` };
  return { involvedObject, type, reason, message: describe(name), source: { component: 'kubelet' } };
}

const started = (pod: Pod) => aboutContainer(pod, 'Normal', 'Started', (name) => `Started container ${name}`);
const backOff = (pod: Pod) =>
  aboutContainer(pod, 'Warning', 'BackOff', (name) => `Back-off restarting failed container ${name}`);
const probeFailed = (probe: string) => (pod: Pod) =>
  aboutContainer(
    pod,
    'Warning',
    'Unhealthy',
    () => `${probe} probe failed: no answer from :${PORT}/healthz in 1s`,
  );

/** The Warning events that scripted failures cause, and how many times each failure repeats its event. */
const FAILURE_WARNINGS = [
  {
    matches: (failure: Failure) => isDeath(failure) && failure.end - failure.start >= SHORTEST_BACKOFF,
    details: backOff,
    repeats: 1,
  },
  {
    matches: ({ kind }: Failure) => kind === 'Hung',
    details: probeFailed('Liveness'),
    repeats: FAILURE_THRESHOLD,
  },
  {
    matches: ({ kind }: Failure) => kind === 'Unready',
    details: probeFailed('Readiness'),
    repeats: FAILURE_THRESHOLD,
  },
];

function nodeReporter(node: Node): Reporter {
  return {
    namespace: 'default',
    nextChange: (time) => node.nextChange(time),
    latestAt(time) {
      const outage = node.lastOutage(time);
      if (!outage || !node.existsAt(time)) return null;
      const { name, uid } = node.instanceAt(time);
      const [at, reason] = time < outage.end ? [outage.start, 'NodeNotReady'] : [outage.end, 'NodeReady'];
      return {
        ...once(at),
        involvedObject: { kind: 'Node', name, uid },
        type: 'Normal',
        reason,
        message: `Node ${name} status is now: ${reason}`,
        source: { component: 'node-controller' },
      };
    },
  };
}

function runReporter(replica: Replica): Reporter {
  return {
    namespace: replica.workload.namespace,
    nextChange: (time) => replica.nextChange(time),
    latestAt(time) {
      if (!replica.hasPodAt(time)) return null;
      const pod = replica.podAt(time);
      const restarts = pod.runs.indexAt(time);
      const details = restarts === 0 || replica.script?.failures.length ? started : backOff;
      return { ...once(pod.runs.startOf(restarts)), ...details(pod) };
    },
  };
}

function schedulingReporter(replica: Replica): Reporter {
  const attemptsOf = (time: number) => new Cycle(replica.podAt(time).startedAt, SCHEDULING_RETRY);
  return {
    namespace: replica.workload.namespace,
    nextChange: (time) => Math.min(replica.nextChange(time), attemptsOf(time).nextAfter(time)),
    latestAt(time) {
      const attempts = attemptsOf(time);
      const retries = attempts.indexAt(time);
      return {
        firstAt: attempts.startOf(0),
        lastAt: attempts.startOf(retries),
        count: retries + 1,
        involvedObject: aboutPod(replica.podAt(time)),
        type: 'Warning',
        reason: 'FailedScheduling',
        message: UNSCHEDULABLE,
        source: { component: 'default-scheduler' },
      };
    },
  };
}

function failureReporters(replica: Replica): Reporter[] {
  const { script, workload } = replica;
  return FAILURE_WARNINGS.flatMap(({ matches, details, repeats }) => {
    const moments = script?.failures.filter(matches).map(({ start }) => start) ?? [];
    if (!script || moments.length === 0) return [];
    const failuresOf = ({ startedAt }: Pod): Periods => script.periods(moments, startedAt);
    return {
      namespace: workload.namespace,
      nextChange: (time) => replica.nextChange(time),
      latestAt(time) {
        const pod = replica.podAt(time);
        const failures = failuresOf(pod);
        const count = failures.indexAt(time);
        if (count === 0) return null;
        return {
          firstAt: failures.startOf(1),
          lastAt: failures.startOf(count),
          count: count * repeats,
          ...details(pod),
        };
      },
    };
  });
}

function currentOf(reporter: Reporter, time: number): Occurrence | null {
  const latest = reporter.latestAt(time);
  return latest && time < latest.lastAt + EVENT_LIFETIME ? latest : null;
}

/** The latest Events of each node and pod. Each expires an hour after its last repeat. */
export function events({ nodes, replicas, world }: Topology): Collection<Reporter> {
  return {
    origins: [
      ...nodes.map(nodeReporter),
      ...replicas.map((replica) => (replica.node ? runReporter : schedulingReporter)(replica)),
      ...replicas.flatMap(failureReporters),
    ],
    namespaceOf: ({ namespace }) => namespace,
    nextChange: (reporter, time) =>
      Math.min(reporter.nextChange(time), (currentOf(reporter, time)?.lastAt ?? Infinity) + EVENT_LIFETIME),
    objectAt(reporter, time) {
      const current = currentOf(reporter, time);
      if (!current) return null;
      const { firstAt, lastAt, ...details } = current;
      // Two Events can begin in the same second, so the message is part of the name.
      const name = `${details.involvedObject.name}.${firstAt.toString(16)}${hex(hashText(0, details.message))}`;
      return {
        metadata: metadataOf(world, 'Event', { name, namespace: reporter.namespace }, firstAt),
        ...details,
        firstTimestamp: timestamp(firstAt),
        lastTimestamp: timestamp(lastAt),
      };
    },
  };
}
