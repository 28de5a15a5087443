import { join } from 'node:path';
import express, { Router, type RequestHandler } from 'express';
import helmet from 'helmet';
import { packageRoot } from '#platform/config';

const webRoot = join(packageRoot, 'dist', 'web');

/** The dashboard handles these routes in the browser, so each must serve its index.html. */
const DASHBOARD_PATHS = [
  '/',
  '/alerts{/*rest}',
  '/capacity',
  '/clusters{/*rest}',
  '/cluster/*rest',
  '/groups',
  '/incidents{/*rest}',
  '/keys{/*rest}',
  '/prices',
  '/recommendations',
  '/settings',
  '/timeline',
  '/usage',
];

const STRICT_POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: ["'self'"],
  // From CSP level 3, this also covers WebSockets to the same host and port.
  connectSrc: ["'self'"],
  styleSrc: ["'self'"],
  imgSrc: ["'self'"],
  baseUri: ["'none'"],
  formAction: ["'none'"],
  frameAncestors: ["'none'"],
};

const playgroundPolicy = helmet.contentSecurityPolicy({
  useDefaults: false,
  directives: {
    ...STRICT_POLICY,
    workerSrc: ["'self'"],
    // The editor writes style elements and attributes as it runs, and takes no nonce.
    styleSrc: ["'self'", "'unsafe-inline'"],
    // GraphiQL's style sheet has its fonts and icons inline.
    fontSrc: ["'self'", 'data:'],
    imgSrc: ["'self'", 'data:'],
  },
});

export const securityHeaders = helmet({
  contentSecurityPolicy: { useDefaults: false, directives: STRICT_POLICY },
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

/** Serves the built pages, which need no key. */
export function webPages(): RequestHandler {
  const pages = Router()
    .get(DASHBOARD_PATHS, page('index.html'))
    .get('/playground', playgroundPolicy, page('playground.html'))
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
  // A router that matches nothing continues only in the next iteration of the event loop, which would delay each query.
  return (request, response, next) => (request.method === 'POST' ? next() : pages(request, response, next));
}
