import { KubeError, type Connection } from '#platform/kubernetes';
import type { Check } from './connection-report.js';
import { findingOf } from './remedies.js';
import { failed, outcomeOf, type TestContext } from './test-context.js';

/** Returns the settings that requests will use, or a failed check if the files or the login plugin give none. */
export async function currentConnection({
  client,
  connection,
  timeoutMs,
}: TestContext): Promise<{ connection: Connection } | { check: Check }> {
  const current = await outcomeOf(client.renewed(timeoutMs));
  if (current instanceof KubeError) return { check: failed('Credentials', findingOf(current)) };
  return { connection: { ...connection, ...current } };
}
