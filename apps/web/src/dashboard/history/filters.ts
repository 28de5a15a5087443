import type { graphql } from '../api/graphql.js';
import type { Level, Subject } from '../navigation/paths.js';

export type ComponentFilter = ReturnType<typeof graphql.scalar<'ComponentFilter'>>;

/** What each level is made of, the most telling first. */
export const childLevels: Record<Level, Level[]> = {
  CLUSTER: ['NAMESPACE', 'NODE', 'WORKLOAD', 'POD', 'CLAIM'],
  NODE: ['POD'],
  NAMESPACE: ['WORKLOAD', 'POD', 'CLAIM'],
  WORKLOAD: ['POD', 'CONTAINER'],
  POD: ['CONTAINER'],
  CONTAINER: [],
  CLAIM: [],
};

/** Matches the subject itself, at its own level. */
export function filterFor(subject: Subject): ComponentFilter {
  switch (subject.level) {
    case 'CLUSTER':
      return {};
    case 'NODE':
    case 'NAMESPACE':
      return { name: subject.name };
    case 'WORKLOAD':
      return { namespace: subject.namespace, workloadKind: subject.kind, name: subject.name };
    case 'CONTAINER':
      return { namespace: subject.namespace, pod: subject.pod, name: subject.name, id: subject.id };
    case 'POD':
      return { namespace: subject.namespace, name: subject.name, id: subject.id };
    case 'CLAIM':
      return { namespace: subject.namespace, name: subject.name };
  }
}

/** Matches what is in the subject, at any of its child levels. */
export function filterWithin(subject: Subject): ComponentFilter {
  switch (subject.level) {
    case 'NODE':
      return { node: subject.name };
    case 'NAMESPACE':
      return { namespace: subject.name };
    case 'WORKLOAD':
      return { namespace: subject.namespace, workloadKind: subject.kind, workload: subject.name };
    case 'POD':
      return { namespace: subject.namespace, pod: subject.name, podId: subject.id };
    default:
      return {};
  }
}
