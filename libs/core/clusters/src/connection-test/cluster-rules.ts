import { z } from 'zod';
import type { Permission } from './permissions.js';
import { outcomeOf, type TestContext } from './test-context.js';

export const REVIEW_API = 'authorization.k8s.io/v1';

/** A rules review needs a namespace. None can have this name, so only the rules for the whole cluster apply in it. */
const NO_NAMESPACE = 'kubetide.no-namespace';

const texts = z.array(z.string()).nullish();
const rule = z.object({ verbs: texts, apiGroups: texts, resources: texts, resourceNames: texts });
const rulesReply = z.object({ status: z.object({ resourceRules: z.array(rule) }) });

export type ResourceRule = z.output<typeof rule>;

/**
 * Lists what the credentials may do in every namespace, as `kubectl auth can-i --list` does. The list may lack rules,
 * such as those of a cloud provider's authorizer, and is empty if the API server will not give one.
 */
export async function readClusterRules({ client, timeoutMs }: TestContext): Promise<ResourceRule[]> {
  const review = {
    apiVersion: REVIEW_API,
    kind: 'SelfSubjectRulesReview',
    spec: { namespace: NO_NAMESPACE },
  };
  const reply = await outcomeOf(
    client.post(`/apis/${REVIEW_API}/selfsubjectrulesreviews`, review, { timeoutMs }),
  );
  return rulesReply.safeParse(reply).data?.status.resourceRules ?? [];
}

const covers = (listed: string[] | null | undefined, wanted: string): boolean =>
  listed?.some((each) => each === wanted || each === '*') ?? false;

/** Whether a rule grants a verb on every object of a resource. */
export const grants = (
  rule: ResourceRule,
  { group, resource, subresource }: Permission,
  verb: string,
): boolean =>
  !rule.resourceNames?.length &&
  covers(rule.verbs, verb) &&
  covers(rule.apiGroups, group) &&
  covers(rule.resources, subresource ? `${resource}/${subresource}` : resource);
