import { describe, expect, it } from '@jest/globals';
import { InputErrors } from '#platform/api';
import { createCa } from '../../../../../test/support/certificates.js';
import { mergeConnection } from './merge-connection.js';

const [authority, otherAuthority] = [await createCa(), await createCa()];
async function issuePair() {
  const { cert, key } = await authority.issueForClient({ notAfter: undefined });
  return { clientCertificate: cert, clientKey: key };
}
const [pair, otherPair] = [await issuePair(), await issuePair()];

const endpoint = {
  server: 'https://k8s.example:6443',
  certificateAuthority: authority.certificate,
  tlsServerName: 'kubernetes',
  insecureSkipTlsVerify: false,
  kubeletCertificateAuthority: null,
  proxyUrl: null,
};
const withToken = { endpoint, source: 'API_PROXY', credentials: { token: 'old' } };
const withPair = { ...withToken, credentials: pair };
const unverified = { ...withToken, endpoint: { ...endpoint, insecureSkipTlsVerify: true } };

function merge(input, stored = null) {
  const errors = new InputErrors();
  const { setup } = mergeConnection(input, stored, errors);
  return setup ?? errors.all.map(({ field, message }) => `${field.join('.')}: ${message}`);
}
const errorsMatching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

describe('a new connection', () => {
  const { server } = endpoint;

  it('treats blank fields as absent', () => {
    const blank = {
      certificateAuthority: '',
      clientKey: ' ',
      tlsServerName: '""',
      kubeconfig: '',
      context: '',
    };
    expect(merge({ server, token: 'new', ...blank })).toEqual(merge({ server, token: 'new' }));
    expect(merge({ server, token: 'new' }).credentials).toEqual({ token: 'new' });
  });

  it.each([
    ['nothing', {}, [/^server: .*needed/, /^token: .*needed/]],
    ['a certificate alone', { server, clientCertificate: pair.clientCertificate }, [/^clientKey: .*needed/]],
    ['a key alone', { server, clientKey: pair.clientKey }, [/^clientCertificate: .*needed/]],
    ['the wrong key', { server, ...pair, clientKey: otherPair.clientKey }, [/^clientKey: .*does not belong/]],
    ['both kinds of credentials', { server, token: 'new', ...pair }, [/^token: .*Choose one/]],
    ['a context alone', { server, token: 'new', context: 'prod' }, [/^context: /]],
    [
      'a CA with verification off',
      { ...endpoint, token: 'new', insecureSkipTlsVerify: true },
      [/^certificateAuthority: .*insecureSkipTlsVerify/],
    ],
    [
      'a swapped pair',
      { server, clientCertificate: pair.clientKey, clientKey: pair.clientCertificate },
      [/^clientCertificate: .*belongs in clientKey/, /^clientKey: .*belongs in clientCertificate/],
    ],
  ])('is refused with %s', (_what, input, expected) =>
    expect(merge(input)).toEqual(errorsMatching(...expected)),
  );
});

