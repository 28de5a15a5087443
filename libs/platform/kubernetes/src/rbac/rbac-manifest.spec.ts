import { describe, expect, it } from '@jest/globals';
import { parseAllDocuments } from 'yaml';
import { rbacManifest, rbacObjects } from './rbac-manifest.js';
import { ALL_KINDS } from '../objects/kinds.js';

const grants = (options) =>
  rbacObjects(options)
    .flatMap(({ rules = [] }) => rules)
    .flatMap(({ apiGroups, resources, verbs }) => resources.map((name) => `${verbs} ${apiGroups}:${name}`));

const READING = ALL_KINDS.map(({ group, resource }) => `get,list,watch ${group}:${resource}`);

describe('rbacManifest', () => {
  it('is the YAML of the objects, in an order that can be applied', () => {
    const options = { source: 'API_PROXY', logs: true };
    const objects = parseAllDocuments(rbacManifest(options)).map((document) => document.toJS());
    expect(objects).toEqual(rbacObjects(options));
    expect(objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`)).toEqual([
      'Namespace kubetide',
      'ServiceAccount kubetide',
      'ClusterRole kubetide',
      'ClusterRoleBinding kubetide',
      'Secret kubetide-token',
    ]);
  });

  it.each([
    ['API_PROXY', false, ['get :nodes/proxy']],
    ['KUBELET', true, ['get :nodes/stats', 'get :nodes/metrics', 'get :pods/log']],
    ['METRICS_API', false, ['get,list metrics.k8s.io:nodes', 'get,list metrics.k8s.io:pods']],
  ])('grants no more than %s needs (logs: %s)', (source, logs, extra) => {
    expect(grants({ source, logs }).sort()).toEqual([...READING, ...extra].sort());
  });

  it('warns that the token is close to cluster admin only where it is', () => {
    expect(rbacManifest({ source: 'API_PROXY', logs: false })).toMatch(/^#.*close to cluster admin/m);
    expect(rbacManifest({ source: 'KUBELET', logs: false })).not.toContain('cluster admin');
  });

  it('says how to print the token and the CA certificate', () => {
    const manifest = rbacManifest({ source: 'KUBELET', logs: false });
    expect(manifest).toContain("get secret kubetide-token -o jsonpath='{.data.token}'");
    expect(manifest).toContain("get secret kubetide-token -o jsonpath='{.data.ca\\.crt}'");
  });
});
