import { stringify } from 'yaml';
import type { SourceName } from '#platform/common';
import { ALL_KINDS } from '../objects/kinds.js';
import { sources } from '../sources/sources.js';
import type { RbacRule } from './rbac-rule.js';

export interface RbacOptions {
  source: SourceName;
  /** Whether to grant access to containers' logs. */
  logs: boolean;
}

export interface RbacObject {
  apiVersion: string;
  kind: string;
  metadata: { name: string; namespace?: string; annotations?: Record<string, string> };
  rules?: RbacRule[];
  [field: string]: unknown;
}

const NAME = 'kubetide';
const SECRET = 'kubetide-token';
const RBAC = 'rbac.authorization.k8s.io';

function rules({ source, logs }: RbacOptions): RbacRule[] {
  const reading = [...new Set(ALL_KINDS.map(({ group }) => group))].map((group) => ({
    apiGroups: [group],
    resources: ALL_KINDS.filter((kind) => kind.group === group).map(({ resource }) => resource),
    verbs: ['get', 'list', 'watch'],
  }));
  const readingLogs = logs ? [{ apiGroups: [''], resources: ['pods/log'], verbs: ['get'] }] : [];
  const { group, resources, cadvisorResource, verbs } = sources[source].rbac;
  const readingMetrics = {
    apiGroups: [group],
    resources: resources.concat(cadvisorResource ?? []),
    verbs: [...verbs],
  };
  return [...reading, readingMetrics, ...readingLogs];
}

/** A ServiceAccount with the fewest permissions that monitoring needs, and a token for it that does not expire. */
export function rbacObjects(options: RbacOptions, name = NAME): RbacObject[] {
  return [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAME } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace: NAME } },
    { apiVersion: `${RBAC}/v1`, kind: 'ClusterRole', metadata: { name }, rules: rules(options) },
    {
      apiVersion: `${RBAC}/v1`,
      kind: 'ClusterRoleBinding',
      metadata: { name },
      roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name },
      subjects: [{ kind: 'ServiceAccount', name, namespace: NAME }],
    },
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: {
        name: SECRET,
        namespace: NAME,
        annotations: { 'kubernetes.io/service-account.name': name },
      },
      type: 'kubernetes.io/service-account-token',
    },
  ];
}

/** Lines that say what the ClusterRole grants. */
export const describeGrants = ({ source, logs }: RbacOptions): string[] => [
  '- get, list and watch on nodes, namespaces, pods, workloads, HPAs, VPAs, PVCs, ResourceQuotas, LimitRanges,',
  '  PodDisruptionBudgets, PersistentVolumes, CSINodes, services and events.',
  ...sources[source].rbac.explanation,
  ...(logs ? ["- get pods/log, to read containers' logs, which may hold sensitive data."] : []),
];

function explanation(options: RbacOptions): string[] {
  const print = (field: string) =>
    `  kubectl -n ${NAME} get secret ${SECRET} -o jsonpath='{.data.${field}}' | base64 --decode`;
  return [
    'Access for kubetide. It runs nothing in the cluster. In every namespace, it grants:',
    ...describeGrants(options),
    '',
    'Apply it with `kubectl apply -f FILE`. Then print the token, which lasts until its Secret is deleted:',
    print('token'),
    "and the cluster's CA certificate:",
    print('ca\\.crt'),
  ];
}

/** `rbacObjects` as YAML for `kubectl apply`. */
export function rbacManifest(options: RbacOptions): string {
  const comment = explanation(options).map((line) => `${`# ${line}`.trimEnd()}\n`);
  const documents = rbacObjects(options).map((object) => stringify(object));
  return comment.join('') + documents.join('---\n');
}
