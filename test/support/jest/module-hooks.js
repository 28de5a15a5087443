// Lets Node import the sources. A test file's URL has a query, which the tests' other modules get from it, so that
// each file has its own copies of them.
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { transformSync } from '@swc/core';
import { swcOptions } from './swc-options.js';

const TESTS = new URL('../../', import.meta.url).href;
const GLOBALS = new URL('globals.js', import.meta.url).href;

const isSource = (url) => /\.ts(\?|$)/.test(url);

function sourceOf(specifier, parentURL) {
  if (specifier === '@jest/globals') return GLOBALS;
  if (!specifier.startsWith('.')) return specifier;
  const source = new URL(specifier.replace(/\.js$/, '.ts'), parentURL);
  return existsSync(source) ? source.href : specifier;
}

export async function resolve(specifier, context, next) {
  const { parentURL = '', conditions } = context;
  if (!isSource(parentURL) && !parentURL.includes('?file=')) return next(specifier, context);
  const found = await next(sourceOf(specifier, parentURL), {
    ...context,
    conditions: specifier.startsWith('#') ? ['source', ...conditions] : conditions,
  });
  return found.url.startsWith(TESTS) ? { ...found, url: found.url + new URL(parentURL).search } : found;
}

const compiled = new Map();

export function load(url, context, next) {
  if (!isSource(url)) return next(url, context);
  const filename = fileURLToPath(url);
  if (!compiled.has(filename)) {
    const options = {
      ...swcOptions,
      filename,
      swcrc: false,
      sourceMaps: 'inline',
      inlineSourcesContent: false,
    };
    compiled.set(filename, transformSync(readFileSync(filename, 'utf8'), options).code);
  }
  return { format: 'module', source: compiled.get(filename), shortCircuit: true };
}
