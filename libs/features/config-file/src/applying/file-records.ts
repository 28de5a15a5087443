import { Injectable } from '@nestjs/common';
import { DataSource, type EntityManager } from 'typeorm';
import { Connections } from '#platform/database';
import { CredentialCipher } from '#platform/secrets';
import { AppliedFile, ReplicaFile, type AppliedEntries } from './entities.js';

/** Every replica keeps one connection open, and the others end it if its heartbeats stop. */
const IS_CONNECTED = `name IN (SELECT application_name FROM pg_stat_activity WHERE datname = current_database())`;

/** What the database records about the applied file, and about the file of each replica. */
@Injectable()
export class FileRecords {
  constructor(
    private readonly dataSource: DataSource,
    private readonly connections: Connections,
    private readonly cipher: CredentialCipher,
  ) {}

  async applied(manager = this.dataSource.manager): Promise<AppliedFile | null> {
    return (await manager.find(AppliedFile))[0] ?? null;
  }

  entriesOf(applied: AppliedFile | null): AppliedEntries {
    const entries = applied && this.cipher.open(applied.sealedEntries, applied.digest);
    return entries ?? { clusters: [], receivers: [] };
  }

  /** The files of the running replicas that have one. */
  replicas(manager: EntityManager = this.dataSource.manager): Promise<ReplicaFile[]> {
    return manager.query(`SELECT * FROM config_file_replica WHERE ${IS_CONNECTED} ORDER BY name`);
  }

  isOwn({ name }: ReplicaFile): boolean {
    return name === this.connections.name;
  }

  async announce(file: Omit<ReplicaFile, 'name'>): Promise<void> {
    await this.dataSource.query(`DELETE FROM config_file_replica WHERE NOT ${IS_CONNECTED}`);
    await this.dataSource.manager.upsert(ReplicaFile, { ...file, name: this.connections.name }, ['name']);
  }
}