describe('a changed connection', () => {
  it('keeps what is omitted, and what is only spelled differently', () => {
    expect(merge({}, withToken)).toEqual(withToken);
    const respelled = { server: 'K8S.example/', certificateAuthority: btoa(authority.certificate) };
    expect(merge(respelled, withPair)).toEqual(withPair);
  });

  it.each([
    ['another server', { server: 'https://other.example' }],
    ['another path', { server: `${endpoint.server}/prefix` }],
    ['verification off', { insecureSkipTlsVerify: true }],
    ['another CA', { certificateAuthority: otherAuthority.certificate }],
    ["the system's CAs", { certificateAuthority: null }],
    ['another TLS name', { tlsServerName: 'other' }],
    ['no TLS name', { tlsServerName: null }],
    ['a CA for kubelets', { kubeletCertificateAuthority: otherAuthority.certificate }],
  ])('needs the credentials again for %s', (_what, change) => {
    expect(merge(change, withToken)).toEqual(errorsMatching(/^token: .*entered again when/));
    expect(merge({ ...change, clientCertificate: pair.clientCertificate }, withPair)).toEqual(
      errorsMatching(/^clientKey: .*entered again when/),
    );
    expect(merge({ ...change, token: 'new' }, withToken)).toMatchObject({
      endpoint: { ...endpoint, ...change },
      credentials: { token: 'new' },
    });
  });

  it('needs the credentials again for KUBELET, but not to stay with it or to leave it', () => {
    const source = 'KUBELET';
    for (const stored of [withToken, unverified, { ...withPair, source: 'METRICS_API' }])
      expect(merge({ source }, stored)).toEqual(errorsMatching(/^token: .*entered again when .*every node/));
    const direct = merge({ source, token: 'new' }, withToken);
    expect(direct).toEqual({ endpoint, source, credentials: { token: 'new' } });
    expect(merge({ source }, direct)).toEqual(direct);
    expect(merge({ source: 'API_PROXY' }, direct)).toEqual({ ...direct, source: 'API_PROXY' });
  });

  it('keeps the credentials when verification is turned on', () => {
    expect(merge({ insecureSkipTlsVerify: null }, unverified)).toEqual(withToken);
    const stricter = { insecureSkipTlsVerify: false, certificateAuthority: otherAuthority.certificate };
    expect(merge(stricter, unverified).credentials).toEqual({ token: 'old' });
  });

  it('needs the credentials again for a new kubelet CA, even while the API server is not verified', () => {
    const change = { kubeletCertificateAuthority: otherAuthority.certificate };
    expect(merge(change, unverified)).toEqual(
      errorsMatching(/^token: .*kubeletCertificateAuthority changes/),
    );
    expect(merge({ ...change, token: 'new' }, unverified).endpoint).toMatchObject(change);
  });

  it('accepts a kubelet CA with a kubeconfig, and keeps it when the kubeconfig is replaced', () => {
    const kubeconfig = JSON.stringify({
      contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
      clusters: [{ name: 'a', cluster: { server: endpoint.server } }],
      users: [{ name: 'a', user: { token: 'new' } }],
    });
    const stored = merge({ kubeconfig, kubeletCertificateAuthority: btoa(authority.certificate) });
    expect(merge({ kubeconfig }, stored).endpoint.kubeletCertificateAuthority).toBe(authority.certificate);
    expect(merge({ kubeconfig, kubeletCertificateAuthority: 'kubelet.crt' })).toEqual(
      errorsMatching(/^kubeletCertificateAuthority: .*not its path/),
    );
  });

  it('refuses a CA that would not be used', () => {
    expect(merge({ certificateAuthority: authority.certificate }, unverified)).toEqual(
      errorsMatching(/not be used/),
    );
  });

  it('replaces credentials of one kind with the other', () => {
    expect(merge(pair, withToken).credentials).toEqual(pair);
    expect(merge({ ...pair, token: null }, withToken).credentials).toEqual(pair);
    expect(merge({ token: 'new' }, withPair).credentials).toEqual({ token: 'new' });
  });

  it('checks half a pair against the stored half', () => {
    expect(merge({ clientCertificate: pair.clientCertificate }, withPair).credentials).toEqual(pair);
    expect(merge({ clientCertificate: otherPair.clientCertificate }, withPair)).toEqual(
      errorsMatching(/not belong/),
    );
  });

  it('is never left without a server or credentials', () => {
    expect(merge({ server: null, token: '' }, withToken)).toEqual(errorsMatching(/^server: /, /^token: /));
    expect(merge({ clientKey: null }, withPair)).toEqual(errorsMatching(/^clientKey: .*needed/));
  });

  it('says why credentials that cannot be decrypted are needed', () => {
    const unreadable = { ...withToken, credentials: null };
    expect(merge({}, unreadable)).toEqual(errorsMatching(/^token: .*KUBETIDE_SECRET_KEY/));
    expect(merge({ token: 'old' }, unreadable)).toEqual(withToken);
  });
});
