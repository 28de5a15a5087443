import { Column, Entity, PrimaryColumn } from 'typeorm';
import { SealedColumn, type Sealed } from '#platform/secrets';
import type { ConfigFileProblem } from '../problem.js';
import type { Written } from '../reading/read-config.js';
import type { FileShape } from './cut-off.js';

/** The entries that name files, as they were written. */
export type AppliedEntries = Pick<Written, 'clusters' | 'receivers'>;

/** The configuration file that was applied last. The table has at most one row. */
@Entity('config_file')
export class AppliedFile {
  @PrimaryColumn('integer', { primaryKeyConstraintName: 'config_file_pkey' })
  id!: number;

  /** A keyed hash of the file's text. */
  @Column('text', { name: 'text_digest' })
  textDigest!: string;

  /** A keyed hash of the text, and of what is stored from the files that it names. */
  @Column('text')
  digest!: string;

  /** Both digests of the files that were applied before, oldest first. */
  @Column('text', { name: 'earlier_digests', array: true })
  earlierDigests!: string[];

  @Column('jsonb')
  shape!: FileShape;

  /** Sealing keeps anyone who can only edit the database from naming a program to run. */
  @Column('bytea', { name: 'sealed_entries' })
  @SealedColumn({ contents: 'the entries of the configuration file', boundTo: 'digest' })
  sealedEntries!: Sealed<AppliedEntries>;

  @Column('timestamptz', { name: 'applied_at' })
  appliedAt!: Date;
}

/** The file that one replica has. A row counts only while its replica is connected. */
@Entity('config_file_replica')
export class ReplicaFile {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'config_file_replica_pkey' })
  name!: string;

  @Column('text')
  path!: string;

  /** Null if the file is not valid. */
  @Column('text', { nullable: true })
  digest!: string | null;

  @Column('jsonb')
  problems!: ConfigFileProblem[];
}
