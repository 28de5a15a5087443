import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { escape } from 'es-toolkit';
import express, { Router, type RequestHandler } from 'express';
import helmet from 'helmet';
import { packageRoot, type Settings } from '#platform/config';
import { publicPathOf } from './public-path.js';

const webRoot = join(packageRoot, 'dist', 'web');

/** The dashboard handles these routes in the browser, so each must serve its index.html. */
const DASHBOARD_PATHS = [
  '/',
  '/alerts{/*rest}',
  '/capacity',
  '/clusters{/*rest}',
  '/cluster/*rest',
  '/configuration',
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

/** Serves a page, and tells it where its assets are and whether to offer single sign-on. */
function page(file: string, { publicUrl, oidcIssuer }: Settings): RequestHandler {
  const path = escape(publicPathOf(publicUrl));
  const tags =
    (path && `<meta name="kubetide-public-path" content="${path}" />`) +
    (oidcIssuer
      ? `<meta name="kubetide-sign-in-url" content="${escape(`${publicUrl}/auth/sign-in`)}" />`
      : '');
  return async (_request, response) => {
    const html = await readFile(join(webRoot, file), 'utf8');
    response
      .set('Cache-Control', 'no-cache')
      .send(
        html.replaceAll('"./assets/', () => `"${path}/assets/`).replace('<title>', (title) => tags + title),
      );
  };
}

/** Serves the built pages, which need no key. */
export function webPages(settings: Settings): RequestHandler {
  const pages = Router()
    .get(DASHBOARD_PATHS, page('index.html', settings))
    .get('/playground', playgroundPolicy, page('playground.html', settings))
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
