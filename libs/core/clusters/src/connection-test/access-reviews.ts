import pLimit from 'p-limit';
import { z } from 'zod';
import { KubeError } from '#platform/kubernetes';
import { grants, readClusterRules, REVIEW_API, type ResourceRule } from './cluster-rules.js';
import { targetOf, type Permission } from './permissions.js';
import type { TestContext } from './test-context.js';

const CONCURRENT_REVIEWS = 4;

const reviewReply = z.object({ status: z.object({ allowed: z.boolean() }) });

/**
 * Asks the API server what the credentials may do, as `kubectl auth can-i --all-namespaces` does.
 * Only what the credentials' listed rules do not grant is asked about, and only once.
 */
export class AccessReviews {
  private readonly answers = new Map<string, Promise<boolean>>();
  private readonly limit = pLimit(CONCURRENT_REVIEWS);
  private rules: Promise<ResourceRule[]> | undefined;

  constructor(private readonly context: TestContext) {}

  async deniedVerbs(permission: Permission): Promise<string[]> {
    const allowed = await Promise.all(permission.verbs.map((verb) => this.isAllowed(permission, verb)));
    return permission.verbs.filter((_verb, index) => !allowed[index]);
  }

  /** Drops the reviews that have not been sent yet. */
  cancelQueued(): void {
    this.limit.clearQueue();
  }

  private async isAllowed(permission: Permission, verb: string): Promise<boolean> {
    const rules = await (this.rules ??= readClusterRules(this.context));
    if (rules.some((rule) => grants(rule, permission, verb))) return true;
    const key = `${verb} ${targetOf(permission)}`;
    const answer = this.answers.get(key) ?? this.limit(() => this.sendReview(permission, verb));
    this.answers.set(key, answer);
    return answer;
  }

  private async sendReview({ group, resource, subresource }: Permission, verb: string): Promise<boolean> {
    const { client, timeoutMs } = this.context;
    const review = {
      apiVersion: REVIEW_API,
      kind: 'SelfSubjectAccessReview',
      spec: { resourceAttributes: { group, resource, subresource, verb } },
    };
    const reply = await client.post(`/apis/${REVIEW_API}/selfsubjectaccessreviews`, review, { timeoutMs });
    const { data } = reviewReply.safeParse(reply);
    if (!data)
      throw new KubeError(
        'malformed',
        'The reply to an access review does not say whether access is allowed.',
      );
    return data.status.allowed;
  }
}
