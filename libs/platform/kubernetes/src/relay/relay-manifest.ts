import { createHash } from 'node:crypto';
import { stringify } from 'yaml';
import { describeGrants, rbacObjects, type RbacObject, type RbacOptions } from '../rbac/rbac-manifest.js';

export interface RelayManifestOptions extends RbacOptions {
  /** The server's URL, as the cluster reaches it. */
  url: string;
  image: string;
  /** Without it, the manifest has no Secret, and can be kept in Git. */
  token?: string;
}

const NAMESPACE = 'kubetide';
const NAME = 'kubetide-relay';
const NON_ROOT_USER = 1000;

function deployment({ url, image, token }: RelayManifestOptions): RbacObject {
  const labels = { 'app.kubernetes.io/name': NAME };
  const container = {
    name: 'relay',
    image,
    args: ['relay', '--url', url, ...(url.startsWith('http:') ? ['--allow-http'] : [])],
    env: [{ name: 'KUBETIDE_RELAY_TOKEN', valueFrom: { secretKeyRef: { name: NAME, key: 'token' } } }],
    resources: { requests: { cpu: '20m', memory: '100Mi' }, limits: { memory: '200Mi' } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
  };
  // Applying the manifest with a new token must replace the pod.
  const annotations = token && {
    'checksum/token': createHash('sha256').update(`${NAME} ${token}`).digest('hex').slice(0, 16),
  };
  const spec = {
    serviceAccountName: NAME,
    enableServiceLinks: false,
    nodeSelector: { 'kubernetes.io/os': 'linux' },
    securityContext: {
      runAsNonRoot: true,
      runAsUser: NON_ROOT_USER,
      runAsGroup: NON_ROOT_USER,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [container],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: NAME, namespace: NAMESPACE },
    spec: {
      replicas: 1,
      // The old pod stays until the new one has had time to connect.
      minReadySeconds: 10,
      selector: { matchLabels: labels },
      template: { metadata: { labels, annotations }, spec },
    },
  };
}

/** The relay's Deployment, with its ServiceAccount and permissions. The ServiceAccount has no long-lived token. */
function relayObjects(options: RelayManifestOptions): RbacObject[] {
  const { token } = options;
  const metadata = { name: NAME, namespace: NAMESPACE };
  return [
    ...rbacObjects(options, NAME).filter(({ kind }) => kind !== 'Secret'),
    ...(token ? [{ apiVersion: 'v1', kind: 'Secret', metadata, stringData: { token } }] : []),
    deployment(options),
  ];
}

/** `relayObjects` as YAML for `kubectl apply`. */
export function relayManifest(options: RelayManifestOptions): string {
  const comment = [
    'The relay for kubetide: one pod that connects to the server. In every namespace, it may:',
    ...describeGrants(options),
    '',
    ...(options.token
      ? ["Apply it with `kubectl apply -f FILE`. It holds the relay's token, so keep it out of Git."]
      : [
          'Apply it with `kubectl apply -f FILE`. Then give the relay its token:',
          `  kubectl -n ${NAMESPACE} create secret generic ${NAME} --from-literal=token=TOKEN`,
        ]),
  ].map((line) => `${`# ${line}`.trimEnd()}\n`);
  // Kubernetes reads YAML 1.1, in which more words are numbers or booleans.
  const documents = relayObjects(options).map((object) =>
    stringify(object, { aliasDuplicateObjects: false, lineWidth: 0, schema: 'yaml-1.1' }),
  );
  return comment.join('') + documents.join('---\n');
}
