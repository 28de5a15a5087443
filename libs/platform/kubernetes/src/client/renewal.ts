import type { Connection, Renewal } from './connection.js';
import type { Deadline } from './deadline.js';
import { ErrorWithRemedy, KubeError } from './kube-error.js';

const slowPluginError = (): KubeError =>
  new ErrorWithRemedy(
    'timeout',
    'The login plugin has not given credentials yet.',
    'If this lasts, check that it runs without a prompt, and can reach its provider.',
  );

/** The request stops waiting at its deadline. The plugin continues, so that a later request can use its result. */
export function currentWithin({ current }: Renewal, deadline: Deadline): Promise<Connection> {
  return new Promise((resolve, reject) => {
    if (deadline.error) throw deadline.error;
    deadline.onAbort = (error) => reject(error.kind === 'timeout' ? slowPluginError() : error);
    current().then(resolve, reject);
  });
}

/** Sends a request with current credentials. After a 401, it sends it once more if there are new ones. */
export async function withRenewal<Result>(
  renewal: Renewal,
  deadline: Deadline,
  send: () => Promise<Result>,
): Promise<Result> {
  const used = await currentWithin(renewal, deadline);
  try {
    return await send();
  } catch (error) {
    const mayRenew = error instanceof KubeError && error.status === 401 && renewal.refused(used);
    if (!mayRenew || (await currentWithin(renewal, deadline)) === used) throw error;
    return send();
  }
}
