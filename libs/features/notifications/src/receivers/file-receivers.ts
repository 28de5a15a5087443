import { Injectable } from '@nestjs/common';
import { clone } from 'es-toolkit';
import type { EntityManager } from 'typeorm';
import { fileChange, nameKey, normalizeName, type FileChange, type FileEntry } from '#platform/api';
import { LOCKS, takeLock } from '#platform/database';
import { Severity } from '../alert-notification.js';
import { deleteRow, nonTargetColumns, ReceiverEditor } from './receiver-editor.js';
import type { ReceiverCreateInput } from './receiver-inputs.js';
import { mergeTarget } from './receiver-target.js';
import { ReceiverEntity } from './receiver.entity.js';

type Entry = FileEntry<ReceiverCreateInput>;

/** An update keeps what it omits, but a field that leaves the file goes back to its default. */
const OMITTED: Required<Omit<ReceiverCreateInput, 'name' | 'kind' | 'url'>> = {
  token: null,
  certificateAuthority: null,
  enabled: true,
  minimumSeverity: Severity.INFO,
  clusterSelector: null,
  filter: null,
};

const AUDITED = [
  'name',
  'kind',
  'sealedAddress',
  'certificateAuthority',
  'enabled',
  'minimumSeverity',
  'clusterSelector',
  'filter',
  'inConfigFile',
] as const;

/** Adds the errors that can be found without a database. */
export async function checkFileReceiver({ input, errors }: Entry): Promise<void> {
  await nonTargetColumns({ findOneBy: () => Promise.resolve(null) }, input, null, errors);
  mergeTarget(input, null, null, errors);
}

/** Keeps the receivers in line with the configuration file. */
@Injectable()
export class FileReceivers {
  constructor(private readonly editor: ReceiverEditor) {}

  /** Saves the entries, and deletes the receivers that have left the file. Key rotation must be blocked. */
  async apply(transaction: EntityManager, entries: Entry[]): Promise<FileChange[]> {
    await takeLock(transaction, LOCKS.receivers);
    const rows = transaction.getRepository(ReceiverEntity);
    const all = await rows.find({ order: { id: 'ASC' }, lock: { mode: 'pessimistic_write' } });
    const others = new Map(all.map((row) => [row.nameKey, row]));
    const changes: FileChange[] = [];
    for (const { input, errors } of entries) {
      const key = nameKey(normalizeName(input.name));
      const stored = others.get(key) ?? null;
      others.delete(key);
      const saved = stored
        ? await this.editor.updateRow(rows, clone(stored), Object.assign({}, OMITTED, input), errors)
        : await this.editor.insertRow(rows, input, errors);
      if (!saved) continue;
      saved.inConfigFile = true;
      await rows.update(saved.id, { inConfigFile: true });
      changes.push(...fileChange('receiver', stored, saved, AUDITED));
    }
    for (const row of others.values()) {
      if (!row.inConfigFile) continue;
      await deleteRow(rows, row);
      changes.push(...fileChange('receiver', row, null));
    }
    return changes;
  }
}
