// Reads the name of what to diagnose, in the forms that kubectl takes.
import { EXIT, CommandError } from '../command-error.js';

export interface Target {
  level: string;
  name?: string;
  workloadKind?: string;
}

/** Each type's level and its other names. Every other type is the kind of a workload. */
const LEVELS: Record<string, string[]> = {
  CLUSTER: ['cluster'],
  NODE: ['node', 'no'],
  NAMESPACE: ['namespace', 'ns'],
  WORKLOAD: ['workload'],
  POD: ['pod', 'po'],
  CLAIM: ['persistentvolumeclaim', 'pvc'],
};

const SHORT_KINDS = new Map([
  ['deploy', 'deployment'],
  ['sts', 'statefulset'],
  ['ds', 'daemonset'],
  ['rs', 'replicaset'],
  ['rc', 'replicationcontroller'],
  ['cj', 'cronjob'],
]);

/** Returns the targets that TYPE/NAME, TYPE NAME or a bare NAME can mean, in the order in which to look for them. */
export function parseTarget(first: string, second?: string): Target[] {
  const words = [...first.split('/'), ...(second === undefined ? [] : [second])].map((word) => word.trim());
  const [given = '', name] = words;
  if (words.length > 2 || words.includes(''))
    throw new CommandError(
      'Name one object, such as deployment/web, pod/web-0 or node/worker-7.',
      EXIT.usage,
    );

  // kubectl prints types with their API group, as in deployment.apps/web.
  const type = given.toLowerCase().replace(/\..*/, '');
  const spellings = [type, type.replace(/s$/, '')];
  // A type with a group is a workload's kind, even if it is an operator's Cluster.
  const level = given.includes('.')
    ? undefined
    : Object.keys(LEVELS).find((each) => LEVELS[each]?.some((word) => spellings.includes(word)));
  if (level === 'CLUSTER' || (level && name !== undefined)) return [{ level, name }];
  if (name === undefined) return ['WORKLOAD', 'POD'].map((each) => ({ level: each, name: given }));
  return [...new Set(spellings)].map((kind) => ({
    level: 'WORKLOAD',
    name,
    workloadKind: SHORT_KINDS.get(kind) ?? kind,
  }));
}
