// The fixed list of what the relay forwards. The server is not trusted, so each request is rebuilt from checked parts.
import type { SourceName } from '#platform/common';
import { ALL_KINDS } from '#platform/kubernetes/light';

/** A request as the server sent it. */
export interface GivenRequest {
  method: string;
  /** The path with its query. */
  path: string;
  /** The node whose kubelet it is for. */
  node?: string;
}

export interface AllowedRequest extends GivenRequest {
  /** For an access review, the kind that its body must have. */
  reviewKind?: string;
  /** Whether a kubelet answers it, directly or through the API server. */
  readsNode?: boolean;
}

interface Rule {
  path: RegExp;
  parameters?: readonly string[];
  /** The source that needs it, if the others do not. */
  source?: SourceName;
}

/** An object's name. It has no percent sign, slash or backslash, and cannot be `.` or `..`. */
const NAME = '[a-z0-9][a-z0-9.-]{0,252}';
const NODE_NAME = new RegExp(`^${NAME}$`);
const MAX_PATH_LENGTH = 32 * 1024;

const PAGING = ['limit', 'continue'];
const LISTING = [
  ...PAGING,
  'labelSelector',
  'fieldSelector',
  'watch',
  'resourceVersion',
  'allowWatchBookmarks',
  'timeoutSeconds',
];
const LOGGING = ['container', 'timestamps', 'follow', 'previous', 'tailLines', 'sinceSeconds', 'sinceTime'];

const exactly = (pattern: string): RegExp => new RegExp(`^${pattern}$`);

const KUBELET_RULES = [
  { path: '/stats/summary', parameters: [] },
  { path: '/metrics/cadvisor', parameters: ['name[]'] },
];

const kubeletRules = (prefix: string, source: SourceName): Rule[] =>
  KUBELET_RULES.map(({ path, parameters }) => ({ path: exactly(prefix + path), parameters, source }));

const DIRECT_RULES = kubeletRules('', 'KUBELET');

const API_RULES: Rule[] = [
  { path: exactly('/version') },
  ...ALL_KINDS.map(({ path, resource, namespaced }) => {
    const api = path.slice(0, -resource.length).replaceAll('.', '\\.');
    return {
      path: exactly(`${api}${namespaced ? `(namespaces/${NAME}/)?` : ''}${resource}`),
      parameters: LISTING,
    };
  }),
  { path: exactly('/api/v1/namespaces/kube-system') },
  { path: exactly(`/api/v1/namespaces/${NAME}/pods/${NAME}`) },
  { path: exactly(`/api/v1/namespaces/${NAME}/pods/${NAME}/log`), parameters: LOGGING },
  { path: exactly(`/apis/apps/v1/namespaces/${NAME}/replicasets/${NAME}`) },
  {
    path: exactly('/apis/metrics\\.k8s\\.io/v1beta1/(nodes|pods)'),
    parameters: PAGING,
    source: 'METRICS_API',
  },
  ...kubeletRules(`/api/v1/nodes/${NAME}/proxy`, 'API_PROXY'),
];

/** These only ask what the relay's own ServiceAccount may do, and store nothing. */
const REVIEW_KINDS = new Map(
  ['SelfSubjectAccessReview', 'SelfSubjectRulesReview'].map((kind) => [
    `/apis/authorization.k8s.io/v1/${kind.toLowerCase()}s`,
    kind,
  ]),
);

const NOT_LISTED = {
  message: 'The relay forwards only a fixed list of read requests, and this is not one of them.',
  remedy: 'If the relay is older than the server, upgrade it.',
};

/** Returns the request to send, or why it is refused. If `onlySource` is given, no other source is read. */
export function allowRequest(
  { method, path: target, node }: GivenRequest,
  onlySource?: SourceName,
): AllowedRequest | typeof NOT_LISTED {
  if (target.length > MAX_PATH_LENGTH || (node !== undefined && !NODE_NAME.test(node))) return NOT_LISTED;
  const reviewKind = REVIEW_KINDS.get(target);
  if (method === 'POST' && reviewKind && node === undefined) return { method, path: target, reviewKind };
  if (method !== 'GET') return NOT_LISTED;

  const [path = '', ...rest] = target.split('?');
  const query = new URLSearchParams(rest.join('?'));
  const rule = (node === undefined ? API_RULES : DIRECT_RULES).find((each) => each.path.test(path));
  if (!rule || [...query.keys()].some((name) => !rule.parameters?.includes(name))) return NOT_LISTED;

  const rebuilt = query.size > 0 ? `${path}?${query.toString()}` : path;
  if (node !== undefined && onlySource === 'API_PROXY')
    return { method, path: `/api/v1/nodes/${node}/proxy${rebuilt}`, readsNode: true };
  if (rule.source && onlySource && rule.source !== onlySource) {
    return {
      message: `The relay reads only the source ${onlySource}, and not ${rule.source}.`,
      remedy: "Change the cluster's source, or the relay's KUBETIDE_IN_CLUSTER_SOURCE.",
    };
  }
  return { method, path: rebuilt, node, readsNode: node !== undefined || rule.source === 'API_PROXY' };
}
