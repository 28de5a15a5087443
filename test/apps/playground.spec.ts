import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import express from 'express';
import { buildClientSchema, getIntrospectionQuery, getOperationAST, parse, validate } from 'graphql';
import { packageRoot } from '#platform/config';
import { securityHeaders, webPages } from '../../apps/server/src/web-pages.js';
import { startApp } from '../support/app.js';
import { startPostgres } from '../support/database.js';

const matchesOf = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

describe('the web pages', () => {
  let server;
  const get = (path) => fetch(`http://127.0.0.1:${server.address().port}${path}`, { redirect: 'manual' });
  const assetPaths = () => readdirSync(join(packageRoot, 'dist/web/assets')).map((file) => `/assets/${file}`);

  beforeAll(async () => {
    server = express().use(securityHeaders, webPages({})).listen(0, '127.0.0.1');
    await once(server, 'listening');
  });

  afterAll(() => {
    server.close();
    server.closeAllConnections();
  });

  it.each(['/playground', '/playground/'])('serve %s, to be checked again at each visit', async (path) => {
    const response = await get(path);

    expect(response.status).toBe(200);
    expect(response.headers.get('cache-control')).toBe('no-cache');
    expect(await response.text()).toContain('<title>kubetide playground</title>');
  });

  it.each([
    '/',
    '/clusters',
    '/clusters/new',
    '/recommendations',
    '/usage',
    '/cluster/1/namespaces/shop/pods/web.0',
  ])('serve the dashboard at %s, with nothing inline allowed', async (path) => {
    const response = await get(path);
    const sources = matchesOf(response.headers.get('content-security-policy'), / ([^ ;]+)/g);

    expect(await response.text()).toContain('<title>kubetide</title>');
    expect([...new Set(sources)].sort()).toEqual(["'none'", "'self'"]);
  });

  it.each(['/', '/playground'])('refer to nothing but their own assets from %s', async (page) => {
    const html = await (await get(page)).text();
    const assets = assetPaths();
    const references = matchesOf(html, /(?:src|href)="([^"]*)"/g);
    for (const path of assets.filter((asset) => asset.endsWith('.css'))) {
      const css = await (await get(path)).text();
      const urls = matchesOf(css, /(?:url\(|@import\s*(?=["']))["']?([^"')]*)/g);
      references.push(...urls.map((url) => url.replace(/^\.\//, '/assets/')));
    }

    expect(references).toContainEqual(expect.stringMatching(/\.js$/));
    expect(references.filter((url) => !url.startsWith('data:') && !assets.includes(url))).toEqual([]);
  });

  it("serve every asset, the editor's workers too, with a long cache", async () => {
    const assets = assetPaths();
    const workers = matchesOf(assets.join(), /(\w+)\.worker-/g);
    expect(workers.sort()).toEqual(['editor', 'graphql', 'json']);

    for (const path of assets) {
      const response = await get(path);
      await response.arrayBuffer();
      expect({ path, status: response.status, cache: response.headers.get('cache-control') }).toEqual({
        path,
        status: 200,
        cache: 'public, max-age=31536000, immutable',
      });
    }
  });

  it.each(['/api/clusters', '/assets/missing.js', '/assets/', '/assets/..%2Fplayground.html'])(
    'have nothing at %s',
    async (path) => {
      expect((await get(path)).status).toBe(404);
    },
  );

  it('have a policy that allows no other origin, no inline script and no framing', async () => {
    const { headers } = await get('/playground');
    const policy = headers.get('content-security-policy').split(';');
    const sources = new Set(policy.flatMap((directive) => directive.split(' ').slice(1)));

    expect(policy).toEqual(
      expect.arrayContaining(["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]),
    );
    expect([...sources].sort()).toEqual(["'none'", "'self'", "'unsafe-inline'", 'data:']);
  });

  it('do not push a browser to HTTPS', async () => {
    const { headers } = await get('/playground');

    expect(headers.get('strict-transport-security')).toBeNull();
    expect(headers.get('content-security-policy')).not.toContain('upgrade-insecure-requests');
  });
});

describe('the playground on the whole server', () => {
  const folder = join(packageRoot, 'apps/web/src/playground/examples');
  const examples = readdirSync(folder)
    .filter((file) => file.endsWith('.graphql'))
    .map((file) => ({ file, text: readFileSync(join(folder, file), 'utf8') }));
  // The mutations would dial whatever listens at their placeholder address.
  const queries = examples.filter(({ text }) => getOperationAST(parse(text)).operation === 'query');
  let postgres, app, schema;

  beforeAll(async () => {
    postgres = await startPostgres();
    app = await startApp({ databaseUrl: await postgres.createDatabase() });
    schema = buildClientSchema(await app.query(getIntrospectionQuery()));
  });

  afterAll(async () => {
    await app?.stop();
    await postgres?.stop();
  });

  it('is served without a key, under the policy', async () => {
    const response = await fetch(`${app.url}/playground`);

    expect(response.status).toBe(200);
    expect(response.headers.get('content-security-policy')).toContain("script-src 'self'");
  });

  it.each(examples)('has a valid example in $file, with a default for each variable', ({ text }) => {
    const document = parse(text);
    const withoutDefault = (getOperationAST(document).variableDefinitions ?? [])
      .filter(({ defaultValue }) => !defaultValue)
      .map(({ variable }) => variable.name.value);

    expect(validate(schema, document).map(({ message }) => message)).toEqual([]);
    expect(withoutDefault).toEqual([]);
  });

  it.each(queries)('runs $file as it is, before any cluster is registered', async ({ text }) => {
    expect(await app.request(text)).toEqual({ data: expect.any(Object) });
  });
});
