import pTimeout from 'p-timeout';
import { SECOND } from '../harness/time.js';
import type { Fleet } from './fleets.js';
import { BULK_LIMIT_MS, INTERACTIVE_LIMIT_MS, type Task } from './task.js';

const BY_CPU = 'rankBy: { metric: CPU_USAGE_CORES }';
const CHANGES = 'totalCount items { at kind summary component { name } }';
const CPU = 'component { name } cpu { usageCores { average values } }';

/** Queries by name. The first word of a name is the root field. */
const queriesFor = (id: number, incidentId: string): Record<string, string> => ({
  alertRulePreview: `(input: { name: "Busy", level: POD, metric: CPU_USAGE_CORES, comparison: ABOVE, threshold: 1 },
    range: { last: "1h" }) { firings complete }`,
  alertRules: '{ id name }',
  alerts: '{ totalCount items { ruleName summary cluster { name } component { name } } }',
  apiKeys: '{ id name }',
  roleBindings: '{ role matchingClusters { name } }',
  sessions: '{ id name }',
  auditTrail: '{ totalCount items { at action } }',
  'cluster totals': `(id: ${id}) { totals { ${CPU} } }`,
  'cluster points of 100 pods': `(id: ${id}) { metrics(level: POD) { items { cpu { usageCores { points { time value } } } } } }`,
  'cluster components': `(id: ${id}) { components(level: CONTAINER) { totalCount items { name } } }`,
  'cluster pod count': `(id: ${id}) { pods(first: 1) { totalCount } }`,
  'cluster pods that are not ready': `(id: ${id}) { pods(ready: false) { totalCount items { name status } } }`,
  'cluster pods by name': `(id: ${id}) { pods(filter: { search: "trainer" }) { totalCount items { name } } }`,
  'cluster nodes with requests': `(id: ${id}) { nodes(first: 1000) { items { podCount requests { cpuCores } } } }`,
  'cluster pools': `(id: ${id}) { nodePools { nodeCount fullAt monthlyCost metrics(range: { last: "24h" }) { cpu { requestCores { values } } } } }`,
  'cluster removable nodes': `(id: ${id}) { nodePools { removableNodes } }`,
  'cluster removable nodes with recommendations': `(id: ${id}) { nodePools { removableNodes(withRecommendations: true) } }`,
  'cluster node prices': `(id: ${id}) { nodePrices { nodeCount nodeHour } }`,
  'cluster workloads': `(id: ${id}) { workloads { totalCount items { name ready } } }`,
  'cluster events': `(id: ${id}) { events { items { reason } } }`,
  'cluster timeline': `(id: ${id}) { timeline { ${CHANGES} } }`,
  clusterAccessManifest: '(source: API_PROXY)',
  clusterCreateErrors: '(input: { name: "", connection: {} }) { message }',
  clusterRelayManifest: '(url: "https://kubetide.example.com")',
  clusters: `{ name collection { state nodesCollected } totals { ${CPU} } }`,
  groups: `(level: POD, by: ["label:team"], range: { last: "24h" }, ${BY_CPU}) { items { values cpu { usageCores { average values } } } }`,
  'groups of nodes':
    '(level: NODE, by: ["cluster", "pool"]) { items { values cpu { requestOfAllocatable { average } } } }',
  incident: `(id: ${incidentId}) { kind logs { text } metrics { ${CPU} } }`,
  incidents: '{ totalCount items { kind at component { name } } }',
  metrics: `(level: CONTAINER, ${BY_CPU}) { totalCount items { ${CPU} } }`,
  permissions: '{ role }',
  configFile: '{ path appliedAt upToDate problems { line message } }',
  configFileExport: '',
  prices: '{ id nodeSelector from coreHour }',
  receivers: '{ id name }',
  recommendations: '{ totalCount items { container reason patch } }',
  rollouts: '{ totalCount items { at workload } }',
  'rollouts with comparisons': '(first: 10) { items { summary comparison { metric before after } } }',
  search: '(text: "store") { components { name } }',
  silenceAlertCount: `(clusterId: ${id})`,
  silences: '{ id alertCount }',
  timeline: `{ ${CHANGES} }`,
  'timeline of a team': `(filter: { labelSelector: "team=storefront" }, range: { last: "24h" }) { ${CHANGES} }`,
  'timeline search': `(search: "back-off", range: { last: "24h" }) { ${CHANGES} }`,
  top: `(level: POD, ${BY_CPU}) { ${CPU} }`,
  'top of a team': `(level: POD, filter: { labelSelector: "team=storefront" }, ${BY_CPU}) { ${CPU} }`,
  'top by RSS': '(level: POD, rankBy: { metric: MEMORY_RSS_BYTES }) { component { name } }',
  'top by throttling':
    '(level: CONTAINER, rankBy: { metric: CPU_THROTTLED_FRACTION }) { component { name } }',
  'top by restarts': '(level: POD, rankBy: { metric: STATUS_RESTARTS, by: TOTAL }) { component { name } }',
  'top with a diagnosis': `(level: WORKLOAD, first: 1, ${BY_CPU}) { component { diagnose(range: { last: "20m" }) { summary } } }`,
  usage: '(groupBy: [WORKLOAD]) { periods { rows { workload usedCoreHours } } }',
});

