import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse, parseAllDocuments } from 'yaml';
import { parseSettings, settingSources } from '#platform/config/light';
import { rbacObjects } from '../../libs/platform/kubernetes/src/rbac/rbac-manifest.js';
import { kubeconfigPath, kubectl } from './real-cluster.js';

const CHART = 'deploy/helm/kubetide';
const NAMESPACE = 'helm-restricted';
const image = { repository: 'localhost/kubetide' };
const LEAST = { image, existingSecret: 'keys' };
const MOST = {
  image: { ...image, tag: 'v2', pullSecrets: ['pull'] },
  secrets: { KUBETIDE_SECRET_KEY: 's'.repeat(16), KUBETIDE_ADMIN_KEY: 'a'.repeat(16), PGPASSWORD: 'p: "#' },
  databaseUrlSecret: { name: 'database' },
  settings: { KUBETIDE_RETENTION: '30d', KUBETIDE_MEMORY_MARGIN: 1.2 },
  inCluster: { name: 'yes: "home"', source: 'KUBELET', kubeletCa: 'two\nlines' },
  oidc: {
    issuer: 'https://id.example.com/',
    clientId: '0123',
    scopes: ['email', 'roles'],
    sessionLength: '8h',
  },
  config: { prices: [{ coreHour: 0.00001, gibHour: 0 }] },
  configSecrets: ['tokens', 'urls'],
  replicas: 3,
  ipv6: true,
  tls: { existingSecret: 'certificate' },
  service: { port: 443, annotations: { a: 'b' } },
  ingress: { host: 'kubetide.example.com', className: 'nginx', annotations: { a: 'b' } },
  podAnnotations: { a: 'b' },
  podLabels: { a: 'b' },
  nodeSelector: { a: 'b' },
  tolerations: [{ operator: 'Exists' }],
  extraEnv: [{ name: 'NODE_EXTRA_CA_CERTS', value: '/authority/ca.crt' }],
  extraVolumes: [{ name: 'authority', configMap: { name: 'authority' } }],
  extraVolumeMounts: [{ name: 'authority', mountPath: '/authority' }],
};

function helm(words, values) {
  const args = [...words, CHART, '--values=-', '--namespace', NAMESPACE, '--kubeconfig', kubeconfigPath];
  return execFileSync('helm', args, { input: JSON.stringify(values), encoding: 'utf8', stdio: 'pipe' });
}

const render = (values) => helm(['template', 'kubetide'], values);
const byKind = (text) =>
  Object.fromEntries(parseAllDocuments(text).map((document) => [document.get('kind'), document.toJS()]));

/** Pod Security only warns of a Deployment, so a warning is a failure too. */
function dryRun(text) {
  const args = ['create', '--dry-run=server', '--validate=strict', '--warnings-as-errors', '--filename=-'];
  const { status, stderr } = spawnSync('kubectl', ['--kubeconfig', kubeconfigPath, ...args], {
    input: text,
    encoding: 'utf8',
  });
  return { status, stderr };
}

/** The chart's account is not there after a dry run, and admission wants one that is. */
const podOf = ({ spec: { template } }, changes = {}) =>
  JSON.stringify({
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { ...template.metadata, name: 'kubetide', namespace: NAMESPACE },
    spec: { ...template.spec, serviceAccountName: 'stand-in', ...changes },
  });

beforeAll(() => {
  const labels = Object.fromEntries(
    ['enforce', 'warn'].map((mode) => [`pod-security.kubernetes.io/${mode}`, 'restricted']),
  );
  const items = [
    { apiVersion: 'v1', kind: 'Namespace', metadata: { name: NAMESPACE, labels } },
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name: 'stand-in', namespace: NAMESPACE } },
  ];
  kubectl(['apply', '--filename=-'], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
});

afterAll(() => void kubectl(['delete', 'namespace', NAMESPACE, '--wait=false']));

test.each([
  ['the least', LEAST, ['Deployment', 'Service', 'ServiceAccount']],
  [
    'the most',
    MOST,
    expect.arrayContaining(['ClusterRoleBinding', 'Ingress', 'PodDisruptionBudget', 'Secret']),
  ],
])('with %s values, it lints and a restricted namespace admits it', (_, values, kinds) => {
  expect(helm(['lint', '--strict'], values)).toContain('0 chart(s) failed');
  const text = render(values);
  const objects = byKind(text);
  expect(Object.keys(objects).sort()).toEqual(kinds);
  expect(dryRun(text)).toEqual({ status: 0, stderr: '' });
  expect(dryRun(podOf(objects.Deployment))).toEqual({ status: 0, stderr: '' });
});

