import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { createCa } from './certificates.js';
import { FakeObjects } from './fake-api-objects.js';
import { sendJson, sendStatus } from './fake-api-replies.js';
import { objectFilter, objectView, parseTarget } from './fake-api-requests.js';
import { sendCadvisor } from './fake-cadvisor.js';

export { sendJson, sendStatus, statusObject, watchLine } from './fake-api-replies.js';

const HOST = '127.0.0.1';
const VERSION = { major: '1', minor: '34', gitVersion: 'v1.34.3', platform: 'linux/amd64' };
const NO_SUCH_PATH = 'the server could not find the requested resource';

const withSubresource = ({ resource, subresource }) =>
  subresource ? `${resource}/${subresource}` : resource;

/** A Kubernetes API server on loopback, which starts with the namespace kube-system and nothing else. */
export class FakeApiServer {
  /** Every request so far, as { method, path, query }. The path includes the prefix. */
  readonly requests = [];
  /** How many connections have been opened so far. */
  connections = 0;
  readonly objects = new FakeObjects();
  /** By API group, what answers `(response, target)` once the request has been authorised. */
  readonly aggregatedApis = new Map();
  /** By node, a function that returns the cgroups of its cAdvisor metrics. */
  readonly cgroups = {};
  private readonly summaries = new Map();
  private readonly interceptors = new Set();
  private readonly denials = new Set();
  private readonly sockets = new Set();
  private readonly server;
  private port = 0;

  /** `names` and `notAfter` are those of the server's own certificate. */
  static async start({
    pathPrefix = '',
    token = `token-${randomBytes(16).toString('hex')}`,
    uid = randomUUID(),
    names = [HOST, 'localhost'],
    notAfter = undefined,
  } = {}) {
    const authority = await createCa();
    const identity = await authority.issueForServer({ names, notAfter });
    const api = new FakeApiServer(pathPrefix, token, authority, identity);
    api.apply({ kind: 'Namespace', metadata: { name: 'kube-system', uid }, status: { phase: 'Active' } });
    await api.resume();
    return api;
  }

  private constructor(
    private readonly pathPrefix,
    public token,
    public authority,
    identity,
  ) {
    // Like the real one, it completes the handshake with any client and answers 401 afterwards.
    const tls = { ...identity, ca: this.ca, requestCert: true, rejectUnauthorized: false };
    this.server = createServer(tls, (request, response) => {
      this.receive(request, response).catch((error) => {
        if (response.headersSent) response.destroy();
        else sendStatus(response, 500, error.message);
      });
    });
    this.server.keepAliveTimeout = 0;
    this.server.on('connection', (socket) => {
      this.connections++;
      this.sockets.add(socket);
      socket.on('close', () => this.sockets.delete(socket));
    });
  }

  get url() {
    return `https://${HOST}:${this.port}${this.pathPrefix}`;
  }

  get ca() {
    return this.authority.certificate;
  }

  get connection() {
    return { server: this.url, token: this.token, certificateAuthority: this.ca };
  }

  /** The UID of kube-system. */
  get uid() {
    return this.objects.get('Namespace', null, 'kube-system')?.metadata.uid;
  }

  get openWatches() {
    return this.objects.watches.size;
  }

  async clientCertificate({ notAfter = undefined } = {}) {
    const { cert, key } = await this.authority.issueForClient({ notAfter });
    return { clientCertificate: cert, clientKey: key };
  }

  /** New connections are shown a certificate from this authority. */
  async changeAuthority(authority) {
    this.authority = authority;
    this.server.setSecureContext({ ...(await authority.issueForServer({ names: [HOST] })), ca: this.ca });
  }

  /** Creates or updates an object, and returns it as stored. One with another UID replaces the old one. */
  apply(object) {
    return this.objects.apply(object);
  }

  remove(kind, namespace, name) {
    this.objects.remove(kind, namespace, name);
  }

  /** `summary` is an object, or a function that is called for each request. */
  setSummary(node, summary) {
    this.summaries.set(node, summary);
  }

  /**
   * Hands matching requests to `handler(request, response, proceed)` before they are authenticated.
   * The pattern is tried on the path after the prefix, with and without its query. The newest match wins.
   */
  intercept(pattern, handler) {
    const interceptor = { pattern, handler };
    this.interceptors.add(interceptor);
    return () => void this.interceptors.delete(interceptor);
  }

  /** Denies a resource such as 'nodes/proxy' or 'pods.metrics.k8s.io', for the given verbs or all. Returns the undo. */
  forbid(resource, verbs = null) {
    const denial = { resource, verbs };
    this.denials.add(denial);
    return () => void this.denials.delete(denial);
  }

