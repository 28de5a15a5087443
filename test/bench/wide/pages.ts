import { pick } from '../harness/statistics.js';
import { MINUTE, SECOND } from '../harness/time.js';
import type { Dashboard } from './dashboard.js';
import type { Fleet } from './fleets.js';
import type { Task } from './task.js';

/** Returns the paths from the Fleet page down to a random pod's container, by page name. */
export async function drillDownPaths(fleet: Fleet): Promise<Record<string, string>> {
  const { api, cluster } = fleet;
  // A pod of a Job may have ended by the time that its page opens.
  const lasting = cluster.containers.filter(({ namespace }) => !/^(ci|analytics)/.test(namespace));
  const { node, namespace, pod, container } = pick(lasting);
  const { body } = await api.ask<{
    cluster: { pod: { component: { workloadKind: string; workload: string } | null } | null };
  }>(
    `query ($id: ID!, $namespace: String!, $pod: String!) {
      cluster(id: $id) { pod(namespace: $namespace, name: $pod) { component { workloadKind workload } } }
    }`,
    { id: cluster.id, namespace, pod },
  );
  const owner = body.cluster.pod?.component;
  // The pod was replaced, or its node could not be read.
  if (!owner) return drillDownPaths(fleet);
  const ofCluster = `/cluster/${cluster.id}`;
  const ofNamespace = `${ofCluster}/namespaces/${namespace}`;
  return {
    Fleet: '/',
    Cluster: ofCluster,
    Node: `${ofCluster}/nodes/${node}`,
    Namespace: ofNamespace,
    Workload: `${ofNamespace}/workloads/${owner.workloadKind}/${owner.workload}`,
    Pod: `${ofNamespace}/pods/${pod}`,
    Container: `${ofNamespace}/pods/${pod}/containers/${container}`,
  };
}

/** Returns the paths of the pages that show one stored thing, for each kind of which there is one. */
async function detailPaths({ api, cluster }: Fleet): Promise<Record<string, string>> {
  const { body } = await api.ask<{
    cluster: { components: { items: { namespace: string; name: string }[] }; nodePools: { name: string }[] };
    incidents: { items: { id: string }[] };
    alertRules: { id: string }[];
    receivers: { id: string }[];
  }>(`{
    cluster(id: ${cluster.id}) { components(level: CLAIM, first: 1) { items { namespace name } } nodePools { name } }
    incidents(first: 1) { items { id } } alertRules { id } receivers { id }
  }`);
  const [[pvc], [incident]] = [body.cluster.components.items, body.incidents.items];
  const [[rule], [receiver]] = [body.alertRules, body.receivers];
  const [pool] = body.cluster.nodePools;
  return {
    ...(pool && { Pool: `/capacity?cluster=${cluster.id}&pool=${encodeURIComponent(pool.name)}&last=24h` }),
    ...(pvc && { PVC: `/cluster/${cluster.id}/namespaces/${pvc.namespace}/claims/${pvc.name}` }),
    ...(incident && { Incident: `/incidents/${incident.id}` }),
    ...(rule && { 'Edit rule': `/alerts/rules/${rule.id}/edit` }),
    ...(receiver && { 'Edit receiver': `/alerts/receivers/${receiver.id}/edit` }),
  };
}

export async function pageTasks(fleet: Fleet, dashboard: Dashboard): Promise<Task[]> {
  // The receiver is disabled, so nothing is ever sent to it.
  await fleet.api.ask(
    `mutation ($url: String!) {
      receiverCreate(input: { name: "bench", kind: WEBHOOK, url: $url, enabled: false }) { receiver { id } }
    }`,
    { url: fleet.api.url },
  );
  const { id } = fleet.cluster;
  const drillDown = await drillDownPaths(fleet);
  const [from, to] = [fleet.now() - 20 * MINUTE, fleet.now()].map((time) => new Date(time).toISOString());
  const paths = {
    ...drillDown,
    'Workload, with a diagnosis': `${drillDown.Workload ?? ''}?from=${from ?? ''}&to=${to ?? ''}&diagnose=true`,
    ...(await detailPaths(fleet)),
    'Fleet, 24 hours, by pod': '/?last=24h&cpu=pod&memory=pod',
    'Cluster, nodes': `/cluster/${id}?tab=nodes`,
    'Cluster, workloads': `/cluster/${id}?tab=workloads`,
    'Cluster, pods': `/cluster/${id}?tab=pods`,
    'Cluster, pods that are not ready': `/cluster/${id}?tab=pods&show=troubled`,
    Clusters: '/clusters',
    'New cluster': '/clusters/new',
    'Edit cluster': `/clusters/${id}/edit`,
    Incidents: '/incidents',
    Timeline: '/timeline',
    Alerts: '/alerts',
    Rules: '/alerts/rules',
    'New rule': '/alerts/rules/new',
    Silences: '/alerts/silences',
    Receivers: '/alerts/receivers',
    'New receiver': '/alerts/receivers/new',
    Recommendations: '/recommendations',
    Capacity: '/capacity',
    Usage: '/usage',
    Groups: '/groups',
    'Groups, 24 hours': '/groups?last=24h',
    'Groups, nodes by pool': '/groups?of=nodes&by=pool',
    "Groups, a team's workloads": '/groups?by=namespace,workload&labels=team=storefront',
    'Groups, a workload across clusters': '/groups?by=cluster&namespace=shop&workload=storefront',
    Prices: '/prices',
    'Configuration file': '/configuration',
    Keys: '/keys',
    'Role bindings': '/keys/bindings',
    'Audit trail': '/keys/audit',
    Playground: '/playground',
  };
  return Object.entries(paths).map(([name, path]) => ({
    name: `Page: ${name}`,
    targetMs: SECOND,
    run: () => dashboard.visit(path),
  }));
}