test('that namespace would refuse a laxer pod', () => {
  const pod = podOf(byKind(render(LEAST)).Deployment, { securityContext: {} });
  expect(dryRun(pod).stderr).toMatch(/forbidden: violates PodSecurity "restricted/);
});

test('an install makes up nothing, and gives settings that the server takes', () => {
  const { manifest, info } = JSON.parse(
    helm(['install', 'kubetide', '--dry-run=server', '--output=json'], MOST),
  );
  expect(byKind(manifest)).toEqual(byKind(render(MOST)));
  expect(info.notes).toContain('https://kubetide.example.com');

  const [container] = byKind(manifest).Deployment.spec.template.spec.containers;
  const variables = Object.fromEntries(container.env.map(({ name, value }) => [name, value]));
  const known = ['NODE_EXTRA_CA_CERTS', ...Object.values(settingSources).map(({ variable }) => variable)];
  expect(known).toEqual(expect.arrayContaining(Object.keys(variables)));
  expect(parseSettings({ ...variables, KUBERNETES_SERVICE_HOST: '203.0.113.1' })).toMatchObject({
    listen: { host: '::', port: 4000 },
    publicUrl: 'https://kubetide.example.com',
    config: '/config/kubetide.yaml',
    tlsCertFile: '/tls/tls.crt',
    inCluster: 'yes: "home"',
    inClusterSource: 'KUBELET',
    inClusterKubeletCa: 'two\nlines',
    oidcIssuer: 'https://id.example.com',
    oidcClientId: '0123',
    oidcScopes: ['email', 'roles'],
    sessionLengthMs: 8 * 3_600_000,
    retentionDays: 30,
    memoryMargin: 1.2,
  });
  for (const probe of ['startupProbe', 'livenessProbe', 'readinessProbe'])
    expect(container[probe].httpGet.scheme).toBe('HTTPS');
});

test.each([
  ['API_PROXY', true],
  ['KUBELET', false],
  ['METRICS_API', true],
])("the role for %s is the access manifest's", (source, logs) => {
  const { ClusterRole } = byKind(render({ ...LEAST, inCluster: { name: 'home', source, logs } }));
  expect(ClusterRole.rules).toEqual(rbacObjects({ source, logs }).find(({ rules }) => rules).rules);
});

test.each([
  [{ existingSecret: 'keys' }, /Give image\.repository/],
  [{ image }, /Give existingSecret, or secrets\.KUBETIDE_SECRET_KEY/],
  [{ ...LEAST, secrets: MOST.secrets }, /not both/],
  [{ ...LEAST, settings: { KUBETIDE_ADMIN_KEY: 'x' } }, /would be shown in the Deployment/],
  [{ ...LEAST, settings: { KUBETIDE_IN_CLUSTER: 'home' } }, /is set by the chart/],
  [{ ...LEAST, proxy: { https: 'http://me:x@proxy:3128' } }, /would be shown in the Deployment/],
  [{ ...LEAST, settings: { KUBETIDE_OIDC_CLIENT_SECRET: 'x' } }, /would be shown in the Deployment/],
  [{ ...LEAST, oidc: MOST.oidc }, /Single sign-on needs/],
  [{ ...LEAST, replicaCount: 2 }, /replicaCount/],
])('%j is refused', (values, message) => {
  expect(() => render(values)).toThrow(message);
});

test('the proxy values become the usual variables', () => {
  const proxy = { https: 'http://proxy:3128', noProxy: ['.corp.example', '10.0.0.0/8'] };
  const [{ env }] = byKind(render({ ...LEAST, proxy })).Deployment.spec.template.spec.containers;
  expect(env.filter(({ name }) => name.endsWith('_PROXY'))).toEqual([
    { name: 'HTTPS_PROXY', value: 'http://proxy:3128' },
    { name: 'NO_PROXY', value: '.corp.example,10.0.0.0/8' },
  ]);
});

test('the configuration file has every section', () => {
  expect(parse(byKind(render(MOST)).ConfigMap.data['kubetide.yaml'])).toEqual({
    ...{ clusters: [], alertRules: [], deletedBuiltInRules: [], receivers: [], roleBindings: [] },
    ...MOST.config,
  });
});

test("the default tag is the product's version", () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(parse(readFileSync(`${CHART}/Chart.yaml`, 'utf8')).appVersion).toBe(version);
});
