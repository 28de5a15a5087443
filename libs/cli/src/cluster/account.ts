import { z } from 'zod';
import { KubeError, type AccessObject, type KubeClient } from '#kubernetes';
import { Failure } from '../failure.js';
import { poll } from './poll.js';

const REQUEST_TIMEOUT_MS = 20_000;
const TOKEN_WAIT_SECONDS = 30;

const filledSecret = z.object({ data: z.object({ token: z.string().min(1) }) });

function pathOf({ apiVersion, kind, metadata: { namespace, name } }: AccessObject): string {
  const root = apiVersion === 'v1' ? '/api/v1' : `/apis/${apiVersion}`;
  return `${root}${namespace ? `/namespaces/${namespace}` : ''}/${kind.toLowerCase()}s/${name}`;
}

function explain(doing: string, error: unknown): never {
  if (!(error instanceof KubeError)) throw error;
  const advice =
    error.kind === 'forbidden' ? " Use an administrator's context, or --use-my-credentials." : '';
  throw new Failure(`Cannot ${doing}. ${error.message}${advice}`);
}

/** kubetide's account in one cluster, reached with the operator's credentials. */
export class Account {
  constructor(
    private readonly client: KubeClient,
    readonly manifest: AccessObject[],
  ) {}

  /** A dry run of the objects that depend on no other. The role's also fails if it grants more than the operator has. */
  async requireRights(): Promise<void> {
    for (const object of this.manifest.filter(({ kind }) => ['Namespace', 'ClusterRole'].includes(kind))) {
      await this.applyOne(object, 'All');
    }
  }

  async apply(): Promise<void> {
    for (const object of this.manifest) await this.applyOne(object);
  }

  /** Undefined until the Secret exists and the cluster has filled it in. */
  async token(): Promise<string | undefined> {
    const secret = this.manifest.find(({ kind }) => kind === 'Secret');
    if (!secret) throw new Error('The manifest has no Secret.');
    const reply = await this.client
      .get(pathOf(secret), { timeoutMs: REQUEST_TIMEOUT_MS })
      .catch((error: unknown) =>
        error instanceof KubeError && error.kind === 'not-found'
          ? null
          : explain("read the account's token", error),
      );
    const token = filledSecret.safeParse(reply).data?.data.token;
    return token && Buffer.from(token, 'base64').toString();
  }

  async awaitToken(): Promise<string> {
    const token = await poll(() => this.token(), TOKEN_WAIT_SECONDS);
    if (token) return token;
    throw new Failure(
      `The cluster issued no token within ${TOKEN_WAIT_SECONDS} s. Check that its controller manager runs.`,
    );
  }

  close(): void {
    this.client.close();
  }

  private async applyOne(object: AccessObject, dryRun?: 'All'): Promise<void> {
    // Forced, to take over from an earlier `kubectl apply` of the same manifest.
    const query = { fieldManager: 'kubetide', force: true, dryRun };
    await this.client
      .apply(pathOf(object), object, { query, timeoutMs: REQUEST_TIMEOUT_MS })
      .catch((error: unknown) => explain(`apply the ${object.kind} ${object.metadata.name}`, error));
  }
}
