import { once } from 'node:events';
import { createServer } from 'node:https';
import { sendJson } from './fake-api-replies.js';
import { sendCadvisor } from './fake-cadvisor.js';

/** A kubelet's own HTTPS port, on loopback. Like the real one, it refuses in plain text. */
export class FakeKubelet {
  /** Every request so far, as { url, authorization }. */
  readonly requests = [];
  /** Returns the cgroups of its cAdvisor metrics. */
  cgroups;
  /** How many connections have been opened so far. */
  connections = 0;
  /** While true, it drops each new connection. */
  private down = false;
  readonly sockets = new Set();
  private readonly server;

  /** It asks `api` who may read it. `summary` is called for each request. */
  static async start({
    api,
    summary,
    host = '127.0.0.1',
    names = [host],
    authority = api.authority,
    notAfter,
  }) {
    const kubelet = new FakeKubelet(api, summary, host, await authority.issueForServer({ names, notAfter }));
    await once(kubelet.server.listen(0, host), 'listening');
    return kubelet;
  }

  private constructor(
    private readonly api,
    public summary,
    private readonly host,
    identity,
  ) {
    const tls = { ...identity, ca: api.ca, requestCert: true, rejectUnauthorized: false };
    this.server = createServer(tls, (request, response) => void this.serve(request, response));
    this.server.keepAliveTimeout = 0;
    this.server.on('connection', (socket) => {
      if (this.down) return socket.destroy();
      this.connections++;
      this.sockets.add(socket);
      socket.on('close', () => this.sockets.delete(socket));
    });
  }

  /** The part of a Node's status that leads here. */
  get nodeStatus() {
    return {
      addresses: [{ type: 'InternalIP', address: this.host }],
      daemonEndpoints: { kubeletEndpoint: { Port: this.server.address().port } },
    };
  }

  /** Keeps the port, so that no other program can come to answer on it. Returns the undo. */
  goDown() {
    this.down = true;
    for (const socket of this.sockets) socket.destroy();
    return () => void (this.down = false);
  }

  async stop() {
    this.goDown();
    await once(this.server.close(), 'close');
  }

  private async serve({ url, headers: { authorization }, socket }, response) {
    this.requests.push({ url, authorization });
    const certified = socket.authorized && socket.getPeerCertificate().raw;
    if (!certified && authorization !== `Bearer ${this.api.token}`)
      return response.writeHead(401).end('Unauthorized');
    const subresource = url.split('/')[1];
    if (!this.api.allows({ verb: 'get', resource: 'nodes', subresource })) {
      return response
        .writeHead(403)
        .end(`Forbidden (user=kubetide, verb=get, resource=nodes, subresource=${subresource})`);
    }
    if (url.startsWith('/metrics/cadvisor')) return sendCadvisor(response, this.cgroups?.());
    if (url !== '/stats/summary') return response.writeHead(404).end('404 page not found\n');
    sendJson(response, await this.summary());
  }
}
