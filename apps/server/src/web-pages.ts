import { join } from 'node:path';
import express, { Router, type RequestHandler } from 'express';
import helmet from 'helmet';
import { packageRoot } from '#config';

const webRoot = join(packageRoot, 'dist', 'web');

const securityHeaders = helmet({
  contentSecurityPolicy: {
    useDefaults: false,
    directives: {
      defaultSrc: ["'none'"],
      scriptSrc: ["'self'"],
      workerSrc: ["'self'"],
      // Since CSP level 3 this covers WebSockets to the same host and port.
      connectSrc: ["'self'"],
      // The editor writes style elements and attributes as it runs, and takes no nonce.
      styleSrc: ["'self'", "'unsafe-inline'"],
      // GraphiQL's style sheet has its fonts and icons inline.
      fontSrc: ["'self'", 'data:'],
      imgSrc: ["'self'", 'data:'],
      baseUri: ["'none'"],
      formAction: ["'none'"],
      frameAncestors: ["'none'"],
    },
  },
  xFrameOptions: { action: 'deny' },
  // The server is often reached over plain HTTP, where browsers ignore these three or log errors for them.
  strictTransportSecurity: false,
  crossOriginOpenerPolicy: false,
  originAgentCluster: false,
});

function page(file: string): RequestHandler {
  // Without `root`, a dot folder anywhere in the install path (~/.nvm) would hide the file.
  return (_request, response) =>
    response.sendFile(file, { root: webRoot, headers: { 'Cache-Control': 'no-cache' } });
}

/** The built pages, which need no key. Mounted at the root, it gives later routes its security headers too. */
export function webPages(): Router {
  return Router()
    .use(securityHeaders)
    .get('/', (_request, response) => response.redirect('/playground'))
    .get('/playground', page('playground.html'))
    .use(
      '/assets',
      // Each name holds a hash of the content, so a file never changes.
      express.static(join(webRoot, 'assets'), {
        immutable: true,
        maxAge: '1y',
        index: false,
        redirect: false,
      }),
    );
}
