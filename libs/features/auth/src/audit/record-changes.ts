import { chunk } from 'es-toolkit';
import type { EntityManager } from 'typeorm';
import type { FileChange } from '#platform/api';
import { AuditEntry, AuditOutcome } from './audit-entry.js';

const ROWS_PER_INSERT = 1000;

/** Records the changes that the configuration file made, in the transaction that makes them. */
export async function recordFileChanges(
  transaction: EntityManager,
  changes: FileChange[],
  at: Date,
): Promise<void> {
  const entries = changes.map(({ id, name, ...change }) => ({
    ...change,
    at,
    keyName: 'Configuration file',
    outcome: AuditOutcome.DONE,
    subjectId: id?.toString() ?? null,
    subjectName: name,
  }));
  for (const some of chunk(entries, ROWS_PER_INSERT)) await transaction.insert(AuditEntry, some);
}
