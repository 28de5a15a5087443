/** Something that has a page, named as Kubernetes names it, so that a link outlives the object. */
export type Subject = {
  clusterId: string;
  /** The component's id, if it is known. It tells a pod or container from others of its name. */
  id?: string;
} & (
  | { level: 'CLUSTER' }
  | { level: 'NODE'; name: string }
  | { level: 'NAMESPACE'; name: string }
  | { level: 'WORKLOAD'; namespace: string; kind: string; name: string }
  | { level: 'POD'; namespace: string; name: string }
  | { level: 'CONTAINER'; namespace: string; pod: string; name: string }
  | { level: 'CLAIM'; namespace: string; name: string }
);

export type Level = Subject['level'];

function segmentsOf(subject: Subject): string[] {
  switch (subject.level) {
    case 'CLUSTER':
      return [];
    case 'NODE':
      return ['nodes', subject.name];
    case 'NAMESPACE':
      return ['namespaces', subject.name];
    case 'WORKLOAD':
      return ['namespaces', subject.namespace, 'workloads', subject.kind, subject.name];
    case 'POD':
      return ['namespaces', subject.namespace, 'pods', subject.name];
    case 'CONTAINER':
      return ['namespaces', subject.namespace, 'pods', subject.pod, 'containers', subject.name];
    case 'CLAIM':
      return ['namespaces', subject.namespace, 'claims', subject.name];
  }
}

export function pathOf(subject: Subject): string {
  return `/cluster/${[subject.clusterId, ...segmentsOf(subject)].map(encodeURIComponent).join('/')}`;
}

/** The reverse of `pathOf`. Null for a path that names nothing. */
export function subjectAt(path: string): Subject | null {
  let segments: string[];
  try {
    segments = path.split('/').filter(Boolean).map(decodeURIComponent);
  } catch {
    return null;
  }
  const [, clusterId = '', , namespace = '', , parent = ''] = segments;
  const name = segments.at(-1) ?? '';
  const candidates: Subject[] = [
    { clusterId, level: 'CLUSTER' },
    { clusterId, level: 'NODE', name },
    { clusterId, level: 'NAMESPACE', name },
    { clusterId, level: 'WORKLOAD', namespace, kind: parent, name },
    { clusterId, level: 'POD', namespace, name },
    { clusterId, level: 'CONTAINER', namespace, pod: parent, name },
    { clusterId, level: 'CLAIM', namespace, name },
  ];
  const canonical = `/${segments.map(encodeURIComponent).join('/')}`;
  return candidates.find((candidate) => pathOf(candidate) === canonical) ?? null;
}
