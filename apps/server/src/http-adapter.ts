import { createServer, IncomingMessage, ServerResponse, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import type { Socket } from 'node:net';
import type { NestApplicationOptions } from '@nestjs/common';
import { ExpressAdapter } from '@nestjs/platform-express';
import type { Express } from 'express';
import { TCP_KEEP_ALIVE_MS } from '#platform/kubernetes';

/**
 * Returns the classes for a server's requests and responses, which already have Express's prototypes. Express would
 * otherwise replace the prototype of each, after which V8 cannot optimize any code that uses them.
 */
function messageClassesFor(app: Express) {
  class ExpressRequest extends IncomingMessage {}
  class ExpressResponse extends ServerResponse {}
  app.request = Object.setPrototypeOf(ExpressRequest.prototype, app.request) as Express['request'];
  app.response = Object.setPrototypeOf(ExpressResponse.prototype, app.response) as Express['response'];
  return { IncomingMessage: ExpressRequest, ServerResponse: ExpressResponse as typeof ServerResponse };
}

/** Nest's adapter for Express, with a server that closes all of its connections when it stops. */
export class HttpAdapter extends ExpressAdapter {
  private readonly sockets = new Set<Socket>();

  override initHttpServer({ httpsOptions }: NestApplicationOptions): void {
    const app = this.getInstance<Express>();
    const classes = messageClassesFor(app);
    const server: Server = httpsOptions
      ? createTlsServer({ ...httpsOptions, ...classes }, app)
      : createServer(classes, app);
    server.on('connection', (socket) => {
      // WebSockets and exports stay open for a long time, and a client may disappear without closing its connection.
      socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS);
      this.sockets.add(socket.on('close', () => this.sockets.delete(socket)));
    });
    this.setHttpServer(server);
  }

  override close(): ReturnType<ExpressAdapter['close']> {
    for (const socket of this.sockets) socket.destroy();
    return super.close();
  }
}