const rootFieldOf = (name: string): string => name.replace(/ .*/, '');

/** Throws if the schema has a root query field that no task times. */
export async function queryTasks({ api, cluster }: Fleet): Promise<Task[]> {
  // Reports, recommendations and pools do more work when there are prices.
  await api.ask(`mutation {
    all: priceSet(input: { from: "2000-01", changeFinishedMonths: true, coreHour: 0.03, gibHour: 0.004 }) { price { id } }
    linux: priceSet(input: { nodeSelector: "kubernetes.io/os=linux", nodeHour: 0.4 }) { price { id } }
  }`);
  const { body } = await api.ask<{
    __type: { fields: { name: string }[] };
    incidents: { items: { id: string }[] };
  }>('{ __type(name: "Query") { fields { name } } incidents(first: 1) { items { id } } }');
  const queries = queriesFor(cluster.id, body.incidents.items[0]?.id ?? '1');
  const timed = Object.keys(queries).map(rootFieldOf);
  const untimed = body.__type.fields.map(({ name }) => name).filter((name) => !timed.includes(name));
  if (untimed.length > 0) throw new Error(`Add a query for ${untimed.join(', ')} to the wide scenario.`);

  return Object.entries(queries).map(([name, rest]) => ({
    name: `Query: ${name}`,
    targetMs: SECOND,
    async run() {
      const asking = api.ask(`{ ${rootFieldOf(name)} ${rest} }`);
      const reply = await pTimeout(asking, { milliseconds: INTERACTIVE_LIMIT_MS });
      return { ms: reply.ms, bytes: JSON.stringify(reply.body).length };
    },
  }));
}

export function exportTasks({ api, cluster }: Fleet): Task[] {
  const paths = [
    '/export/metrics.csv?level=POD&metric=CPU_USAGE_CORES,MEMORY_WORKING_SET_BYTES&last=1h&step=20m',
    '/export/usage.csv?groupBy=WORKLOAD',
    '/export/recommendations.csv',
    `/prometheus/${cluster.name}?level=cluster,node,namespace,workload,claim`,
    `/prometheus/${cluster.name}`,
    '/metrics',
  ];
  const headers = { authorization: `Bearer ${api.key}` };
  return paths.map((path) => ({
    name: `GET ${path.replace(/&.*/, '')}`,
    run: () => download(api.url + path, headers),
  }));
}

/** Counts the bytes without keeping them, because a large cluster's scrape does not fit in a string. */
async function download(url: string, headers: Record<string, string>) {
  const startedAt = performance.now();
  const response = await fetch(url, {
    headers: { ...headers, 'accept-encoding': 'identity' },
    signal: AbortSignal.timeout(BULK_LIMIT_MS),
  });
  if (!response.ok) throw new Error(await response.text());
  let bytes = 0;
  for await (const chunk of response.body ?? []) bytes += (chunk as Uint8Array).length;
  return { ms: performance.now() - startedAt, bytes };
}
