import { expect, it } from '@jest/globals';
import { keyInLink } from './auth/key-text.js';
import { operationInFragment, playgroundLink } from './playground-link.js';

it('carries an operation to the playground, and is never taken for a sign-in link', () => {
  const query = '{ a } #key=1 & 100%';
  const { hash } = new URL(playgroundLink(query, { name: 'a+b' }), 'http://localhost');
  const operation = operationInFragment(hash);

  expect([operation.query, JSON.parse(operation.variables)]).toEqual([query, { name: 'a+b' }]);
  expect(keyInLink(hash)).toBeNull();
});