  /** Open watches get a 410 ERROR event, and no earlier version or continue token works any more. */
  expireWatches() {
    this.objects.expire();
  }

  /** Breaks the connections of open watches. */
  dropWatches() {
    this.objects.closeWatches((response) => response.destroy());
  }

  /** Ends open watches cleanly, as their timeout does. */
  endWatches() {
    this.objects.closeWatches((response) => response.end());
  }

  sendBookmarks() {
    this.objects.sendBookmarks();
  }

  async stop() {
    if (!this.server.listening) return;
    const closed = once(this.server.close(), 'close');
    this.dropWatches();
    for (const socket of this.sockets) socket.destroy();
    await closed;
  }

  /** Listens again, on the same port and with the same objects. */
  async resume() {
    if (this.server.listening) return;
    await once(this.server.listen(this.port, HOST), 'listening');
    this.port = this.server.address().port;
  }

  private async receive(request, response) {
    const { pathname, search, searchParams } = new URL(request.url, this.url);
    const query = Object.fromEntries(searchParams);
    this.requests.push({ method: request.method, path: pathname, query });
    if (!pathname.startsWith(`${this.pathPrefix}/`))
      return response.writeHead(404).end('404 page not found\n');

    const path = pathname.slice(this.pathPrefix.length);
    const proceed = () => this.serve(request, response, path, query);
    const interceptor = [...this.interceptors].findLast(({ pattern }) =>
      [path, path + search].some((text) => text.search(pattern) >= 0),
    );
    await (interceptor ? interceptor.handler(request, response, proceed) : proceed());
  }

  private async serve(request, response, path, query) {
    // Node calls a resumed session authorized even if the client has never shown a certificate.
    const certified = request.socket.authorized && request.socket.getPeerCertificate().raw;
    if (!certified && request.headers.authorization !== `Bearer ${this.token}`) {
      return sendStatus(response, 401, 'Unauthorized');
    }
    if (path === '/version') return sendJson(response, VERSION);

    const target = parseTarget(path, query);
    if (!target) return sendStatus(response, 404, NO_SUCH_PATH);
    const { verb, resource, group } = target;
    if (!this.allows(target)) {
      const refusal = `User "kubetide" cannot ${verb} resource "${withSubresource(target)}" in API group "${group}"`;
      return sendStatus(response, 403, `${resource} is forbidden: ${refusal} at the cluster scope`);
    }
    if (resource === 'selfsubjectaccessreviews' && request.method === 'POST') {
      const review = await json(request);
      const allowed = this.allows(review.spec.resourceAttributes ?? {});
      return sendJson(response, { ...review, status: { allowed } }, 201);
    }
    if (withSubresource(target) === 'nodes/proxy' && target.rest === '/stats/summary') {
      return this.serveSummary(response, target.name);
    }
    if (withSubresource(target) === 'nodes/proxy' && target.rest === '/metrics/cadvisor') {
      return sendCadvisor(response, this.cgroups[target.name]?.());
    }
    if (this.aggregatedApis.has(group)) return this.aggregatedApis.get(group)(response, target);
    if (!target.kind || target.subresource) return sendStatus(response, 404, NO_SUCH_PATH);
    this.serveObjects(request, response, target, query);
  }

  allows(attributes) {
    const { group } = attributes;
    const named =
      group === 'metrics.k8s.io' ? `${attributes.resource}.${group}` : withSubresource(attributes);
    return ![...this.denials].some(
      ({ resource, verbs }) => resource === named && (verbs?.includes(attributes.verb) ?? true),
    );
  }

  private async serveSummary(response, node) {
    const summary = this.summaries.get(node);
    if (summary) return sendJson(response, typeof summary === 'function' ? await summary() : summary);
    if (!this.objects.get('Node', null, node)) return sendStatus(response, 404, `nodes "${node}" not found`);
    sendStatus(response, 503, 'error trying to reach service: connect: connection refused');
  }

  private serveObjects(request, response, target, query) {
    const { verb, kind, resource, namespace, name } = target;
    const view = objectView(request, verb);
    if (verb === 'get') {
      const object = this.objects.get(kind, namespace, name);
      return object
        ? sendJson(response, view(object))
        : sendStatus(response, 404, `${resource} "${name}" not found`);
    }
    let covers;
    try {
      covers = objectFilter(target, query);
    } catch (error) {
      return sendStatus(response, 400, error.message);
    }
    this.objects[verb](response, { kind, query, covers, view });
  }
}
