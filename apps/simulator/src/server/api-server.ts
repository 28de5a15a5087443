import { randomBytes } from 'node:crypto';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { z } from 'zod';
import { ALL_KINDS } from '#platform/kubernetes';
import { KUBERNETES_VERSION } from '../objects/nodes.js';
import type { SimulatedCluster } from '../simulated-cluster.js';
import { listPage } from './list.js';
import { PodLog } from './pod-log.js';
import { isSet, StatusError, sendCompressible, sendJson, sendText, wholeNumber } from './replies.js';
import { Selection } from './selection.js';
import { Streams } from './streams.js';
import { Watch } from './watch.js';

const PROMETHEUS_TEXT = 'text/plain; version=0.0.4';
const REVIEW_PATH = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
const RULES_PATH = '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews';
const KUBELET_PATH = /^\/api\/v1\/nodes\/([^/]+)\/proxy\/(stats\/summary|metrics|metrics\/cadvisor)$/;
const LOG_PATH = /^\/api\/v1\/namespaces\/([^/]+)\/pods\/([^/]+)\/log$/;
const OBJECTS_PATH = /^(\/api\/v1|\/apis\/[^/]+\/v\d)(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?$/;

const ALLOWED_VERBS = ['get', 'list', 'watch'];
const RULES_REVIEW = {
  kind: 'SelfSubjectRulesReview',
  apiVersion: 'authorization.k8s.io/v1',
  status: {
    resourceRules: [{ verbs: ALLOWED_VERBS, apiGroups: ['*'], resources: ['*'] }],
    nonResourceRules: [],
    incomplete: false,
  },
};

const accessReview = z.object({
  spec: z.looseObject({ resourceAttributes: z.looseObject({ verb: z.string() }) }),
});

export interface RequestContext {
  request: IncomingMessage;
  response: ServerResponse;
  /** The path after the cluster's prefix. */
  path: string;
  query: URLSearchParams;
  time: number;
}

/** The read-only part of one cluster's Kubernetes API. */
export class ApiServer {
  readonly token = randomBytes(24).toString('base64url');
  readonly streams = new Streams();

  constructor(
    private readonly cluster: SimulatedCluster,
    /** The names of the clusters and nodes whose kubelets never answer. */
    private readonly hanging: ReadonlySet<string>,
  ) {}

  async answer(context: RequestContext): Promise<void> {
    const { request, response, path } = context;
    if (request.headers.authorization !== `Bearer ${this.token}`) throw new StatusError(401, 'Unauthorized');
    if (request.method === 'POST' && path === REVIEW_PATH) return this.reviewAccess(context);
    if (request.method === 'POST' && path === RULES_PATH) {
      sendJson(response, RULES_REVIEW, 201);
      return;
    }
    if (request.method !== 'GET') throw new StatusError(405, 'a simulated cluster cannot be changed');

    const [, node, wanted] = KUBELET_PATH.exec(path) ?? [];
    const [, namespace, pod] = LOG_PATH.exec(path) ?? [];
    if (node && wanted) this.proxyToKubelet(context, node, wanted);
    else if (namespace && pod) this.readLog(context, namespace, pod);
    else if (path === '/version') sendJson(response, KUBERNETES_VERSION);
    else this.readObjects(context);
  }

  private async reviewAccess({ request, response }: RequestContext): Promise<void> {
    const { data } = accessReview.safeParse(await json(request).catch(() => null));
    if (!data) throw new StatusError(400, 'the body is not an access review');
    const allowed = ALLOWED_VERBS.includes(data.spec.resourceAttributes.verb);
    sendJson(
      response,
      {
        kind: 'SelfSubjectAccessReview',
        apiVersion: 'authorization.k8s.io/v1',
        ...data,
        status: { allowed },
      },
      201,
    );
  }

  private proxyToKubelet({ request, response, time }: RequestContext, node: string, wanted: string): void {
    const { cluster } = this;
    if (!cluster.hasNode(node, time)) throw new StatusError(404, `nodes "${node}" not found`);
    if (this.hanging.has(cluster.name) || this.hanging.has(node)) return;
    // As in a real cluster, a pod is in the API before it is in a summary.
    this.streams.advance(time);
    const reached = <Text>(text: Text | null): Text => {
      if (!text) throw new StatusError(503, `error trying to reach service: no route to ${node}`);
      return text;
    };
    if (wanted === 'stats/summary')
      sendText(response, 'application/json', reached(cluster.summaryText(node, time)));
    else if (wanted === 'metrics')
      sendText(response, PROMETHEUS_TEXT, reached(cluster.prometheusText(node, time)));
    else sendCompressible(request, response, PROMETHEUS_TEXT, reached(cluster.cadvisorText(node, time)));
  }

  private readLog({ response, query, time }: RequestContext, namespace: string, name: string): void {
    const replica = this.cluster.topology.replicas.find(
      (candidate) => candidate.workload.namespace === namespace && candidate.podAt(time).name === name,
    );
    if (!replica?.hasPodAt(time)) throw new StatusError(404, `pods "${name}" not found`);
    if (!replica.node) return void response.writeHead(204).end();
    if (replica.node.isFailing(time))
      throw new StatusError(500, `no route to ${replica.node.instanceAt(time).name}`);

    const log = new PodLog(replica.podAt(time), query, time);
    if (isSet(query, 'follow')) {
      this.streams.open(response, 'text/plain', log);
      this.streams.advance(time);
    } else {
      sendText(response, 'text/plain', log.advance(time).slice(0, wholeNumber(query, 'limitBytes')));
    }
  }

  private readObjects({ request, response, path, query, time }: RequestContext): void {
    const [, api = '', namespace, resource = '', name] = OBJECTS_PATH.exec(path) ?? [];
    const kind = ALL_KINDS.find((candidate) => candidate.path === `${api}/${resource}`);
    if (!kind || (namespace && !kind.namespaced))
      throw new StatusError(404, 'the server could not find the requested resource');
    const { accept } = request.headers;
    const selection = new Selection(kind, this.cluster.collections[kind.kind], {
      namespace,
      name,
      query,
      accept,
    });

    if (isSet(query, 'watch')) {
      const version = wholeNumber(query, 'resourceVersion') ?? 0;
      const watch = new Watch(selection, version === 0 ? null : version);
      this.streams.open(response, 'application/json', watch, wholeNumber(query, 'timeoutSeconds'));
      this.streams.advance(time);
    } else if (name) {
      const object = selection.firstAt(time);
      if (!object) throw new StatusError(404, `${resource} "${name}" not found`);
      sendJson(response, selection.present(object, time));
    } else {
      sendJson(response, listPage(selection, query, time));
    }
  }
}
