import { expect, test } from '@jest/globals';
import { clusterDraftOf, keepsCredentials, updateInput } from './draft.js';

const saved = {
  name: 'prod',
  labels: [],
  server: 'https://prod.example.com',
  source: 'API_PROXY',
  tlsServerName: null,
  insecureSkipTlsVerify: false,
};

/** Returns the connection input as the server receives it, without the undefined fields. */
function sentFor(changes) {
  const input = updateInput({ ...clusterDraftOf(saved), ...changes }, saved);
  return JSON.parse(JSON.stringify(input)).connection;
}

test('an untouched connection is not sent', () => {
  expect(sentFor({ token: ' \n' })).toBeUndefined();
});

test('an empty field keeps what is stored, which only forgetting it clears', () => {
  expect(sentFor({ token: 'new' })).not.toHaveProperty('certificateAuthority');
  expect(sentFor({ clearCa: true })).toMatchObject({ certificateAuthority: null });
  expect(sentFor({ clearCa: true })).not.toHaveProperty('token');
});

test("a proxy's password is kept until the field changes, and only another address needs the credentials", () => {
  const proxied = { ...saved, proxyUrl: 'http://proxy:3128' };
  const draft = clusterDraftOf(proxied);
  const { connection } = updateInput({ ...draft, method: 'kubeconfig', kubeconfig: 'text' }, proxied);
  expect(connection).not.toHaveProperty('proxyUrl');
  const urls = ['http://me:new@proxy:3128', 'http://other:3128', ''];
  expect(urls.map((proxyUrl) => keepsCredentials({ ...draft, proxyUrl }, proxied))).toEqual([
    true,
    false,
    false,
  ]);
});

test('what was typed in fields that are now hidden is not sent', () => {
  const hidden = { token: 'typed', kubeletCertificateAuthority: 'typed' };
  expect(sentFor({ ...hidden, method: 'kubeconfig', kubeconfig: 'text' })).toEqual({
    kubeconfig: 'text',
  });
});
