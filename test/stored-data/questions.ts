// What a new fixture is asked. Each fixture keeps its own copy, so a change here leaves the older ones alone.
const range = (start, end) => `range: { start: "2026-03-${start}:00Z", end: "2026-03-${end}:00Z" }`;
const ALL = range('02T00:00', '04T03:00');
const KEPT = range('03T22:00', '04T03:00');
const ofProd = (selection) => `{ cluster(name: "prod") { ${selection} } }`;

const FIGURES = `
  cpu { usageCores { average } requestCores { max } }
  memory { workingSetBytes { values min max average latest } usageOfLimit { max } }
  network { receiveBytesPerSecond { average total } }
  storage { usedBytes { max } }`;
const web = (level, window) =>
  ofProd(`metrics(level: ${level}, filter: { workload: "web" }, ${window}) {
    window { coverage } items { component { name } ${FIGURES} } }`);

const QUERIES = {
  frames: web('POD', `${range('04T02:00', '04T03:00')}, step: "20m"`),
  blocks: web('POD', `${range('03T22:00', '03T23:00')}, step: "20m"`),
  hourlyRollups: web('WORKLOAD', `${range('02T10:00', '02T12:00')}, step: "1h"`),
  dailyRollups: web('WORKLOAD', `${range('02T00:00', '04T00:00')}, step: "1d"`),
  everyForm: ofProd(`totals(${ALL}, step: "1d") { ${FIGURES} }`),
  devices: ofProd(`metrics(level: NODE, ${KEPT}) { items { component { name }
    network { interfaces { name receiveBytesPerSecond { average } } }
    storage { filesystems { kind usedBytes { max } } } } }`),
  claims: ofProd(`metrics(level: CLAIM, ${ALL}, step: "1d") {
    items { component { name } storage { usageOfCapacity { values } } } }`),
  ranking: `{ top(level: CONTAINER, rankBy: { metric: MEMORY_WORKING_SET_BYTES, by: MAX }, ${KEPT}) {
    component { pod cluster { name } } memory { workingSetBytes { max } } } }`,
  readings: ofProd(`components(level: POD, filter: { workload: "web" }) {
    items { readings(resource: CPU, ${range('03T23:20', '04T00:00')}) { items { collectedAt measuredAt values } } } }`),
  components: ofProd(`components(level: POD, ${KEPT}) {
    items { id name node workload alive firstSeenAt lastSeenAt labels { key value } } }`),
  percentiles: ofProd('recommendations { items { workload { name } cpuPercentileCores peakMemoryBytes } }'),
  usage: `{ usage(groupBy: [CLUSTER], ${ALL}) { periods { rows { cluster kind usedCoreHours usedGibHours } } } }`,
  clusters: '{ clusters { id name server enabled authentication createdAt labels { key value } } }',
  rollouts: ofProd(`rollouts(${ALL}) { items { at workload changes { container field before after } } }`),
  incidents: `{ incidents(${ALL}) { items { id kind at exitCode container component { pod } logs { text } } } }`,
  rules: '{ alertRules { id name enabled threshold duration } silences { ruleId comment endsAt } }',
  alerts: `{ alerts(states: [FIRING, RESOLVED], ${ALL}) { items { id ruleName name state firedAt resolvedAt } } }`,
  receivers: '{ receivers { id name kind origin hasToken enabled } }',
  keys: '{ apiKeys(revoked: true) { id name role hint namespaces logs revokedAt } }',
  audit: '{ auditTrail { items { id at mutation outcome } } }',
};

const question = (query) => ({ query: query.replace(/\s+/g, ' ') });

export const questionsFor = (viewerKey) => ({
  ...Object.fromEntries(Object.entries(QUERIES).map(([name, query]) => [name, question(query)])),
  viewer: { key: viewerKey, ...question('{ permissions { name role namespaces } clusters { name } }') },
});
