import { once } from 'node:events';
import { createServer as createHttpServer, request as httpRequest } from 'node:http';
import { connect, createServer } from 'node:net';
import { omit } from 'es-toolkit';

const HOST = '127.0.0.1';

/** An HTTP or SOCKS5 proxy on loopback. Whatever host it is asked for, it connects only to that port on loopback. */
export class FakeProxy {
  /** Each host:port that it was asked to connect to, and each URL that it was asked to forward. */
  readonly targets = [];
  /** Everything that clients have sent through its tunnels. */
  seen = '';
  /** The `user:password` that it requires, if any. */
  login;
  /** Set it to an HTTP status to refuse, or to 'hang'. */
  refusal;
  address;
  private readonly sockets = new Set();
  private readonly server;

  private constructor(scheme) {
    this.server =
      scheme === 'socks5'
        ? createServer((socket) => void this.serveSocks(socket).catch(() => socket.destroy()))
        : createHttpServer((request, response) => this.forward(request, response)).on(
            'connect',
            (request, socket) => this.serveConnect(request, socket),
          );
    this.server.on('connection', (socket) => this.sockets.add(socket.on('error', () => socket.destroy())));
  }

  static async start(scheme = 'http', login = undefined) {
    const proxy = new FakeProxy(scheme);
    await once(proxy.server.listen(0, HOST), 'listening');
    return Object.assign(proxy, { login, address: `${scheme}://${HOST}:${proxy.server.address().port}` });
  }

  /** The URL with the login that it requires. */
  get url() {
    const login = this.login?.split(':').map(encodeURIComponent).join(':');
    return login ? this.address.replace('//', `//${login}@`) : this.address;
  }

  async stop() {
    for (const socket of this.sockets) socket.destroy();
    await new Promise((resolve) => this.server.close(resolve));
  }

  private refusalOf({ headers }) {
    const isKnown = !this.login || headers['proxy-authorization'] === `Basic ${btoa(this.login)}`;
    return isKnown ? this.refusal : 407;
  }

  private serveConnect(request, socket) {
    const refusal = this.refusalOf(request);
    if (refusal === 'hang') return;
    if (refusal) return socket.end(`HTTP/1.1 ${refusal} No\r\ncontent-length: 2\r\n\r\nno`);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    this.join(socket, request.url);
  }

  private forward(request, response) {
    const refusal = this.refusalOf(request);
    if (refusal) return response.writeHead(refusal).end();
    this.targets.push(request.url);
    const { port, pathname, search } = new URL(request.url);
    const headers = omit(request.headers, ['proxy-authorization']);
    const options = {
      host: HOST,
      port,
      path: pathname + search,
      method: request.method,
      headers,
      agent: false,
    };
    const onward = httpRequest(options, (reply) => reply.pipe(response.writeHead(reply.statusCode)));
    request.pipe(onward.on('error', () => response.writeHead(502).end()));
  }

  private async serveSocks(socket) {
    const next = async () => (await once(socket, 'data'))[0];
    await next();
    socket.write(Buffer.of(5, this.login ? 2 : 0));
    if (this.login) {
      const given = await next();
      const userEnd = 2 + given[1];
      const isKnown = `${given.subarray(2, userEnd)}:${given.subarray(userEnd + 1)}` === this.login;
      socket.write(Buffer.of(1, isKnown ? 0 : 1));
      if (!isKnown) return socket.end();
    }
    const request = await next();
    const host = request[3] === 1 ? request.subarray(4, 8).join('.') : request.subarray(5, -2);
    socket.write(Buffer.of(5, this.refusal ? 2 : 0, 0, 1, 0, 0, 0, 0, 0, 0));
    if (!this.refusal) this.join(socket, `${host}:${request.readUInt16BE(request.length - 2)}`);
  }

  private join(socket, target) {
    this.targets.push(target);
    const onward = connect(Number(target.split(':').at(-1)), HOST).on('error', () => socket.destroy());
    socket.on('data', (chunk) => (this.seen += chunk.toString('latin1'))).on('close', () => onward.destroy());
    socket.pipe(onward).pipe(socket);
  }
}
