import pLimit from 'p-limit';
import { z } from 'zod';
import { KubeError } from '#kubernetes';
import type { Check } from './connection-report.js';
import type { Permission } from './permissions.js';
import { failed, optional, outcomeOf, passed, type Probe } from './probe.js';
import { APPLY_MANIFEST, findingOf } from './remedies.js';

const REVIEW_API = 'authorization.k8s.io/v1';
const CONCURRENT_REVIEWS = 4;

const reviewReply = z.object({ status: z.object({ allowed: z.boolean() }) });

async function isAllowed(
  { client, timeoutMs }: Probe,
  permission: Permission,
  verb: string,
): Promise<boolean> {
  const { group, resource, subresource } = permission;
  const review = {
    apiVersion: REVIEW_API,
    kind: 'SelfSubjectAccessReview',
    spec: { resourceAttributes: { group, resource, subresource, verb } },
  };
  const reply = await client.post(`/apis/${REVIEW_API}/selfsubjectaccessreviews`, review, { timeoutMs });
  const { data } = reviewReply.safeParse(reply);
  if (!data) throw new KubeError('malformed', 'The reply to an access review has no verdict.');
  return data.status.allowed;
}

async function checkPermission(probe: Probe, permission: Permission): Promise<Check> {
  const { resource, subresource, verbs, required, loss, remedy = APPLY_MANIFEST } = permission;
  const denied: string[] = [];
  for (const verb of verbs) {
    if (!(await isAllowed(probe, permission, verb))) denied.push(verb);
  }
  const target = subresource ? `${resource}/${subresource}` : resource;
  const name = `Permission: ${target}`;
  if (denied.length === 0) {
    return { ...passed(name, `The account may ${verbs.join(' and ')} ${target}.`), required };
  }
  // A list that cannot be watched is fetched again now and then.
  const onlyLate = denied.every((verb) => verb === 'watch');
  const consequence = onlyLate ? 'changes to them are noticed minutes late' : loss;
  const message = `The account may not ${denied.join(' or ')} ${target}, so ${consequence}.`;
  return { ...failed(name, { message, remedy }), required: required && !onlyLate };
}

/** Asks the API server, as `kubectl auth can-i --all-namespaces` does. */
export async function checkPermissions(probe: Probe, permissions: Permission[]): Promise<Check[]> {
  const limit = pLimit(CONCURRENT_REVIEWS);
  const checks = await outcomeOf(limit.map(permissions, (permission) => checkPermission(probe, permission)));
  if (!(checks instanceof KubeError)) return checks;

  limit.clearQueue();
  const message = `The server would not say what this account may do. ${findingOf(checks).message}`;
  const remedy = 'Compare `kubectl auth can-i --list`, run as this account, with clusterAccessManifest.';
  return [optional(failed('Permissions', { message, remedy }))];
}
