import { sources, type KubeContext, type RbacObject, type RbacRule } from '#platform/kubernetes';
import type { Terminal } from '../output/terminal.js';
import type { Registration } from './registration.js';

const MEANINGS = new Map([
  [
    'nodes/proxy',
    "to read kubelets' statistics. This also permits running commands in any container, so the token is close to cluster admin (--source kubelet avoids it)",
  ],
  ['nodes/stats', "to read kubelets' statistics"],
  ['pods/log', "to read containers' logs, which may hold sensitive data (--no-logs leaves it out)"],
]);

const list = (items: string[]): string => new Intl.ListFormat('en-GB').format(items);

function describeRule({ apiGroups, resources, verbs }: RbacRule): string {
  const groups = apiGroups.some(Boolean) ? ` (${apiGroups.map((group) => group || 'core').join(', ')})` : '';
  const meanings = resources.flatMap((resource) => MEANINGS.get(resource) ?? []);
  return [`${list(verbs)} ${list(resources)}${groups}`, ...meanings].join(', ');
}

/** Shows what the user is about to agree to. Without a manifest, that is storing their own credentials. */
export function describeAccess(
  terminal: Terminal,
  {
    context,
    registration,
    manifest,
    url,
  }: { context: KubeContext; registration: Registration; manifest: RbacObject[] | null; url: string },
): void {
  terminal.note();
  terminal.note(`Cluster: ${context.server} (context ${context.name})`);
  terminal.note(
    `Name: ${registration.name}${registration.existing ? ' (already registered; its credentials will be replaced)' : ''}`,
  );
  const { proxyUrl } = registration.endpoint;
  // The URL may hold a password.
  if (proxyUrl) terminal.note(`Proxy: ${proxyUrl.replace(/^(\w+:\/\/)?.*@/s, '$1')}`);
  if (manifest) {
    terminal.note('These will be created or updated in the cluster:');
    terminal.note(list(manifest.map(({ kind, metadata }) => `${kind} ${metadata.name}`)), 1);
    terminal.note('In every namespace, that ServiceAccount will be allowed to:');
    for (const rule of manifest.flatMap(({ rules }) => rules ?? []))
      terminal.note(`- ${describeRule(rule)}`, 1);
    terminal.note(`Its token does not expire, and will be stored by kubetide at ${url}.`);
  } else {
    terminal.note(`Your own credentials, with all their permissions, will be stored by kubetide at ${url}.`);
    terminal.note('Nothing in the cluster will change.');
  }
  if (
    sources[registration.endpoint.source].sendsCredentialsToNodes &&
    (manifest || context.credentials.token)
  ) {
    terminal.note('Every node is sent the token, so whoever controls a node can use it.');
  }
  if (registration.endpoint.insecureSkipTlsVerify) {
    terminal.note("As in your kubeconfig, the cluster's certificate will not be verified.");
  }
  terminal.note();
}
