import { KubeError, readClusterUid } from '#kubernetes';
import type { Check } from './connection-report.js';
import { failed, optional, outcomeOf, passed, type Finding, type Probe } from './probe.js';
import { APPLY_MANIFEST, findingOf } from './remedies.js';

const NAME = 'Identity';

/** Why the cluster with this kube-system UID would not be collected, or null. */
export type IdentityJudge = (uid: string) => Promise<Finding | null>;

export async function checkIdentity({ client, timeoutMs }: Probe, judge: IdentityJudge): Promise<Check> {
  const uid = await outcomeOf(readClusterUid(client, { timeoutMs }));
  if (uid instanceof KubeError) return failed(NAME, findingOf(uid));
  if (uid === null) {
    const message =
      'The namespace kube-system cannot be read, so a cluster that is rebuilt or registered twice goes unnoticed.';
    return optional(failed(NAME, { message, remedy: `It needs get on namespaces. ${APPLY_MANIFEST}` }));
  }
  const problem = await judge(uid);
  return problem ? failed(NAME, problem) : passed(NAME, `Its kube-system has the UID ${uid}.`);
}
