import { rootCertificates } from 'node:tls';
import { expect, it } from '@jest/globals';
import { createAuthority } from '../../../../test/support/certificates.js';
import { kubeletAuthority } from './kubelet-pools.js';

const [cluster, kubelets] = [(await createAuthority()).certificate, (await createAuthority()).certificate];

it("trusts the kubelets' own authority in place of the cluster's", () => {
  expect(kubeletAuthority({ certificateAuthority: cluster })).toBe(cluster);
  expect(kubeletAuthority({ certificateAuthority: cluster, kubeletCertificateAuthority: kubelets })).toBe(
    kubelets,
  );
});

it.each([
  ["Node's own authorities", undefined],
  ['a public root', rootCertificates[0]],
  ['a bundle with a public root', `${cluster}${rootCertificates[1]}\n`],
])('does not carry %s over from the API server', (_what, certificateAuthority) => {
  expect(kubeletAuthority({ certificateAuthority })).toMatchObject({
    kind: 'tls',
    remedy: expect.stringContaining('kubeletCertificateAuthority'),
  });
});
