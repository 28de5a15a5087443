// The workloads of an imaginary online shop.

/** A busy container serves traffic, a quiet one does a little work, and an idle one sleeps with constant memory. */
export type Activity = 'busy' | 'quiet' | 'idle';

/** Rollout and Workflow are Argo's custom resources. */
export type WorkloadKind = 'Deployment' | 'StatefulSet' | 'DaemonSet' | 'CronJob' | 'Rollout' | 'Workflow';

/** A special behavior of a workload, such as leaking memory or filling its PVC. */
export type Quirk =
  | 'leaks'
  | 'crashes'
  | 'fills'
  | 'grows'
  | 'nocturnal'
  | 'everyMinute'
  | 'hostNetwork'
  | 'unschedulable'
  | 'autoscaled'
  | 'virtual'
  | 'sharesNfs'
  | 'relabeled'
  | 'underQuota'
  | 'hasVpa';

/** A custom resource that owns several controllers, whose main containers all have one name. */
export interface Operator {
  kind: string;
  name: string;
  container: string;
}

/** The definition from which a Workload is built. */
export interface Application {
  kind: WorkloadKind;
  namespace: string;
  name: string;
  activity: Activity;
  /** The number of replicas in a small cluster. */
  replicas: number;
  memoryMib: number;
  quirk: Quirk | undefined;
  operator?: Operator;
  /** A team label that is set only on the pods, and not on the workload. */
  podTeam?: string;
  /** Whether its containers have limits. By default, most do. */
  hasLimits?: boolean;
  /** For a workload on GPU nodes: the nodes that it selects, and the devices of its main container. */
  gpu?: Record<'nodeSelector' | 'devices', Record<string, string>>;
}

export const ofKind =
  (kind: WorkloadKind) =>
  (path: string, activity: Activity, replicas: number, memoryMib: number, quirk?: Quirk): Application => {
    const [namespace = '', name = ''] = path.split('/');
    return { kind, namespace, name, activity, replicas, memoryMib, quirk };
  };
export const deployment = ofKind('Deployment');
export const statefulSet = ofKind('StatefulSet');
const daemonSet = ofKind('DaemonSet');

export const DAEMONS = [
  daemonSet('kube-system/kube-proxy', 'quiet', 1, 30, 'hostNetwork'),
  daemonSet('observability/log-shipper', 'quiet', 1, 70),
  daemonSet('observability/node-exporter', 'quiet', 1, 18, 'hostNetwork'),
];

/** Nodes are filled in this order, so the first few entries give even a tiny cluster every behavior. */
export const SERVICES = [
  deployment('shop/storefront', 'busy', 4, 420),
  statefulSet('orders/postgres', 'busy', 2, 1500, 'fills'),
  deployment('search/recommender', 'quiet', 2, 300, 'leaks'),
  deployment('payments/webhook-relay', 'quiet', 1, 90, 'crashes'),
  deployment('tools/wiki', 'idle', 1, 160),
  deployment('shop/cart', 'quiet', 3, 140),
  deployment('payments/invoice-renderer', 'idle', 2, 110),
  deployment('kube-system/coredns', 'quiet', 2, 28),
  deployment('edge/gateway', 'busy', 3, 190),
  deployment('staging/storefront', 'idle', 2, 260),
  deployment('identity/accounts', 'quiet', 3, 210),
  statefulSet('shop/redis', 'quiet', 3, 380),
  deployment('orders/returns', 'idle', 2, 95),
  deployment('analytics/etl-worker', 'busy', 2, 900, 'nocturnal'),
  deployment('staging/checkout', 'idle', 2, 180),
  deployment('orders/checkout', 'busy', 4, 340),
  deployment('orders/inventory', 'quiet', 4, 170),
  deployment('edge/cert-renewer', 'idle', 1, 40),
  deployment('identity/sessions', 'quiet', 4, 75),
  statefulSet('analytics/kafka', 'busy', 3, 1900, 'fills'),
  deployment('tools/ci-runner', 'idle', 6, 55),
  deployment('payments/ledger', 'quiet', 3, 280),
  deployment('shop/thumbnailer', 'idle', 4, 85),
  deployment('search/query-api', 'busy', 5, 520),
  deployment('orders/mailer', 'idle', 3, 65),
  deployment('shop/catalogue', 'quiet', 8, 230),
  statefulSet('search/index', 'quiet', 3, 1300),
  deployment('staging/catalogue', 'idle', 3, 150),
  deployment('payments/fraud-check', 'quiet', 3, 610),
  deployment('observability/dashboards', 'quiet', 1, 130),
  deployment('identity/password-reset', 'idle', 2, 50),
  deployment('shop/reviews', 'quiet', 3, 120),
  deployment('analytics/notebooks', 'idle', 4, 350),
  deployment('orders/shipping', 'quiet', 4, 145),
  deployment('tools/feature-flags', 'quiet', 2, 45),
  deployment('staging/previews', 'idle', 8, 100),
];

export const REPORT_JOB = ofKind('CronJob')('analytics/sales-report', 'busy', 1, 480);
export const SHORT_JOB = ofKind('CronJob')('ci/build', 'busy', 20, 200, 'everyMinute');
export const STUCK_TRAINER = deployment('analytics/model-trainer', 'busy', 1, 6000, 'unschedulable');
export const GROWING_SERVICE = {
  ...deployment('search/crawler', 'quiet', 1, 800, 'grows'),
  hasLimits: false,
};

export const SIDECARS = ['mesh-proxy', 'metrics-exporter', 'config-reloader'];

export const TEAMS: Record<string, string | undefined> = {
  shop: 'storefront',
  staging: 'storefront',
  search: 'discovery',
  orders: 'fulfilment',
  payments: 'payments',
  billing: 'payments',
  identity: 'security',
  analytics: 'data',
  research: 'research',
};

/** With inherited teams, these workloads, or only their pods, belong to another team than their namespace. */
export const TEAM_OVERRIDES: Record<string, { workload?: string; pods?: string } | undefined> = {
  'shop/cart': { workload: 'fulfilment' },
  'tools/wiki': { pods: 'discovery' },
  'search/embedder': { workload: 'research' },
};
