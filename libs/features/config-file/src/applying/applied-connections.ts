import { Injectable } from '@nestjs/common';
import { FileConnection, FileConnections } from '#core/clusters';
import { InputErrors } from '#platform/api';
import type { Config } from '../reading/read-config.js';
import type { AppliedFile } from './entities.js';
import { FileRecords } from './file-records.js';

/**
 * Gives this replica the connections of the applied file. Its own file may be older or broken, and it must still be
 * able to collect any cluster.
 */
@Injectable()
export class AppliedConnections {
  /** What the present connections came from: this replica's own file, or the digest of another. */
  private origin: Config | string | undefined;
  private byName = new Map<string, FileConnection>();

  constructor(
    private readonly connections: FileConnections,
    private readonly records: FileRecords,
  ) {}

  /** `own` is this replica's file, if that is the applied one. */
  async follow(path: string, applied: AppliedFile | null, own: Config | null): Promise<void> {
    if ((own ?? applied?.digest) === this.origin) return;
    this.origin = own ?? applied?.digest;
    const clusters = own?.clusters ?? (await this.readStored(path, applied));
    this.byName = new Map(
      clusters.flatMap(({ name, connection }) =>
        connection instanceof FileConnection ? [[name, connection]] : [],
      ),
    );
    this.connections.replace([...this.byName.values()]);
  }

  private async readStored(path: string, applied: AppliedFile | null) {
    const { NamedFiles } = await import('../reading/named-files.js');
    const { readConnection } = await import('../reading/read-connection.js');
    const files = new NamedFiles(path);
    return this.records.entriesOf(applied).clusters.map(({ name, connection }) => ({
      name,
      connection: readConnection(connection, files, new InputErrors()).connection ?? this.byName.get(name),
    }));
  }
}
