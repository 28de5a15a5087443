import 'reflect-metadata';
import { rootCertificates } from 'node:tls';
import { expect, it } from '@jest/globals';
import { CertificatePolicyExtension, X509Certificate } from '@peculiar/x509';
import { createCa } from '../../../../../test/support/certificates.js';
import { kubeletCa } from './kubelet-trust.js';

const [cluster, kubelets] = [(await createCa()).certificate, (await createCa()).certificate];

it("trusts the kubelets' own CA instead of the cluster's", () => {
  expect(kubeletCa({ certificateAuthority: cluster })).toBe(cluster);
  expect(kubeletCa({ certificateAuthority: cluster, kubeletCertificateAuthority: kubelets })).toBe(kubelets);
});

const intermediateOf = async (subject, extensions = []) => {
  const { signingKey } = await createCa();
  return (await createCa({ issuer: { subject, signingKey }, extensions })).certificate;
};
const publicRoot = rootCertificates
  .map((pem) => new X509Certificate(pem))
  .find(({ publicKey }) => publicKey.algorithm.name === 'ECDSA');
const DOMAIN_VALIDATED = new CertificatePolicyExtension(['2.23.140.1.2.1']);

it('carries a private intermediate over from the API server', async () => {
  const certificateAuthority = await intermediateOf('CN=company root');
  expect(kubeletCa({ certificateAuthority })).toBe(certificateAuthority);
});

it.each([
  ["a public root's intermediate", await intermediateOf(publicRoot.subject)],
  ['a public intermediate further down its chain', await intermediateOf('CN=new root', [DOMAIN_VALIDATED])],
  ["Node's default CAs", undefined],
  ['a public root', rootCertificates[0]],
  ['a bundle with a public root', `${cluster}${rootCertificates[1]}\n`],
])('does not carry %s over from the API server', (_what, certificateAuthority) => {
  expect(kubeletCa({ certificateAuthority })).toMatchObject({
    kind: 'tls',
    remedy: expect.stringContaining('kubeletCertificateAuthority'),
  });
});
