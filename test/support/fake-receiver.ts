import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { json } from 'node:stream/consumers';

const accept = (response) => response.end('ok');

/** Stands in for Alertmanager, a webhook or Slack, on loopback. */
export class FakeReceiver {
  /** Every request: its path, headers and parsed body. */
  requests = [];
  /** Replace it to fail or to hang. */
  answer = accept;
  origin;
  private accepted = [];
  private readonly server;

  private constructor(tls) {
    const handle = async (request, response) => {
      const seen = { path: request.url, headers: request.headers, body: await json(request) };
      this.requests.push(seen);
      await this.answer(response, seen);
      if (response.writableEnded && response.statusCode < 300) this.accepted.push(seen.body);
    };
    this.server = tls ? createTlsServer(tls, handle) : createServer(handle);
  }

  /** With a certificate and its key, it serves HTTPS. */
  static async start(tls = undefined) {
    const receiver = new FakeReceiver(tls);
    await once(receiver.server.listen(0, '127.0.0.1'), 'listening');
    receiver.origin = `${tls ? 'https' : 'http'}://127.0.0.1:${receiver.server.address().port}`;
    return receiver;
  }

  /** The bodies that it has accepted since the last call. */
  take() {
    return this.accepted.splice(0);
  }

  fail(status = 503, headers = {}, body = '') {
    this.answer = (response) => response.writeHead(status, headers).end(body);
  }

  /** Holds the requests until the returned function is called, and then accepts them. */
  hang() {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    this.answer = (response) => released.then(() => accept(response));
    return () => {
      this.recover();
      release();
    };
  }

  recover() {
    this.answer = accept;
  }

  async stop() {
    this.server.closeAllConnections();
    await new Promise((resolve) => this.server.close(resolve));
  }
}
